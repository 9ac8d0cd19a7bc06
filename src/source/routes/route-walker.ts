import type { Evaluator } from '../eval/evaluator.ts'
import { isClass } from '../eval/classes.ts'
import { Element, flatten, Fn, HOLE, isText, nameOf, Obj, objectOf, optionsOf, PARENT_PATH } from '../eval/values.ts'
import { possible, Ref, textOf, truthOf, Unknown, type Site, type Value } from '../eval/values.ts'
import { fileOf, wrapperNames } from './page-file.ts'
import { isGuardName, joinPaths, type Framework } from './route.ts'

export interface Place {
  framework: Framework
  /** The path of the route above. Absent at the top. */
  parent?: string
  /** What a path that starts with a slash is joined to: in a descendant `<Routes>`, the route above. */
  base: string
  guards: string[]
  layouts: string[]
  /** The declarations that led here. */
  trail: { site: Site; path: string }[]
}

export interface Sighting extends Place {
  /** Has a hole when a part of it is not known. */
  path: string
  site: Site
  file?: string
  redirects: boolean
}

const MAX_NESTING = 24
const VIEWS = ['element', 'Component', 'component', 'components', 'render', 'loadComponent', 'lazy', 'getComponent']

export const isFromRouter = (value: Value): value is Unknown =>
  value instanceof Unknown && /^(?:react-router|@remix-run\/react|@ionic\/react)/.test(value.library ?? '')

/** Walks route objects and `<Route>` elements, and the components that hold more of them. */
export class RouteWalker {
  readonly sightings: Sighting[] = []
  readonly #rendering = new Set<Site['node']>()

  constructor(
    private readonly evaluator: Evaluator,
    private readonly leadsToRoutes: (file: string) => boolean,
    /** The elements, route objects and calls that any walker has been through. */
    private readonly visited: Set<unknown>,
  ) {}

  /** A list of route objects. */
  table(value: Value, place: Place, from: Site): void {
    for (const route of flatten(this.evaluator, value)) {
      if (route instanceof Element) this.view(route, place)
      else if (route instanceof Unknown) this.#call(route, place, from)
      else if (route instanceof Obj && !(route instanceof Fn)) this.#route(route, route.site ?? from, place)
    }
  }

