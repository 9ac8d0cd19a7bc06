import { lineOf } from '../ast.ts'
import { isClass } from '../eval/classes.ts'
import type { Evaluator } from '../eval/evaluator.ts'
import { sweep } from '../eval/sweep.ts'
import { Element, flatten, isText, nameOf, Obj, textsOf, Unknown, type Site, type Value } from '../eval/values.ts'
import { CLIENT_ROUTES, MARKS } from '../tree/hints.ts'
import { packageOf } from '../tree/packages.ts'
import type { Candidates } from './candidates.ts'
import { joinPaths, type Findings, type Framework } from './route.ts'
import { isFromRouter, RouteWalker, type Place, type Sighting } from './route-walker.ts'

const topOf = (framework: Framework): Place => ({ framework, base: '', guards: [], layouts: [], trail: [] })

interface Start {
  site: Site
  framework: Framework
  walk(walker: RouteWalker, top: Place): void
}

const isVueRouter = (call: Unknown) => /^(?:vue-router|vite-ssg|@ionic\/vue-router)/.test(call.library ?? '')

/** How to read the routes of a value that starts a router, or may. */
function startOf(evaluator: Evaluator, value: Obj, isVue: boolean): Omit<Start, 'site'> | undefined {
  const site = value.site!
  const table = (framework: Framework, routes: Value) => ({
    framework,
    walk: (walker: RouteWalker, top: Place) => walker.table(routes, top, site),
  })
  const view = {
    framework: 'react-router' as const,
    walk: (walker: RouteWalker, top: Place) => walker.view(value, top),
  }
  if (value instanceof Element) return view
  if (!(value instanceof Unknown) || !value.args) return
  const { name, args, library } = value
  if (isFromRouter(value) && /^(?:use|render)Routes$/.test(name)) return view
  const isWrapped = !!value.from?.args?.some(isFromRouter)
  if (isWrapped || (isFromRouter(value) && /^create(?:Browser|Hash|Memory)Router$/.test(name)))
    return table('react-router', args[0])
  if (isVueRouter(value) && /^(?:createRouter|default|ViteSSG)$/.test(name)) {
    return table('vue-router', evaluator.get(args.at(name === 'ViteSSG' ? 1 : 0), 'routes'))
  }
  if (isVue && /^addRoutes?$/.test(name)) return table('vue-router', args.length > 1 ? new Unknown() : args[0])
  if (!library?.startsWith('@angular/')) return
  if (name === 'provideRouter') return table('angular', args[0])
  const isRootModule = name === 'NgModule' && evaluator.get(args[0], 'bootstrap')
  if (isRootModule || name === 'forRoot' || name === 'importProvidersFrom') {
    return { framework: 'angular', walk: (walker, top) => walker.module(value, top, site) }
  }
}

const keyOf = (trail: Place['trail']) =>
  trail.map(({ site, path }) => `${site.file}:${site.node.start}:${path}`).join('\n')

/** Drops each walk that began at routes which another walk reached from further up, and so with their whole path. */
function outermost(walks: Sighting[][]): Sighting[][] {
  const exact = walks.map((walk) => new Set(walk.map(({ trail }) => keyOf(trail))))
  const reachedBy = new Map<string, Set<number>>()
  walks.forEach((walk, index) => {
    for (const { trail } of walk) {
      for (let from = 1; from < trail.length; from++) {
        const key = keyOf(trail.slice(from))
        reachedBy.set(key, (reachedBy.get(key) ?? new Set<number>()).add(index))
      }
    }
  })
  return walks.filter((_, index) => {
    const keys = [...exact[index]!]
    const others = new Set(keys.flatMap((key) => [...(reachedBy.get(key) ?? [])]))
    return ![...others].some((other) => !keys.some((key) => exact[other]!.has(key)))
  })
}

/** What a router was told about the URL: a base path, and whether routes stand after `#`. */
function urlShape(evaluator: Evaluator, value: Obj): { base?: string; hash: boolean } {
  const name = value instanceof Element ? nameOf(value.type) : nameOf(value)
  const args = value instanceof Unknown && value.library ? (value.args ?? []) : []
  const option = (key: string, from: Value) => textsOf(evaluator, evaluator.get(from, key)).at(-1)
  const isVue2 = value instanceof Unknown && isVueRouter(value) && name === 'default'
  const hash =
    /^(?:HashRouter|create\w*Hash(?:Router|History)|withHashLocation)$/.test(name) ||
    (name === 'forRoot' && evaluator.get(args[1], 'useHash') === true) ||
    (isVue2 && (evaluator.get(args[0], 'mode') ?? 'hash') === 'hash')
  if (name === 'createWebHistory') return { base: textsOf(evaluator, args[0]).at(-1), hash }
  if (isVue2 && !hash) return { base: option('base', args[0]), hash }
  if (!isFromRouter(value instanceof Element ? value.type : value) || !name.endsWith('Router')) return { hash }
  return { base: option('basename', value instanceof Element ? value : args[1]), hash }
}

