import { mkdirSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { messageOf, UserError } from '../platform/errors.ts'
import { isInside, projectPath } from '../platform/paths.ts'
import { overwrite } from '../store/files.ts'
import { prepareStore } from '../store/layout.ts'
import type { Context } from './tool.ts'

/** A path as the caller would type it. */
export const shownPath = ({ cwd }: Pick<Context, 'cwd'>, file: string) =>
  isInside(cwd, file) ? projectPath(cwd, file) : file

/** A large file comes in parts, so that it need not be one string. */
type Contents = string | Uint8Array | Uint8Array[]

/**
 * Writes to `--out`, or under `name` in it when it is a folder, or else in `.cyscope/exports`.
 * `shown` is the path and size for a reply.
 */
export function writeOut(context: Context, out: string | undefined, name: string, contents: Contents) {
  const parts = typeof contents === 'string' ? [Buffer.from(contents)] : [contents].flat()
  let file = out ?? join(context.store.dir, 'exports', name)
  try {
    if (isInside(context.store.dir, file)) prepareStore(context.store.dir)
    if (out && statSync(out, { throwIfNoEntry: false })?.isDirectory()) file = join(out, name)
    mkdirSync(dirname(file), { recursive: true })
    overwrite(file, parts)
  } catch (error) {
    throw new UserError(`Cannot write ${file} (${messageOf(error)}). Give --out a place that you can write to.`)
  }
  const bytes = parts.reduce((sum, { length }) => sum + length, 0)
  const size = bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`
  return { file, bytes, shown: `${shownPath(context, file)} (${size})` }
}
