import type { Evaluator } from '../../eval/evaluator.ts'
import { HOLE, isText, type Site } from '../../eval/values.ts'
import type { Candidates } from '../candidates.ts'
import { topOf, type Place, type Sighting } from './place.ts'
import { RouteWalker } from './route-walker.ts'
import type { Start } from './starts.ts'

export interface Walk {
  start: Start
  sightings: Sighting[]
  /** Whether it began at a router, so that nothing can stand above it. */
  isWhole: boolean
}

const keyOf = (trail: Place['trail']) =>
  trail.map(({ site, path }) => `${site.file}:${site.node.start}:${path}`).join('\n')

/** The walks from every start in a project. Several may pass the same routes, from different heights. */
export class Walks {
  readonly visited = new Set<unknown>()
  readonly #all = new Set<Walk>()
  /** The declarations that were met below a memory router. */
  readonly #unaddressed = new Set<Site['node']>()

  constructor(
    private readonly evaluator: Evaluator,
    private readonly candidates: Candidates,
  ) {}

  add(start: Start, top = topOf(start.framework)): void {
    const walker = new RouteWalker(this.evaluator, this.candidates.leadsToRoutes, this.visited, this.#unaddressed)
    if (start.under !== undefined) {
      const named = [...this.#all].flatMap(({ sightings }) => sightings).find(({ name }) => name === start.under)
      top = { ...top, parent: named?.path ?? HOLE, guards: named?.guards ?? [] }
    }
    this.evaluator.attempt(start.site.file, () => start.walk(walker, top))
    if (walker.sightings.length > 0)
      this.#all.add({ start, sightings: walker.sightings, isWhole: !!start.isRouter || walker.react.sawRouter })
  }

  /** Takes a memory router's routes out of the walks that began below it. Another router may still serve them. */
  dropUnaddressed(): void {
    for (const walk of this.#all) {
      if (!walk.isWhole) walk.sightings = walk.sightings.filter(({ site }) => !this.#unaddressed.has(site.node))
      if (walk.sightings.length === 0) this.remove(walk)
    }
  }

  remove(walk: Walk): void {
    this.#all.delete(walk)
  }

  /** Puts a walk below a `path/*`, which is then no route of its own. */
  moveBelow(walk: Walk, splat: Sighting): void {
    this.remove(walk)
    for (const each of this.#all) each.sightings = each.sightings.filter(({ path }) => path !== splat.path)
    const parent = splat.path.slice(0, -2)
    this.add(walk.start, { ...splat, parent, base: parent })
  }

  /** Without each walk that began at routes which another reached from further up, and so with their whole path. */
  outermost(): Walk[] {
    const walks = [...this.#all]
    const reachedBy = new Map<string, Set<Walk>>()
    for (const walk of walks) {
      for (const { trail } of walk.sightings) {
        for (let from = 1; from < trail.length; from++) {
          reachedBy.getOrInsert(keyOf(trail.slice(from)), new Set()).add(walk)
        }
      }
    }
    const depths = new Map(
      walks.map((walk) => [walk, walk.sightings.reduce((most, { trail }) => Math.max(most, trail.length), 0)]),
    )
    return walks.filter((walk) => {
      const known = walk.sightings.filter(
        ({ trail }) => trail.length > 0 && !trail.some(({ path }) => path.includes(HOLE)),
      )
      const reachers = (known.length > 0 ? known : walk.sightings).map(
        ({ trail }) => reachedBy.get(keyOf(trail)) ?? new Set<Walk>(),
      )
      // One shared route, such as a wrapper's `*`, does not make one walk a part of another.
      const holds = (other: Walk) =>
        depths.get(other)! > depths.get(walk)! &&
        reachers.filter((each) => each.has(other)).length > reachers.length / 2
      return ![...new Set(reachers.flatMap((each) => [...each]))].some(holds)
    })
  }

  /** The places where a router is handed routes that could not be worked out. */
  gaps(): Sighting[] {
    const sightings = [...this.#all].flatMap((walk) => walk.sightings)
    const known = new Set(
      sightings.flatMap(({ path, site, trail }) => (isText(path) ? [site.node, trail.at(-1)?.site.node] : [])),
    )
    // A helper that was also read with real arguments is no gap. A list with an unknown part is.
    const isList = ({ trail, site }: Sighting) => trail.at(-1)?.site !== site && trail.at(-1)?.path !== HOLE
    return this.outermost()
      .flatMap((walk) => walk.sightings)
      .filter((each) => !isText(each.path) && (!known.has(each.site.node) || isList(each)))
  }
}
