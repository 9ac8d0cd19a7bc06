import { readFileSync, statSync } from 'node:fs'
import { insideProject } from './paths.ts'

/** Of a script or its source map. */
export const MAX_SCRIPT_BYTES = 64 * 2 ** 20

export const linesOf = (text: string) => text.replace(/^\uFEFF/, '').split(/\r\n?|\n/)
export const sameText = (a: string, b: string) => linesOf(a).join('\n').trim() === linesOf(b).join('\n').trim()

/** Undefined when it is missing, too large, or outside the project. */
export function readProjectFile(root: string, file: string): string | undefined {
  try {
    const path = insideProject(root, file)
    const stats = statSync(path)
    return stats.isFile() && stats.size <= MAX_SCRIPT_BYTES ? readFileSync(path, 'utf8') : undefined
  } catch {
    return undefined
  }
}
