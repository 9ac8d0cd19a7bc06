import { hash } from 'node:crypto'
import { mkdirSync } from 'node:fs'
import { cachePath } from './cache-home.ts'
import { messageOf, UserError } from './errors.ts'

/** A short name for a project, the same in every process. */
const projectHash = (root: string) => hash('sha256', root).slice(0, 16)

/** A path in this project's folder in the user's cache, which need not exist. */
export const privatePath = (root: string, ...parts: string[]) => cachePath(projectHash(root), ...parts)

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
