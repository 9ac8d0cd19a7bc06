import type { Evaluator } from '../../eval/evaluator.ts'
import { Element, flatten, Fn, HOLE, isText, nameOf, Obj, textOf, truthOf, Unknown } from '../../eval/values.ts'
import type { Site, Value } from '../../eval/values.ts'
import { GENERATED_ROUTES, isGuardName, MAX_NESTING } from '../route.ts'
import { walkLazyChildren } from './angular.ts'
import { guardsOf, wrapperNames } from './guards.ts'
import { fileOf } from './page-file.ts'
import { pathIn, viewOf, type Place, type Sighting, type Walker } from './place.ts'
import { ReactWalker } from './react.ts'

interface Visit {
  route: Obj
  site: Site
  own?: string
  depth: number
}

/** Walks the route objects that React Router, Vue Router and Angular have in common. */
export class RouteWalker implements Walker {
  readonly sightings: Sighting[] = []
  readonly barren = new Map<Fn, number>()
  readonly react = new ReactWalker(this)
  /** The routes being walked, so that one which holds or renders itself is walked once. */
  readonly #above: Visit[] = []

  constructor(
    readonly evaluator: Evaluator,
    readonly leadsToRoutes: (file: string) => boolean,
    readonly visited: Set<unknown>,
    private readonly unaddressed: Set<Site['node']>,
  ) {}

  get depth(): number {
    return this.#above.length
  }

  inMemory(walk: () => void): void {
    const before = this.sightings.length
    walk()
    for (const { site } of this.sightings.splice(before)) this.unaddressed.add(site.node)
  }

  table(value: Value, place: Place, from: Site): void {
    for (const route of flatten(this.evaluator, value)) {
      if (route instanceof Element) this.react.view(route, place)
      else if (route instanceof Unknown) this.#call(route, place, from)
      else if (route instanceof Obj && !(route instanceof Fn)) this.route(route, route.site ?? from, place)
    }
  }

  #call({ name, args: [first] = [], library }: Unknown, place: Place, from: Site): void {
    if (GENERATED_ROUTES.test((first instanceof Unknown && first.library) || (library ?? ''))) return
    if (name.startsWith('createRoutesFrom')) this.react.view(first, place)
    // Such as `cloneDeep(routes)` or `setupLayouts(routes)`.
    else if (library && Array.isArray(this.evaluator.force(first))) this.table(first, place, from)
    else this.sightings.push({ ...place, path: HOLE, site: from })
  }

  route(route: Obj, site: Site, place: Place): void {
    const { props } = route
    this.visited.add(route).add(route.site?.node)
    if (place.trail.length > MAX_NESTING || (props.get('outlet') ?? 'primary') !== 'primary') return
    const isIndex = nameOf(route) === 'IndexRoute' || truthOf(props.get('index')) === true
    const declared = flatten(this.evaluator, [props.has('matcher') ? HOLE : props.get('path'), props.get('alias')])
    const paths = declared.filter((path) => typeof path === 'string' || path instanceof Unknown).map(textOf)
    if (paths.length === 0 && route.open && !isIndex) paths.push(HOLE)
    for (const own of paths.length > 0 ? paths : [isIndex ? '' : undefined]) {
      const isLink = /^\/?\w+:\/\//.test(own ?? '')
      const isAgain = (above: Visit) =>
        above.route === route || (above.site.node === site.node && above.depth !== this.react.depth)
      if (isLink || this.#above.some((above) => above.own === own && (own ? isAgain(above) : above.route === route)))
        continue
      this.#above.push({ route, site, own, depth: this.react.depth })
      this.#routeAt(route, site, place, own)
      this.#above.pop()
    }
  }

  #routeAt(route: Obj, site: Site, place: Place, own: string | undefined): void {
    const { evaluator, sightings } = this
    const { props } = route
    const path = own === undefined ? place.parent : pathIn(place, own)
    const children = props.get('children')
    const view = viewOf(route)
    // In React Router 5, the children of a `<Route>` are its page.
    const page = view ?? (route instanceof Element ? children : undefined)
    const file = fileOf(evaluator, page)
    const wrappers = wrapperNames(page, !!(view && children)).filter(isGuardName)
    const guards = [...place.guards, ...guardsOf(evaluator, route), ...wrappers]
    const trail = [...place.trail, { site, path: own ?? '' }]
    const layouts = view && file ? [...place.layouts, file] : place.layouts
    const { framework, base } = place
    const inside = { framework, base, parent: path?.replace(/\/\*$/, ''), guards, trail, layouts }

    const before = sightings.length
    if (route instanceof Element) this.react.view(children, inside)
    else this.table(children ?? props.get('routes') ?? props.get('childRoutes'), inside, site)
    if (props.has('loadChildren')) walkLazyChildren(this, props.get('loadChildren'), inside, site)
    const hasChildren = sightings.length > before || props.has('loadChildren')
    if (place.framework === 'react-router') {
      const given = new Unknown('props')
      if (!(route instanceof Element)) given.props.set('route', route)
      for (const each of [view, children instanceof Fn && children]) {
        if (Array.isArray(each)) this.react.view(each, inside)
        else this.react.render(each, given, inside)
      }
    }

    const redirects =
      !!(props.get('redirect') || props.has('redirectTo')) || /^(?:Navigate|Redirect)$/.test(nameOf(view))
    const below = sightings.slice(before)
    // Vue Router matches a route that has a name, even when it shows nothing of its own.
    const isNamed = framework === 'vue-router' && props.has('name')
    const onlyGroups =
      (hasChildren && !view && !redirects && !isNamed) ||
      (below.some((each) => isText(each.path)) && path?.endsWith('*'))
    if (own === undefined || onlyGroups) return
    sightings.push({
      framework,
      base,
      layouts: place.layouts,
      path: path!,
      site,
      file,
      guards,
      trail,
      redirects,
      name: props.get('name'),
    })
  }
}
