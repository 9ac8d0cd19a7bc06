import { lineOf } from '../../ast.ts'
import type { Evaluator } from '../../eval/evaluator.ts'
import { sweep } from '../../eval/sweep.ts'
import { isText, nameOf, Unknown, type Site } from '../../eval/values.ts'
import { CLIENT_ROUTES, MARKS } from '../../tree/hints.ts'
import { packageOf } from '../../tree/packages.ts'
import type { Candidates } from '../candidates.ts'
import { joinPaths, type Findings } from '../route.ts'
import { adoptDescendants, adoptTables } from './loose-ends.ts'
import { isVueRouter, startOf, urlShape, type Start } from './starts.ts'
import { Walks } from './walks.ts'

const CATCH_ALL = /^\/?(?:\*+|:\w+\(\.\*\)\*?)$/
const NOT_FOUND = /404|not.?found|no.?match|missing|error/i

const locationOf = ({ file, node }: Site) => ({ file, line: lineOf(node) })

/** The base path that a router was given. */
interface Base {
  path: string
  file: string
}

/** Gives the base for the routes of a file. Where an app's routers differ, it is that of the nearest one by imports. */
function nearestBase(candidates: Candidates, bases: Base[]): (file: string) => string {
  const distances = new Map<Base, Map<string, number>>()
  return (file) => {
    if (bases.every(({ path }) => path === bases[0]!.path)) return bases[0]?.path ?? ''
    const hops = (base: Base) =>
      distances.getOrInsertComputed(base, () => candidates.distancesFrom(base.file, new Set())).get(file) ?? Infinity
    // Among equals, a router that names its base says more than one that does not.
    return bases.toSorted((a, b) => hops(a) - hops(b) || b.path.length - a.path.length)[0]!.path
  }
}

/** React Router, Vue Router and Angular: the routers that are told their routes in code. */
export function clientRoutes(evaluator: Evaluator, candidates: Candidates, findings: Findings): void {
  const { tree } = evaluator
  const files = candidates.used(MARKS.clientRoutes)
  sweep(evaluator, files, ({ site }) => CLIENT_ROUTES.test(evaluator.textAt(site)))
  const chosen = new Set(files)
  const made = evaluator.log.filter(({ site }) => site && chosen.has(site.file))
  const has = {
    vue: made.some((value) => value instanceof Unknown && isVueRouter(value)),
    react: candidates.isImported('react-router') || candidates.isImported('react-router-dom'),
  }

  const walks = new Walks(evaluator, candidates)
  const additions: Start[] = []
  // What holds others is made after them.
  for (const value of made.toReversed()) {
    const start = !walks.visited.has(value) && startOf(evaluator, value, has)
    if (start && start.under === undefined) walks.add(start)
    else if (start) additions.unshift(start)
  }
  for (const start of additions) walks.add(start)
  walks.dropUnaddressed()
  const lost = adoptDescendants(evaluator, candidates, walks)
  adoptTables(evaluator, candidates, walks)

  const bases: Base[] = []
  for (const value of made) {
    const { base, hash } = urlShape(evaluator, value)
    if (base !== undefined) bases.push({ path: base.startsWith('/') ? base : '', file: value.site!.file })
    if (hash) findings.hashApps.add(packageOf(tree, value.site!.file))
    if (nameOf(value) === 'forChild' && !walks.visited.has(value)) lost.push(value.site!)
  }
  for (const { start, sightings } of walks.outermost().reverse()) {
    const app = packageOf(tree, start.site.file)
    const baseAbove = nearestBase(
      candidates,
      bases.filter(({ file }) => packageOf(tree, file) === app),
    )
    for (const { path, site, file = site.file, redirects, framework, guards, layouts, trail } of sightings) {
      if (!isText(path)) continue
      const pattern = joinPaths(baseAbove((trail[0]?.site ?? site).file), path)
      // Below another route, a `*` may well be that route's own page.
      const isFallback = CATCH_ALL.test(trail.at(-1)!.path) && (redirects || file === site.file || NOT_FOUND.test(file))
      const kind = isFallback ? 'fallback' : redirects ? 'redirect' : 'page'
      findings.routes.push({ pattern, file, declaredAt: locationOf(site), kind, guards, layouts, app, framework })
    }
  }
  findings.unresolved.push(...[...lost, ...walks.gaps().map(({ site }) => site)].map(locationOf))
}
