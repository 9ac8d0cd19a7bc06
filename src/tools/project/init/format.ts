import type { Launch } from './launch.ts'

export const SERVER = 'cyscope'

/** A way to write an editor's servers. `key` is the one above them. Edits leave all other text as it is. */
export interface Format {
  /** Throws when the text is not valid. */
  parse(text: string): unknown
  add(text: string, key: string, launch: Launch): string
  update(text: string, key: string, launch: Launch): string
}

export const lineEndOf = (text: string) => (text.includes('\r\n') ? '\r\n' : '\n')

/** A string or a list of them, which JSON and TOML write alike. */
export const literal = (value: string | string[]): string =>
  Array.isArray(value) ? `[${value.map(literal).join(', ')}]` : JSON.stringify(value)

export function append(text: string, lines: string): string {
  const eol = lineEndOf(text)
  const gap = !text.trim() ? '' : text.endsWith('\n') ? eol : eol + eol
  return text + gap + lines.replaceAll('\n', eol) + eol
}
