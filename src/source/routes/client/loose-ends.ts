import type { Evaluator } from '../../eval/evaluator.ts'
import { flatten, isText, Obj, textsOf, type Site, type Value } from '../../eval/values.ts'
import { MARKS } from '../../tree/hints.ts'
import { packageOf } from '../../tree/packages.ts'
import type { Candidates } from '../candidates.ts'
import { topOf, viewOf } from './place.ts'
import { tableStart } from './starts.ts'
import type { Walks } from './walks.ts'

function looksLikeRoute(evaluator: Evaluator, value: Value, depth = 0): value is Obj {
  if (value?.constructor !== Obj || !isText(evaluator.force(value.props.get('path')))) return false
  if (typeof viewOf(value) === 'object') return true
  return (
    depth < 4 &&
    flatten(evaluator, value.props.get('children')).some((child) => looksLikeRoute(evaluator, child, depth + 1))
  )
}

/** Where a router is handed routes that cannot be traced, such as through a store, they are the tables left over. */
export function adoptTables(evaluator: Evaluator, candidates: Candidates, walks: Walks): void {
  const { tree } = evaluator
  const gaps = walks.gaps().filter(({ framework }) => framework !== 'angular')
  for (const file of gaps.length > 0 ? candidates.all(MARKS.routeTable) : []) {
    const [gap, ...others] = gaps.filter(({ site }) => packageOf(tree, site.file) === packageOf(tree, file))
    const isUsed = candidates.isImported(file) || evaluator.hasRead(file)
    if (!gap || !isText(gap.base) || !isUsed || others.some(({ base }) => base !== gap.base)) continue
    const top = { ...topOf(gap.framework), base: gap.base }
    evaluator.attempt(file, () => {
      const module = evaluator.module(file)
      // A table that holds another is declared after it.
      for (const route of flatten(evaluator, [module.commonJs, ...module.scope.vars.values()].reverse())) {
        if (!looksLikeRoute(evaluator, route) || !route.site || walks.visited.has(route.site.node)) continue
        const isAbsolute = textsOf(evaluator, route.props.get('path'))[0]?.startsWith('/')
        if (isAbsolute) walks.add(tableStart(route.site, gap.framework, route), top)
      }
    })
  }
}

/**
 * A `<Routes>` with only relative paths that no walk reached belongs below the `path/*` whose page imports it.
 * Returns those for which no single such route was found. They are taken out of the walks.
 */
export function adoptDescendants(evaluator: Evaluator, candidates: Candidates, walks: Walks): Site[] {
  const appOf = ({ file }: Site) => packageOf(evaluator.tree, file)
  const all = walks.outermost().filter(({ start }) => start.framework === 'react-router')
  const relative = all.filter(({ sightings }) =>
    sightings.every(({ trail }) => !/^\/[^*]/.test(trail.find(({ path }) => path)?.path ?? '')),
  )
  return relative.flatMap((walk) => {
    const own = new Set(walk.sightings.map(({ site }) => site.node))
    const others = all.filter(
      ({ start, sightings }) =>
        appOf(start.site) === appOf(walk.start.site) && !sightings.some(({ site }) => own.has(site.node)),
    )
    const splats = others
      .flatMap(({ sightings }) => sightings)
      .filter(({ path, redirects }) => /.\/\*$/.test(path) && !redirects)
    if (splats.length === 0) return []
    const reaching = splats.filter(({ file }) => file && candidates.reaches(file, walk.sightings[0]!.site.file))
    if (reaching.length === 0 && others.every((other) => relative.includes(other))) return []
    const isPlaced = new Set(reaching.map(({ path }) => path)).size === 1
    if (isPlaced) walks.moveBelow(walk, reaching[0]!)
    else walks.remove(walk)
    return isPlaced ? [] : [walk.start.site]
  })
}
