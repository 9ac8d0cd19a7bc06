import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { basename, join, relative, resolve } from 'node:path'
import { UserError } from '../platform/errors.ts'
import { isInside } from '../platform/paths.ts'
import { readSettings, type Settings } from '../platform/settings.ts'
import type { WayIn } from '../steps/driver.ts'
import { isPort } from '../steps/verbs/sessions.ts'

export const DEFAULT_APP = 'default'

function listWorktrees(root: string): { path: string; branch?: string }[] {
  try {
    const text = execFileSync('git', ['worktree', 'list', '--porcelain'], {
      cwd: root,
      encoding: 'utf8',
      stdio: 'pipe',
      timeout: 5000,
    })
    return [...text.matchAll(/^worktree (.+)(?:\r?\nHEAD .+\r?\nbranch refs\/heads\/(.+))?/gm)].map(
      ([, path, branch]) => ({ path: resolve(path!), branch }),
    )
  } catch {
    return []
  }
}

/** This project's folder in the git worktree that has that folder name, branch or path. */
function worktreeOf(name: string, root: string): string | undefined {
  const all = listWorktrees(root)
  const own = all.filter(({ path }) => isInside(path, root)).sort((a, b) => b.path.length - a.path.length)[0]
  const other = all.find(
    ({ path, branch }) => name === branch || name === basename(path) || resolve(root, name) === path,
  )
  const folder = own && other && join(other.path, relative(own.path, root))
  return folder && existsSync(folder) ? folder : undefined
}

function wayOf(
  { port, inspect, target, electron, args = [], browser, headed, profile }: NonNullable<Settings['apps']>[string],
  root: string,
): WayIn {
  if (port) return { kind: 'attach', port, inspect, target }
  if (!electron) return { kind: 'launch', browser, headed: !!headed, profile }
  if (!existsSync(resolve(root, electron)))
    throw new UserError(`There is no Electron app at ${resolve(root, electron)}.`)
  return { kind: 'electron', app: resolve(root, electron), args, target }
}

/** How a session starts when no step says: by its port, its entry in `apps`, its worktree's default app, or a new browser. */
export function usualWayOf(name: string, call: { root: string; settings: Settings; headed?: boolean }): WayIn {
  const { root, settings, headed } = call
  if (isPort(name)) return { kind: 'attach', port: Number(name) }
  const named = settings.apps && Object.hasOwn(settings.apps, name) ? settings.apps[name] : undefined
  const folder = (!named && name !== DEFAULT_APP && worktreeOf(name, root)) || undefined
  const app = named ?? (folder && readSettings(folder).apps?.[DEFAULT_APP])
  return wayOf({ ...app, ...(headed && { headed }) }, folder ?? root)
}
