/** By its name alone: a name that resolves to this machine may be a tunnel to a real site. */
export const isLocalHost = (hostname: string) =>
  /^(?:(?:.+\.)?localhost\.?|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\])$/.test(hostname)

/** A URL without its fragment, unless that is a route, and without an empty query. */
export const pageOf = (url: string) =>
  url
    .replace(/#(?!!?\/).*$/s, '')
    .replace(/#!?\/$/, '')
    .replace(/^([^?#]*)\?(?=#|$)/, '$1')

/** The path, query and fragment. */
export const pathOf = (url: string) => url.replace(/^\w+:\/\/[^/]*/, '') || '/'

/** The same, up to its query. */
export const barePathOf = (url: string) => pathOf(url).split('?')[0]!

const ID = /^(?:\d+|[\da-f-]{12,}|[a-z]{1,4}[-_]?\d{2,})$/i

/** The same for pages that differ only in an id or in the values of their query. */
export function routeOf(url: string): string {
  const [path = ''] = pathOf(pageOf(url))
    .replace(/\?[^#]*(?=#)/, '')
    .split('?')
  return path
    .split('/')
    .map((part) => (ID.test(part) ? ':id' : part))
    .join('/')
}

/** What tracks or advertises. */
export const NOISE =
  /analytics|telemetry|\btrack(?:ing|er)?\b|\bcollect\b|beacon|\bpixel\b|\bads?\b|gtag|sentry|third-?party|widget/i
const siteOf = (hostname: string) => (isLocalHost(hostname) ? 'localhost' : hostname.split('.').slice(-2).join('.'))

/** Whether the app answers for that URL: its own origin, or its API on another port or subdomain. */
export function isOwn(url: string, origin: string): boolean {
  if (!/^(?:http|ws)s?:/.test(url) || !URL.canParse(url)) return true
  const [theirs, ours] = [new URL(url), new URL(origin)]
  return theirs.host === ours.host || (siteOf(theirs.hostname) === siteOf(ours.hostname) && !NOISE.test(url))
}
