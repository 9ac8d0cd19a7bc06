import { createHash } from 'node:crypto'
import { mkdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { messageOf, UserError } from './errors.ts'

/** A short name for a project, the same in every process. */
const projectHash = (root: string) => createHash('sha256').update(root).digest('hex').slice(0, 16)

function cacheHome(): string {
  if (process.env.XDG_CACHE_HOME) return process.env.XDG_CACHE_HOME
  if (process.platform === 'win32') return process.env.LOCALAPPDATA ?? join(homedir(), 'AppData', 'Local')
  return process.platform === 'darwin' ? join(homedir(), 'Library', 'Caches') : join(homedir(), '.cache')
}

/** A path in this project's folder in the user's cache, which need not exist. */
export const privatePath = (root: string, ...parts: string[]) =>
  join(cacheHome(), 'cyscope', projectHash(root), ...parts)

/** A folder for this project in the user's cache, which only the user can open. It is created if missing. */
export function privateDir(root: string, ...parts: string[]): string {
  const dir = privatePath(root, ...parts)
  try {
    mkdirSync(dir, { recursive: true, mode: 0o700 })
  } catch (error) {
    throw new UserError(`Cannot create ${dir} (${messageOf(error)}). Set XDG_CACHE_HOME to a folder you can write to.`)
  }
  return dir
}
