import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { readHabits, type Habits } from '../../source/specs/habits.ts'
import type { Style } from './code.ts'

/** How a spec of this project is written. */
export interface Conventions extends Style, Pick<Habits, 'folder' | 'suffix' | 'testIdAttribute'> {
  root: string
  /** What Cypress resolves a path against. Absent when its config sets none. */
  baseUrl?: string
  /** The project's own command for an element by test id, such as `cy.getByCy('save')`. */
  getter?: { name: string; attribute: string }
  hasPress: boolean
}

const GETS_BY_ATTRIBUTE = /^[^]*?(?:=>|\)\s*\{)[\s{]*(?:return\s+)?cy\s*\.get\(\s*`\[([\w-]+)=["']?\$\{\w+\}["']?\]`/

function findGetter(root: string, { commands }: Habits): Conventions['getter'] {
  for (const { name, file, line } of commands) {
    const lines = readFileSync(resolve(root, file), 'utf8').split('\n')
    const [, definition = ''] = lines
      .slice(line - 1, line + 5)
      .join('\n')
      .split('Commands.add')
    const attribute = GETS_BY_ATTRIBUTE.exec(definition)?.[1]
    if (attribute && /^[a-z]\w*$/i.test(name)) return { name, attribute }
  }
}

export async function readConventions(
  root: string,
  { cypressVersion, baseUrl }: { cypressVersion?: string; baseUrl?: string },
): Promise<Conventions> {
  const habits = await readHabits(root)
  const [major = 0, minor = 0] = cypressVersion?.split('.').map(Number) ?? []
  const isFrom = (since: number, sinceMinor: number) => major > since || (major === since && minor >= sinceMinor)
  return {
    ...habits,
    root,
    baseUrl: baseUrl && URL.canParse(baseUrl) ? baseUrl : undefined,
    getter: findGetter(root, habits),
    hasCyEnv: isFrom(15, 10),
    hasPress: isFrom(14, 3),
  }
}
