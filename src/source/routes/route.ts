import type { SourceLocation } from '../../trace/events.ts'

export type Framework = 'next' | 'sveltekit' | 'nuxt' | 'vue-router' | 'react-router' | 'angular' | 'express'

export interface Route {
  /** With each parameter written `:name`. */
  path: string
  /** The same, with `?` after an optional parameter, and `+` or `*` after one that takes the rest. */
  pattern: string
  params: string[]
  /** The page or the handler when that is known, else the file that declares the route. */
  file: string
  /** Absent when the file's own name declares the route. */
  declaredAt?: SourceLocation
  /** A `fallback` takes what no other route does. */
  kind: 'page' | 'api' | 'redirect' | 'fallback'
  methods?: string[]
  /** What stands before the route and, by its name or its code, checks who is asking. */
  guards: string[]
  /** The layouts around the page, and the templates that it renders. */
  layouts: string[]
  /** The folder of its app. */
  app: string
  framework: Framework
}

/** A route as a reader finds it, with its pattern still in the router's own syntax. */
export type Found = Pick<Route, 'pattern' | 'file' | 'app' | 'framework'> & Partial<Route>

export interface Findings {
  routes: Found[]
  /** Where a route is declared whose path only run time can tell. */
  unresolved: SourceLocation[]
  /** The apps whose routes stand after `#` in the URL. */
  hashApps: Set<string>
}

/** How deep routes are followed into one another. */
export const MAX_NESTING = 24

/** The modules through which a bundler's plugin hands Vue Router the routes of a folder. */
export const GENERATED_ROUTES = /^(?:vue-router\/auto[-/]routes|~pages|virtual:generated-pages|pages-generated)$/

export const isGuardName = (name: string) =>
  /auth(?!or(?!i[sz]))|guard|protect|private|restrict|secure|permi|role|jwt|logged|signed|acl\b|access|(?:require[sd]?|ensure|verify|check|is|only|need)_?(?:login|user|admin|token|session)|admin(?:only|route)/i.test(
    name,
  ) &&
  !/^(?!protect|private|authenticated).*(?:layout|provider|page|controller|limiter|rout(?:er|es)|validat\w+)$/i.test(
    name,
  )

export const joinPaths = (...parts: string[]) => `/${parts.join('/')}`.replace(/\/{2,}/g, '/').replace(/(?<=.)\/$/, '')

const MAX_VARIANTS = 16

/** Each pattern that a router's path stands for, in the one syntax of `Route.pattern`. */
function patternsOf(path: string): string[] {
  if (!/[{(*?]/.test(path)) return [joinPaths(path)]
  let patterns = [
    path
      .replace(/\{(\/?)[:*](\w+)\}/g, (whole, slash, name) => `${slash}:${name}${whole.includes('*') ? '*' : '?'}`)
      .replace(/\{(\.:?\w+)\}/g, '($1)?')
      .replace(/\/\?\*/g, '/*')
      .replace(/\/\*(\w+)/g, '/:$1+')
      .replace(/(:\w+)\((?:\.[*+]|\*)\)[*+?]?/g, '$1*')
      .replace(/(:\w+)\((?:[^()]|\([^()]*\))*\)/g, '$1')
      .replace(/\(\?[!=][^()]*\)/g, '')
      .replace(/\/(?:\*\*|\(\.\*\))/g, '/*')
      .replace(/\{(\/[\w-]+)\}/g, '($1)?')
      .replace(/\/([\w-]+)\?(?=\/|$)/g, '/($1)?')
      .replace(/\/\?$/, ''),
  ]
  const choice = /\(([\w|/.:-]+)\)(\?)?/
  while (patterns.length <= MAX_VARIANTS && patterns.some((pattern) => choice.test(pattern))) {
    patterns = patterns.flatMap((pattern) => {
      const [, words, optional] = choice.exec(pattern) ?? []
      return words
        ? [...(optional ? [''] : []), ...words.split('|')].map((word) => pattern.replace(choice, word))
        : pattern
    })
  }
  return patterns.map((pattern) => joinPaths(pattern))
}

const union = (a: string[] = [], b: string[] = []) => [...new Set([...a, ...b])]

/** One route for each path of an app, sorted. Of two with the same path the first names the file, unless it redirects. */
export function settle(found: Found[]): Route[] {
  const routes = new Map<string, Route>()
  for (const each of found) {
    for (const pattern of patternsOf(each.pattern)) {
      const path = pattern.replace(/(:\w+)[?*+]/g, '$1').replace(/(\/[\w-]+)\*$/, '$1')
      const params = Array.from(path.matchAll(/:(\w+)/g), (match) => match[1]!)
      const isFallback =
        /^\/\*$|:(?:pathMatch|catchAll|notFound)\w*[*+]$/i.test(pattern) ||
        (each.framework === 'express' && /^\/:\w+[*+]$/.test(pattern))
      const kind = isFallback ? 'fallback' : (each.kind ?? 'page')
      const route: Route = {
        path,
        ...each,
        pattern,
        params,
        kind,
        guards: union(each.guards),
        layouts: each.layouts ?? [],
      }
      const key = [each.app, each.framework, path].join('\0')
      const first = routes.get(key)
      if (!first || (first.kind === 'redirect' && kind === 'page' && !first.layouts.includes(route.file)))
        routes.set(key, route)
      else if (first.methods && route.methods) {
        first.methods = union(first.methods, route.methods)
        first.guards = union(first.guards, route.guards)
        first.layouts = union(first.layouts, route.layouts)
        if (kind === 'page') first.kind = kind
      }
    }
  }
  return [...routes.keys()].sort().map((key) => routes.get(key)!)
}