  #call(call: Unknown, place: Place, from: Site): void {
    if (call.name.startsWith('createRoutesFrom')) this.view(call.args?.[0], place)
    // Such as `cloneDeep(routes)` or `setupLayouts(routes)`.
    else if (call.library && call.args?.some((arg) => Array.isArray(this.evaluator.force(arg))))
      this.table(call.args[0], place, from)
    else this.sightings.push({ ...place, path: HOLE, site: from, redirects: false })
  }

  /** An Angular module, or what `loadChildren` gave. */
  module(value: Value, place: Place, from: Site, seen = new Set<Value>()): void {
    for (const each of flatten(this.evaluator, value)) {
      if (seen.has(each) || !(each instanceof Obj)) continue
      seen.add(each)
      const inside = (inner: Value) => this.module(inner, place, from, seen)
      if (each instanceof Fn) for (const decorator of each.decorators) inside(decorator)
      else if (!(each instanceof Unknown)) {
        if (each.props.has('path')) this.table(each, place, from)
        else inside(each.props.get('default') ?? each.props.get('ngModule'))
      } else if (each.name === 'NgModule') {
        const imports = this.evaluator.get(each.args?.[0], 'imports')
        inside(
          Array.isArray(imports)
            ? imports.filter((one) => !(one instanceof Ref) || this.leadsToRoutes(one.file))
            : imports,
        )
      } else if (each.name === 'importProvidersFrom') inside(each.args)
      else if (/^for(?:Root|Child)$/.test(each.name) && each.from?.from?.name === 'RouterModule') {
        this.visited.add(each)
        this.table(each.args?.[0], place, each.site!)
      }
    }
  }

  /** What React renders. */
  view(value: Value, place: Place): void {
    const { evaluator } = this
    for (const each of optionsOf(value)) {
      evaluator.spend(1)
      if (Array.isArray(each)) for (const item of each) this.view(item, place)
      else if (each instanceof Element) this.#element(each, place)
      else if (each instanceof Ref) this.view(this.leadsToRoutes(each.file) && evaluator.force(each), place)
      else if (each instanceof Unknown && each.args && /^(?:use|render)Routes$/.test(each.name)) {
        this.visited.add(each)
        this.table(each.args[0], each.name === 'useRoutes' ? descendant(place) : place, each.site!)
      }
    }
  }

  #element(element: Element, place: Place): void {
    this.visited.add(element)
    const { props, site, name } = element
    const hasPath = props.has('path')
    const type = hasPath ? this.evaluator.force(element.type) : element.type
    const isRoute = (value: Value) => isFromRouter(value) && /^(?:Index)?Route$/.test(value.name)
    // Such as `withSentryRouting(Route)`.
    if (isRoute(type) || (type instanceof Unknown && type.args?.some(isRoute))) return this.#route(element, site, place)
    if (isFromRouter(type)) {
      if (type.name === 'Redirect' && props.has('from')) {
        this.#route(
          objectOf([
            ['path', props.get('from')],
            ['redirect', true],
          ]),
          site,
          place,
        )
      }
      const inside = type.name === 'Routes' ? descendant(place) : place
      return props.has('routes')
        ? this.table(props.get('routes'), inside, site)
        : this.view(props.get('children'), inside)
    }
    const before = this.sightings.length
    const guards = isGuardName(name) ? [...place.guards, name] : place.guards
    const trail = hasPath ? [...place.trail, { site, path: '' }] : place.trail
    this.#render(type, element, { ...place, guards, trail }, hasPath)
    if (this.sightings.length > before) {
      // A wrapper such as `<PrivateRoute>` declares the route, and the `<Route>` inside it only passes it on.
      for (const sighting of this.sightings.slice(before)) {
        if (!hasPath || sighting.trail.length !== trail.length + 1) continue
        sighting.site = site
        sighting.file = fileOf(this.evaluator, viewOf(element) ?? props.get('children')) ?? sighting.file
      }
    } else if (hasPath && name.endsWith('Route')) return this.#route(element, site, { ...place, guards })
    const children = props.get('children')
    const unseen = [children].flat().filter((child) => !this.visited.has(child))
    this.view(this.sightings.length > before ? unseen : children, { ...place, guards })
  }

  /** Calls a component, unless nothing in its file or near it declares routes. */
  #render(component: Value, props: Obj, place: Place, always = false, depth = 0): void {
    const { evaluator } = this
    if (depth > 6 || (component instanceof Ref && !always && !this.leadsToRoutes(component.file))) return
    for (const each of possible(evaluator, component)) {
      const inner = (value: Value) => this.#render(value, props, place, always, depth + 1)
      if (each instanceof Unknown) each.args?.forEach(inner)
      else if (each instanceof Element) this.view(each, place)
      else if (each instanceof Fn && !this.#rendering.has(each.site.node)) {
        const isShared = !!each.wraps
        if (!isShared) this.#rendering.add(each.site.node)
        const made = isClass(each.site.node) && evaluator.construct(each, [props])
        const result = made ? evaluator.call(evaluator.get(made, 'render'), []) : evaluator.call(each, [props])
        for (const option of optionsOf(result)) {
          // A lazy import gives a module or a component, where a component gives elements.
          if (option instanceof Ref || option?.constructor === Obj) inner(option)
          else this.view(option, place)
        }
        this.#rendering.delete(each.site.node)
      } else if (each?.constructor === Obj)
        inner(['default', ...VIEWS].map((key) => (each as Obj).props.get(key)).find(Boolean))
    }
  }

  #route(route: Obj, site: Site, place: Place): void {
    if (place.trail.length > MAX_NESTING) return
    this.visited.add(route).add(route.site?.node)
    const { evaluator } = this
    const { props } = route
    if (isText(props.get('outlet')) && props.get('outlet') !== 'primary') return
    const isIndex = nameOf(route) === 'IndexRoute' || truthOf(props.get('index')) === true
    const declared = flatten(evaluator, [props.has('matcher') ? HOLE : props.get('path'), props.get('alias')])
    const paths = declared.filter((path) => typeof path === 'string' || path instanceof Unknown).map(textOf)
    if (paths.length === 0 && route.open && !isIndex) paths.push(HOLE)
    for (const path of paths.length > 0 ? paths : [isIndex ? '' : undefined]) {
      if (!/^\w+:\/\//.test(path ?? '')) this.#routeAt(route, site, place, path)
    }
  }

  #routeAt(route: Obj, site: Site, place: Place, own: string | undefined): void {
    const { evaluator } = this
    const { props } = route
    const path = own === undefined ? place.parent : pathIn(place, own)
    const view = viewOf(route)
    const children = props.get('children')
    const subroutes =
      route instanceof Element ? undefined : (children ?? props.get('routes') ?? props.get('childRoutes'))
    const isLayout = !!(view && children)
    const file = fileOf(evaluator, view ?? (route instanceof Element ? children : undefined))
    const wrappers = wrapperNames(evaluator, view ?? (route instanceof Element ? children : undefined), isLayout)
    const guards = [...place.guards, ...guardsOf(evaluator, route), ...wrappers.filter(isGuardName)]
    const trail = [...place.trail, { site, path: own ?? '' }]
    const inside = { ...place, parent: path?.replace(/\/\*$/, ''), guards, trail }
    const framed = { ...inside, layouts: view && file ? [...place.layouts, file] : place.layouts }

    const before = this.sightings.length
    if (route instanceof Element) this.view(children, framed)
    else this.table(subroutes, framed, site)
    if (props.has('loadChildren')) this.module(lazyModule(evaluator, props.get('loadChildren'), site), framed, site)
    const hasChildren = this.sightings.length > before || props.has('loadChildren')
    if (place.framework === 'react-router') {
      const given = Object.assign(new Obj(), { open: true })
      given.props.set('match', new Unknown('match')).set('route', route)
      for (const each of [view, children instanceof Fn && children]) {
        if (each instanceof Element || Array.isArray(each)) this.view(each, framed)
        else this.#render(each, given, framed)
      }
    }
    const redirects =
      ['redirect', 'redirectTo'].some((key) => props.get(key) !== undefined) ||
      /^(?:Navigate|Redirect)$/.test(nameOf(view))
    const onlyGroups = (hasChildren && !view && !redirects) || (this.sightings.length > before && path?.endsWith('*'))
    if (own !== undefined && !onlyGroups)
      this.sightings.push({ ...place, path: path!, site, file, guards, trail, redirects })
  }
}

