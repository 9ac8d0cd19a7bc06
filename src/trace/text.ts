export const formatDuration = (ms: number) => (ms < 999.5 ? `${Math.round(ms)}ms` : `${(ms / 1000).toFixed(1)}s`)

export const plural = (count: number, one: string, many = `${one}s`) => `${count} ${count === 1 ? one : many}`

/** The first few, and how many more there are. */
export function listOf<T>(items: readonly T[], max: number, show: (item: T) => string = String): string {
  const shown = items.slice(0, max).map((item) => show(item))
  return shown.join(', ') + (items.length > max ? ` and ${items.length - max} more` : '')
}

export const withoutOrigin = (url: string) => url.replace(/^\w+:\/\/[^/]*/, '')

/** A URL without its origin, when that is the app's own. */
export const shortUrl = (url: string, origin?: string) =>
  origin && url.startsWith(`${origin}/`) ? url.slice(origin.length) : url

const oneLine = (text: string) => text.replace(/\s+/g, ' ').trim()

/** One line of at most `max` characters. */
export function clip(text: string, max = 200): string {
  // The start of a long text is enough, unless it is mostly spaces.
  const start = oneLine(text.slice(0, max * 20))
  const line = start.length > max ? start : oneLine(text)
  return line.length > max ? `${line.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…` : line
}

export const joinWords = (...words: (string | number | false | undefined)[]) => words.filter(Boolean).join(' ')
