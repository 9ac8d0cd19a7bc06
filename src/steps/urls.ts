import { fitsWildcard } from '../trace/wildcard.ts'

/**
 * A pattern is a part of the URL, with `*` for any text. The query counts only when the pattern has one,
 * or `/cart` would fit `/login?next=/cart`. `/` alone is the root.
 */
export function urlMatches(url: string, pattern: string): boolean {
  const withoutQuery = url.replace(/\?[^#]*/g, '')
  if (pattern === '/') return /^\w+:\/\/[^/]*\/(?:#\/?)?$/.test(withoutQuery)
  const text = /[?=&]/.test(pattern) ? url : withoutQuery
  // The slashes before the host start no path.
  const searched = pattern.startsWith('/') ? text.replace('://', ':') : text
  return [searched, decodeSafely(searched)].some((each) => fitsWildcard(each, `*${pattern}*`))
}

const decodeSafely = (url: string) =>
  url.replace(/(?:%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString())

const HOST_FIRST = /^(?:localhost|[\d.]{7,15}|\[[\da-f:]+\])(?::\d+)?(?:[/?#]|$)|^[\w.-]+:\d+(?:[/?#]|$)/i

/** `open` takes `localhost:3000` for `http://localhost:3000`. Any other text stays as it is. */
export const withScheme = (given: string) => (HOST_FIRST.test(given) ? `http://${given}` : given)
