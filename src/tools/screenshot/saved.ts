import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { UserError } from '../../platform/errors.ts'
import { insideProject, projectPath } from '../../platform/paths.ts'
import { readSettings } from '../../platform/settings.ts'
import { resolveRun, type Target } from '../../store/target.ts'
import { fullTitle } from '../../trace/run.ts'
import type { Context } from '../tool.ts'

export interface Saved {
  /** Relative to the project. */
  path: string
  /** The test that took it, when that is known. */
  test?: string
}

const LISTED = 40

export function listing(saved: Saved[]): string {
  const lines = saved.slice(0, LISTED).map(({ path, test }) => (test ? `${path}   ${test}` : path))
  return [
    ...lines,
    ...(saved.length > LISTED ? [`and ${saved.length - LISTED} more: narrow it with --name`] : []),
  ].join('\n')
}

/** The screenshots of a run, then those that lie in Cypress's own folder. */
async function allSaved({ root, store }: Context, target?: string): Promise<Saved[]> {
  const run = target || store.runIds().length ? resolveRun(store, target) : undefined
  const kept = (run?.specs ?? []).flatMap(({ tests }) =>
    tests.flatMap((test) =>
      test.attempts.flatMap(({ screenshots = [] }) =>
        screenshots.map((path) => ({ path, test: `${test.failure ?? test.id} ${fullTitle(test)}` })),
      ),
    ),
  )
  const { globSync } = await import('tinyglobby')
  const cwd = resolve(root, readSettings(root).screenshotsFolder ?? 'cypress/screenshots')
  const loose = target ? [] : globSync('**/*.png', { cwd, absolute: true, followSymbolicLinks: false }).sort()
  return [
    ...kept.filter(({ path }) => existsSync(join(root, path))),
    ...loose.map((file) => ({ path: projectPath(root, file) })),
  ]
}

export async function findSaved(context: Context, target?: string, name = ''): Promise<Saved[]> {
  if (/\.png$/i.test(name) && existsSync(insideProject(context.root, name)))
    return [{ path: projectPath(context.root, name) }]
  // A kept copy has underscores where Cypress's name has spaces.
  const plain = (text: string) => text.toLowerCase().replace(/[\s_]+/g, ' ')
  return (await allSaved(context, target)).filter(({ path }) => plain(path).includes(plain(name)))
}

export async function oneSaved(context: Context, target: string | undefined, name: string): Promise<Saved> {
  const all = await findSaved(context, target, name)
  const found = all.some(({ test }) => test) ? all.filter(({ test }) => test) : all
  if (found.length > 1) throw new UserError(`${found.length} screenshots match. Give --name one path.`, listing(found))
  if (!found[0]) throw new UserError('No saved screenshot has that name. `screenshot --list` names them.')
  return found[0]
}

/** Cypress takes a failure's screenshot last. */
export function savedFor({ root }: Context, { test, attempt, ref }: Target): Saved | undefined {
  const path = attempt?.screenshots?.at(-1)
  return path && existsSync(join(root, path)) ? { path, test: `${ref} ${fullTitle(test!)}` } : undefined
}
