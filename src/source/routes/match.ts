import type { Route } from './route.ts'

/** The path that a router sees for a URL, which may be relative and may hold its route after `#/`. */
export function segmentsOf(url: string): string[] {
  const path =
    /#!?(\/[^?]*)/.exec(url)?.[1] ?? url.replace(/^(?:\w+:)?\/\/[^/]*|^[\w.-]+:\d+(?=\/|$)/, '').replace(/[?#].*/s, '')
  return path.split('/').filter(Boolean)
}

const isRest = (part: string) => part === '*' || /^:\w+[*+]$/.test(part)

function fits(parts: string[], segments: string[]): boolean {
  // The numbers of segments that the parts so far can have taken.
  let taken = new Set([0])
  for (const part of parts) {
    const next = new Set<number>()
    const [before = '', ...after] = part.toLowerCase().split(/:\w+\??/)
    for (const count of taken) {
      if (/^(?::\w+[?*]|\*)$/.test(part)) next.add(count)
      const segment = segments[count]?.toLowerCase()
      if (segment === undefined) continue
      if (isRest(part)) for (let end = count + 1; end <= segments.length; end++) next.add(end)
      else if (after.length > 0 ? segment.startsWith(before) && segment.endsWith(after.at(-1)!) : segment === before)
        next.add(count + 1)
    }
    taken = next
    if (taken.size === 0) return false
  }
  return taken.has(segments.length)
}

/** Gives the route that answers a URL: of those that fit, the one with the most fixed segments. */
export function routeMatcher<R extends Pick<Route, 'pattern'>>(routes: R[]): (url: string) => R | undefined {
  const weight = (parts: string[]) =>
    parts.reduce((sum, part) => sum + (isRest(part) ? -10 : part.endsWith('?') ? -1 : part.includes(':') ? 2 : 10), 0)
  const ranked = routes
    .map((route) => ({
      route,
      parts: route.pattern
        .replace(/(\/[\w-]+)\*$/, '$1/*')
        .split('/')
        .filter(Boolean),
    }))
    .sort((a, b) => weight(b.parts) - weight(a.parts))
  const known = new Map<string, R | undefined>()
  return (url) => {
    const segments = segmentsOf(url)
    const mayFit = (first = '') => first === segments[0]?.toLowerCase() || !/^[a-z\d-]+$/.test(first)
    const find = () => ranked.find(({ parts }) => mayFit(parts[0]) && fits(parts, segments))?.route
    return known.getOrInsertComputed(segments.join('/'), find)
  }
}
