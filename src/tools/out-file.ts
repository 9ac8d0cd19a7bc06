import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { messageOf, UserError } from '../platform/errors.ts'
import { isInside, projectPath } from '../platform/paths.ts'
import { isOutOfRoom, prepareStore } from '../store/layout.ts'
import type { Context } from './tool.ts'

/** A path as the caller would type it. */
export const shownPath = ({ cwd }: Pick<Context, 'cwd'>, file: string) =>
  isInside(cwd, file) ? projectPath(cwd, file) : file

/**
 * Writes to `--out`, or under `name` in it when it is a folder, or else in `.cyscope/exports`.
 * `shown` is the path and size for a reply.
 */
export function writeOut(context: Context, out: string | undefined, name: string, contents: string | Uint8Array) {
  let file = out ?? join(context.store.dir, 'exports', name)
  try {
    if (isInside(context.store.dir, file)) prepareStore(context.store.dir)
    if (out && statSync(out, { throwIfNoEntry: false })?.isDirectory()) file = join(out, name)
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(file, contents)
  } catch (error) {
    // The start of a file would pass for the whole.
    if (isOutOfRoom(error) && statSync(file, { throwIfNoEntry: false })?.isFile()) rmSync(file)
    throw new UserError(`Cannot write ${file} (${messageOf(error)}). Give --out a place that you can write to.`)
  }
  const bytes = Buffer.byteLength(contents)
  const size = bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`
  return { file, bytes, shown: `${shownPath(context, file)} (${size})` }
}
