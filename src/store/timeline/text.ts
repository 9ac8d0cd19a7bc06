/** One line of at most `max` characters. */
export function clip(text: string, max = 200): string {
  const line = text
    .slice(0, max * 20)
    .replace(/\s+/g, ' ')
    .trim()
  if (line.length <= max && text.length <= max * 20) return line
  return `${line.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…`
}

export const formatDuration = (ms: number) => (ms < 999.5 ? `${Math.round(ms)}ms` : `${(ms / 1000).toFixed(1)}s`)

export const plural = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`

export const joinWords = (...words: (string | number | false | undefined)[]) => words.filter(Boolean).join(' ')

/** A URL without its origin, when that is the app's own. */
export const shortUrl = (url: string, origin?: string) =>
  origin && url.startsWith(`${origin}/`) ? url.slice(origin.length) : url
