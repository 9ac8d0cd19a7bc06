export const formatDuration = (ms: number) => (ms < 999.5 ? `${Math.round(ms)}ms` : `${(ms / 1000).toFixed(1)}s`)

export const plural = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`

/** A URL without its origin, when that is the app's own. */
export const shortUrl = (url: string, origin?: string) =>
  origin && url.startsWith(`${origin}/`) ? url.slice(origin.length) : url
