import { existsSync, readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import type * as t from '@babel/types'
import { CYPRESS_CONFIG_FILES } from '../../platform/paths.ts'
import { keyOf, literalOf, parseCode, walk } from '../../source/ast.ts'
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

/** The URL that the config has as its `baseUrl`, or falls back on. */
function configuredUrl(root: string, configFile?: string): string | undefined {
  const file = (configFile ? [configFile] : CYPRESS_CONFIG_FILES).find((name) => existsSync(resolve(root, name)))
  const constants = new Map<string, t.Node>()
  let value: t.Node | undefined
  try {
    walk(parseCode(readFileSync(resolve(root, file!), 'utf8'), file!).program, (node) => {
      if (node.type === 'VariableDeclarator' && node.id.type === 'Identifier' && node.init)
        constants.set(node.id.name, node.init)
      if (node.type === 'ObjectProperty' && keyOf(node) === 'baseUrl') value ??= node.value
    })
  } catch {
    // The run that checks the spec reports a missing or broken config.
  }
  if (value?.type === 'Identifier') value = constants.get(value.name)
  return literalOf(value?.type === 'LogicalExpression' ? value.right : value)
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
  known: { cypressVersion?: string; configFile?: string; baseUrl?: string; lastBaseUrl?: string },
): Promise<Conventions> {
  const habits = await readHabits(root)
  const [major = 0, minor = 0] = known.cypressVersion?.split('.').map(Number) ?? []
  const isFrom = (since: number, sinceMinor: number) => major > since || (major === since && minor >= sinceMinor)
  const baseUrl = known.baseUrl ?? configuredUrl(root, known.configFile) ?? known.lastBaseUrl
  return {
    ...habits,
    root,
    baseUrl: baseUrl && URL.canParse(baseUrl) ? baseUrl : undefined,
    getter: findGetter(root, habits),
    hasCyEnv: isFrom(15, 10),
    hasPress: isFrom(14, 3),
  }
}