function looksLikeRoute(evaluator: Evaluator, value: Value, depth = 0): value is Obj {
  if (value?.constructor !== Obj || !isText(evaluator.force(value.props.get('path')))) return false
  if (['component', 'Component', 'element', 'lazy'].some((key) => typeof (value.props.get(key) ?? '') !== 'string'))
    return true
  return (
    depth < 4 &&
    flatten(evaluator, value.props.get('children')).some((child) => looksLikeRoute(evaluator, child, depth + 1))
  )
}

/** React Router, Vue Router and Angular: the routers that are told their routes in code. */
export function clientRoutes(evaluator: Evaluator, candidates: Candidates, findings: Findings): void {
  const { tree } = evaluator
  const files = candidates.marked(MARKS.clientRoutes)
  const first = evaluator.log.length
  sweep(
    evaluator,
    files,
    ({ site }) =>
      CLIENT_ROUTES.test(evaluator.textAt(site)) || (isClass(site.node) && /render\(/.test(evaluator.textAt(site))),
  )
  const chosen = new Set(files)
  const made = evaluator.log.slice(first).filter(({ site }) => site && chosen.has(site.file))
  const isVue = made.some((value) => value instanceof Unknown && isVueRouter(value))
  const hasElements = files.some((file) => tree.hints(file).imports.some((name) => name.startsWith('react-router')))
  const visited = new Set<unknown>()
  const walks = new Map<Sighting[], Site>()
  function walk(start: Start): void {
    const walker = new RouteWalker(evaluator, candidates.leadsToRoutes, visited)
    evaluator.attempt(start.site.file, () => start.walk(walker, topOf(start.framework)))
    if (walker.sightings.length > 0) walks.set(walker.sightings, start.site)
  }
  // What holds others is made after them.
  for (const value of made.toReversed()) {
    const start =
      !visited.has(value) && (hasElements || !(value instanceof Element)) && startOf(evaluator, value, isVue)
    if (start) walk({ ...start, site: value.site! })
  }

  const appOf = ({ file }: Site) => packageOf(tree, file)
  const gaps = () => {
    const all = [...walks.keys()].flat()
    const known = new Set(
      all.flatMap(({ path, site, trail }) => (isText(path) ? [site.node, trail.at(-1)?.site.node] : [])),
    )
    const whole = outermost([...walks.keys()]).flat()
    return whole.filter(({ path, site, trail }) => !isText(path) && (!known.has(site.node) || !trail.length))
  }
  // Where a router is handed routes that cannot be traced, such as through a store, they are the tables left over.
  const open = new Map(gaps().map(({ site, framework }) => [appOf(site), framework]))
  for (const file of open.size > 0 ? candidates.marked(MARKS.routeTable) : []) {
    const framework = open.get(packageOf(tree, file))
    if (!framework || framework === 'angular' || !candidates.isImported(file)) continue
    evaluator.attempt(file, () => {
      const module = evaluator.module(file)
      for (const route of flatten(evaluator, [module.commonJs, ...module.scope.vars.values()]).reverse()) {
        if (!looksLikeRoute(evaluator, route) || !route.site || visited.has(route.site.node)) continue
        if (!textsOf(evaluator, route.props.get('path'))[0]?.startsWith('/')) continue
        walk({ site: route.site, framework, walk: (walker, top) => walker.table(route, top, route.site!) })
      }
    })
  }

  const bases = new Map<string, string>()
  for (const value of made) {
    const { base, hash } = urlShape(evaluator, value)
    if (base?.startsWith('/')) bases.set(appOf(value.site!), base)
    if (hash) findings.hashApps.add(appOf(value.site!))
    const isLost = nameOf(value) === 'forChild' && !visited.has(value)
    if (isLost) findings.unresolved.push({ file: value.site!.file, line: lineOf(value.site!.node) })
  }
  for (const sightings of outermost([...walks.keys()]).reverse()) {
    const app = appOf(walks.get(sightings)!)
    for (const { path, site, file = site.file, redirects, framework, guards, layouts } of sightings) {
      if (!isText(path)) continue
      const declaredAt = { file: site.file, line: lineOf(site.node) }
      const pattern = joinPaths(bases.get(app) ?? '', path)
      findings.routes.push({
        pattern,
        file,
        declaredAt,
        app,
        framework,
        guards,
        layouts,
        kind: redirects ? 'redirect' : 'page',
      })
    }
  }
  findings.unresolved.push(...gaps().map(({ site }) => ({ file: site.file, line: lineOf(site.node) })))
}
