import type { Evaluator } from '../../eval/evaluator.ts'
import {
  HOLE,
  nameOf,
  PARENT_PATH,
  possible,
  Unknown,
  type Fn,
  type Obj,
  type Site,
  type Value,
} from '../../eval/values.ts'
import { joinPaths, type Framework } from '../route.ts'

/** Where in the tree of routes a walk stands. */
export interface Place {
  framework: Framework
  /** The path of the route above. Absent at the top. */
  parent?: string
  /** What a path that starts with a slash is joined to: in a descendant `<Routes>`, the route above. */
  base: string
  guards: string[]
  layouts: string[]
  /** The declarations that led here, each with its own path. */
  trail: { site: Site; path: string }[]
}

export interface Sighting extends Place {
  /** Has a hole when a part of it is not known. */
  path: string
  site: Site
  file?: string
  name?: Value
  redirects?: boolean
}

export interface Walker {
  readonly evaluator: Evaluator
  readonly sightings: Sighting[]
  /** The elements, route objects and calls that any walk has been through. */
  readonly visited: Set<unknown>
  /** How often each component was rendered without showing a route. */
  readonly barren: Map<Fn, number>
  /** How many routes it is inside. */
  readonly depth: number
  leadsToRoutes(file: string): boolean
  /** Walks the routes of a router that keeps its place in memory, which no URL reaches. */
  inMemory(walk: () => void): void
  /** A list of route objects. */
  table(value: Value, place: Place, from: Site): void
  /** One route object or `<Route>`. */
  route(route: Obj, site: Site, place: Place): void
}

export const topOf = (framework: Framework): Place => ({ framework, base: '', guards: [], layouts: [], trail: [] })

export const descendant = (place: Place): Place => ({ ...place, base: place.parent ?? '' })

export function pathIn({ parent, base, framework }: Place, own: string): string {
  if (own.startsWith(PARENT_PATH)) return joinPaths((parent ?? HOLE) + own.slice(1))
  return joinPaths(own.startsWith('/') && framework !== 'angular' ? base : (parent ?? ''), own)
}

const VIEWS = ['element', 'Component', 'component', 'components', 'render', 'loadComponent', 'lazy', 'getComponent']

/** What a route shows. */
export const viewOf = ({ props }: Obj) => VIEWS.map((key) => props.get(key)).find(Boolean)

export const isMemoryHistory = (evaluator: Evaluator, history: Value) =>
  possible(evaluator, history).every((each) => nameOf(each) === 'createMemoryHistory')

export const isFromRouter = (value: Value): value is Unknown =>
  value instanceof Unknown && /^(?:react-router|@remix-run\/react)/.test(value.library ?? '')
