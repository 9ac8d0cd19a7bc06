import type { SourceLocation } from '../trace/events.ts'
import { linesOf, readProjectFile } from './source-files.ts'

const MAX_FRAME_WIDTH = 200

/** The lines around a place, numbered, with `>` on the line itself. */
export function codeFrame(root: string, { file, line }: SourceLocation, around = 2): string | undefined {
  const lines = linesOf(readProjectFile(root, file) ?? '')
  if (!lines[line - 1]) return undefined
  const [first, last] = [Math.max(1, line - around), Math.min(lines.length, line + around)]
  const rows = lines.slice(first - 1, last).map((text, i) => {
    const shown =
      text.length > MAX_FRAME_WIDTH ? `${text.slice(0, MAX_FRAME_WIDTH).replace(/[^\s"']{1,100}$/, '')}…` : text
    return `${first + i === line ? '>' : ' '} ${String(first + i).padStart(String(last).length)} | ${shown}`.trimEnd()
  })
  return rows.join('\n')
}
