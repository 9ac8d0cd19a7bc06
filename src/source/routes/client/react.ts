import { isClass } from '../../ast.ts'
import { Element, Fn, Obj, objectOf, optionsOf, possible, Ref, Unknown, type Value } from '../../eval/values.ts'
import { isGuardName } from '../route.ts'
import { fileOf } from './page-file.ts'
import { descendant, isFromRouter, isMemoryHistory, viewOf, type Place, type Walker } from './place.ts'

const MAX_WRAPPERS = 6
/** How often a component that has never shown a route is rendered again. Pages share most of theirs. */
const MAX_BARREN_RENDERS = 3

/** Walks what React would render, for the routes in it. */
export class ReactWalker {
  sawRouter = false
  /** The components being rendered, each with the number of routes above it. */
  readonly #rendering: [Fn, number][] = []

  constructor(private readonly walker: Walker) {}

  get depth(): number {
    return this.#rendering.length
  }

  view(value: Value, place: Place): void {
    const { walker } = this
    for (const each of optionsOf(value)) {
      walker.evaluator.spend(1)
      if (Array.isArray(each)) for (const item of each) this.view(item, place)
      else if (each instanceof Element) this.#element(each, place)
      else if (each instanceof Ref) this.view(walker.leadsToRoutes(each.file) && walker.evaluator.force(each), place)
      else if (each instanceof Unknown && each.args && /^(?:use|render)Routes$/.test(each.name)) {
        walker.visited.add(each)
        walker.table(each.args[0], each.name === 'useRoutes' ? descendant(place) : place, each.site!)
      }
    }
  }

  #element(element: Element, place: Place): void {
    const { walker } = this
    const { props, site, name } = element
    walker.visited.add(element)
    const type = props.has('path') || /Routes?$/.test(name) ? walker.evaluator.force(element.type) : element.type
    // It may be wrapped, as in `withSentryRouting(Routes)`.
    const part = [...optionsOf(type), ...((type instanceof Unknown && type.args) || [])].find(isFromRouter)?.name
    this.sawRouter ||= name === 'ConnectedRouter'
    if (!part) return this.#component(element, type, place)
    if (/^(?:Index|Compat)?Route$/.test(part)) return walker.route(element, site, place)
    const from = part === 'Redirect' && (props.get('from') ?? props.get('path'))
    if (from) walker.route(objectOf(Object.entries({ path: from, redirect: true })), site, place)
    const inside = part === 'Routes' ? descendant(place) : place
    const walk = () =>
      props.has('routes') ? walker.table(props.get('routes'), inside, site) : this.view(props.get('children'), inside)
    if (/^(?:Memory|Native)Router$/.test(part) || isMemoryHistory(walker.evaluator, props.get('history')))
      return walker.inMemory(walk)
    this.sawRouter ||= /^(?:Browser|Hash|\w*History)?Router$/.test(part)
    walk()
  }

  #component(element: Element, type: Value, outer: Place): void {
    const { evaluator, sightings, visited } = this.walker
    const { props, site, name } = element
    const hasPath = props.has('path')
    const place = isGuardName(name) ? { ...outer, guards: [...outer.guards, name] } : outer
    const trail = hasPath ? [...place.trail, { site, path: '' }] : place.trail
    const before = sightings.length
    this.render(type, element, { ...place, trail })
    const found = sightings.slice(before)
    const showsPage = viewOf(element)
      ? name.includes('Route')
      : name.endsWith('Route') && (props.has('children') || !(type instanceof Fn))
    if (found.length === 0 && hasPath && showsPage) return this.walker.route(element, site, place)
    // A wrapper such as `<PrivateRoute>` declares the route, and the `<Route>` inside it only passes it on.
    for (const sighting of hasPath ? found.filter((each) => each.trail.length === trail.length + 1) : []) {
      sighting.site = site
      sighting.file = fileOf(evaluator, viewOf(element) ?? props.get('children')) ?? sighting.file
    }
    for (const [key, value] of props) {
      const unseen = [value].flat().filter((each) => found.length === 0 || !visited.has(each))
      if (key === 'children' && value instanceof Fn && !hasPath) this.render(value, new Unknown(), place)
      else if (/^(?:[cC]omponent|render)$/.test(key) && found.length === 0 && !(value instanceof Element))
        this.render(value, new Unknown('props'), place)
      else if (key === 'children' || value instanceof Element) this.view(unseen, place)
    }
  }

  /** Calls a component, unless nothing in its file or near it declares routes. */
  render(component: Value, props: Obj, place: Place, depth = 0): void {
    const { evaluator } = this.walker
    if (depth > MAX_WRAPPERS || (component instanceof Ref && !this.walker.leadsToRoutes(component.file))) return
    const inner = (value: Value) => this.render(value, props, place, depth + 1)
    for (const each of possible(evaluator, component)) {
      if (each instanceof Element) this.view(each, place)
      else if (each instanceof Fn) this.#call(each, props, place, inner)
      else if (each instanceof Unknown) {
        // A library's wrapper, such as `connect(…)(Page)`, adds props of its own.
        props.open = true
        each.args?.forEach(inner)
      } else if (each instanceof Obj) inner(each.props.get('default') ?? viewOf(each) ?? each.props.get('loader'))
    }
  }

  #call(component: Fn, props: Obj, place: Place, render: (component: Value) => void): void {
    const { evaluator } = this.walker
    const { node } = component.site
    const isSame = (fn: Fn) => fn === component || (fn.site.node === node && !fn.wraps)
    if (this.#rendering.some(([fn, depth]) => isSame(fn) && depth === this.walker.depth)) return
    const { sightings, barren } = this.walker
    const [before, misses] = [sightings.length, barren.get(component) ?? 0]
    if (misses >= MAX_BARREN_RENDERS) return
    this.#rendering.push([component, this.walker.depth])
    const instance = isClass(node) && evaluator.construct(component, [props])
    const result = instance ? evaluator.call(evaluator.get(instance, 'render'), []) : evaluator.call(component, [props])
    for (const option of optionsOf(result)) {
      // A lazy import gives a module or a component, where a component gives elements.
      if (option instanceof Ref || option?.constructor === Obj) render(option)
      else this.view(option, place)
    }
    this.#rendering.pop()
    barren.set(component, sightings.length > before ? -Infinity : misses + 1)
  }
}
