import type { Evaluator } from '../../eval/evaluator.ts'
import { flatten, HOLE, isText, Obj, textsOf, type Site, type Value } from '../../eval/values.ts'
import { MARKS } from '../../tree/hints.ts'
import { dependency, manifestOf, packageOf } from '../../tree/packages.ts'
import type { Candidates } from '../candidates.ts'
import { topOf, viewOf, type Sighting } from './place.ts'
import { tableStart } from './starts.ts'
import type { Walk, Walks } from './walks.ts'

function looksLikeRoute(evaluator: Evaluator, value: Value, depth = 0): value is Obj {
  if (value?.constructor !== Obj || !isText(evaluator.force(value.props.get('path')))) return false
  const view = viewOf(value)
  // A named route may give its page as a key, which the app looks up later.
  if (typeof view === 'object' || (isText(view) && value.props.has('name'))) return true
  return (
    depth < 4 &&
    flatten(evaluator, value.props.get('children')).some((child) => looksLikeRoute(evaluator, child, depth + 1))
  )
}

/** A redirect shows nothing, so it is known by the routes beside it. */
function routesAmong(evaluator: Evaluator, items: Value[]): Obj[] {
  const shown = new Set<Value>(items.filter((item) => looksLikeRoute(evaluator, item)))
  return items.filter(
    (item): item is Obj =>
      shown.has(item) || (shown.size > 0 && item?.constructor === Obj && item.props.has('redirect')),
  )
}

/** Not so `path={match.url + path}`, where a table's paths are only the ends. */
const takesWholePaths = ({ trail, site }: Sighting) => trail.at(-1)?.site !== site || trail.at(-1)!.path === HOLE

/** Where a router is handed routes that cannot be traced, such as through a store, they are the tables left over. */
export function adoptTables(evaluator: Evaluator, candidates: Candidates, walks: Walks): void {
  const { tree } = evaluator
  const gaps = walks.gaps().filter((gap) => gap.framework !== 'angular' && takesWholePaths(gap))
  if (gaps.length === 0) return
  const routers = walks.outermost().filter(({ isWhole }) => isWhole)
  const apps = new Set(routers.map(({ start }) => packageOf(tree, start.site.file)))
  // A library of the workspace may add the routes of the apps that depend on it.
  const serves = (holder: string, app: string) =>
    holder === app ||
    (apps.has(app) && !apps.has(holder) && !!dependency(tree, app, manifestOf(tree, holder).name ?? ''))
  for (const file of candidates.all(MARKS.routeTable)) {
    const [gap, ...others] = gaps.filter(({ site }) => serves(packageOf(tree, site.file), packageOf(tree, file)))
    const isUsed = candidates.isImported(file) || evaluator.hasRead(file)
    if (!gap || !isText(gap.base) || !isUsed || others.some(({ base }) => base !== gap.base)) continue
    const top = { ...topOf(gap.framework), base: gap.base }
    evaluator.attempt(file, () => {
      const module = evaluator.module(file)
      // A table that holds another is declared after it.
      for (const value of [module.commonJs, ...module.scope.vars.values()].reverse()) {
        for (const route of routesAmong(evaluator, flatten(evaluator, value))) {
          if (!route.site || walks.visited.has(route.site.node)) continue
          const isAbsolute = /^[/*]/.test(textsOf(evaluator, route.props.get('path'))[0] ?? '')
          if (isAbsolute) walks.add(tableStart(route.site, gap.framework, route), top)
        }
      }
    })
  }
}

const hasOnlyRelativePaths = ({ sightings }: Walk) =>
  sightings.every(({ trail }) => !/^\/[^*]/.test(trail.find(({ path }) => path)?.path ?? ''))

/**
 * A `<Routes>` that no walk reached belongs below the `path/*` whose page is nearest to importing it. Returns those
 * with only relative paths for which there is no single such route. They are taken out of the walks.
 */
export function adoptDescendants(evaluator: Evaluator, candidates: Candidates, walks: Walks): Site[] {
  const { tree } = evaluator
  const all = walks.outermost().filter(({ start }) => start.framework === 'react-router')
  const splats = all.flatMap((walk) =>
    walk.sightings.filter(({ path, redirects }) => /.\/\*$/.test(path) && !redirects).map((splat) => ({ splat, walk })),
  )
  const routers = all.filter(({ isWhole }) => isWhole)
  // The route above may have a path that is not known, or a page that no import names.
  const mayHide = ({ sightings, start }: Walk, file: string) =>
    sightings.some(({ path }) => !isText(path)) || !candidates.distancesFrom(start.site.file, new Set()).has(file)
  const distances = new Map<Sighting, Map<string, number> | undefined>()
  function hops(splat: Sighting, to: string): number {
    const known = distances.getOrInsertComputed(splat, () => {
      const declaring = new Set(splat.trail.map(({ site }) => site.file))
      return splat.file && !declaring.has(splat.file) ? candidates.distancesFrom(splat.file, declaring) : undefined
    })
    return known?.get(to) ?? Infinity
  }

  return all.flatMap((orphan) => {
    const { file } = (orphan.sightings[0] ?? orphan.start).site
    // Before version 6, a path with a slash is whole wherever it stands.
    const mayNest = hasOnlyRelativePaths(orphan) || /<Routes\b|useRoutes\(/.test(tree.text(file))
    if (orphan.isWhole || !mayNest || splats.length + routers.length === 0) return []
    const [own, home] = [
      new Set(orphan.sightings.map(({ site }) => site.node)),
      packageOf(tree, orphan.start.site.file),
    ]
    const others = new Set(
      all.filter(
        ({ start, sightings }) =>
          packageOf(tree, start.site.file) === home && !sightings.some(({ site }) => own.has(site.node)),
      ),
    )
    const above = splats.filter(({ walk }) => others.has(walk)).map(({ splat }) => splat)
    const least = Math.min(...above.map((splat) => hops(splat, file)))
    const nearest = above.filter((splat) => least < Infinity && hops(splat, file) === least)
    if (new Set(nearest.map(({ path }) => path)).size === 1) {
      walks.moveBelow(orphan, nearest[0]!)
      return []
    }
    const isTop = nearest.length === 0 && [...others].every((other) => !other.isWhole && hasOnlyRelativePaths(other))
    if (isTop || !hasOnlyRelativePaths(orphan)) return []
    if (above.length === 0 && !routers.some((walk) => others.has(walk) && mayHide(walk, file))) return []
    walks.remove(orphan)
    return [orphan.start.site]
  })
}
