export { formatDuration, listOf, plural, shortUrl, withoutOrigin } from '../../trace/text.ts'

/** One line of at most `max` characters. */
export function clip(text: string, max = 200): string {
  const line = text
    .slice(0, max * 20)
    .replace(/\s+/g, ' ')
    .trim()
  if (line.length <= max && text.length <= max * 20) return line
  return `${line.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…`
}

export const joinWords = (...words: (string | number | false | undefined)[]) => words.filter(Boolean).join(' ')