const descendant = (place: Place): Place => ({ ...place, base: place.parent ?? '' })

const viewOf = ({ props }: Obj) => VIEWS.map((key) => props.get(key)).find(Boolean)

function pathIn({ parent, base, framework }: Place, own: string): string {
  if (own.startsWith(PARENT_PATH)) return joinPaths((parent ?? HOLE) + own.slice(1))
  return joinPaths(own.startsWith('/') && framework !== 'angular' ? base : (parent ?? ''), own)
}

function lazyModule(evaluator: Evaluator, loader: Value, { file }: Site): Value {
  if (!isText(loader)) return evaluator.call(loader, [])
  // Before Angular 8: './path/to/module#Name'.
  const [specifier = '', name = 'default'] = loader.split('#')
  return evaluator.importFrom(file, specifier, name)
}

function guardsOf(evaluator: Evaluator, { props }: Obj): string[] {
  const named = (key: string) => [props.get(key) ?? []].flat().map((guard) => nameOf(guard) || key)
  const flags = [
    props,
    ...possible(evaluator, props.get('meta')).map((meta) => (meta instanceof Obj ? meta.props : [])),
  ]
  return [
    ...['canActivate', 'canActivateChild', 'canMatch', 'canLoad', 'beforeEnter'].flatMap(named),
    ...['loader', 'middleware', 'guard', 'onEnter'].flatMap(named).filter((name) => isGuardName(name)),
    ...flags.flatMap((each) => [...each].filter(([key, value]) => value && isGuardFlag(key)).map(([key]) => key)),
  ]
}

const isGuardFlag = (key: string) => isGuardName(key) && !/^(?:no|ignore|skip|guard$)|public/i.test(key)
