import type { Evaluator } from '../../eval/evaluator.ts'
import { Element, nameOf, optionsOf, textsOf, Unknown, type Obj, type Site, type Value } from '../../eval/values.ts'
import type { Framework } from '../route.ts'
import { walkModule } from './angular.ts'
import { isFromRouter, isMemoryHistory, type Place } from './place.ts'
import type { RouteWalker } from './route-walker.ts'

/** A point from which routes can be walked. */
export interface Start {
  site: Site
  framework: Framework
  isRouter?: boolean
  /** The name of the route that these are added to. */
  under?: Value
  walk(walker: RouteWalker, top: Place): void
}

export const tableStart = (site: Site, framework: Framework, routes: Value): Start => ({
  site,
  framework,
  walk: (walker, top) => walker.table(routes, top, site),
})

const routerStart = (start: Start, isInMemory: boolean): Start =>
  isInMemory
    ? { ...start, walk: (walker, top) => walker.inMemory(() => start.walk(walker, top)) }
    : { ...start, isRouter: true }

/** Without a library, `createRouter` is one that the bundler imports by itself. */
export const isVueRouter = ({ library, name, args }: Unknown) =>
  library
    ? /^(?:vue-router|vite-ssg|@ionic\/vue-router)/.test(library)
    : /^(?:createRouter|VueRouter)$/.test(name) && !!args

/** How to walk a value that starts a router, or may. `has` tells which routers the project uses. */
export function startOf(evaluator: Evaluator, value: Obj, has: { react: boolean; vue: boolean }): Start | undefined {
  const site = value.site!
  const view: Start = { site, framework: 'react-router', walk: (walker, top) => walker.react.view(value, top) }
  if (value instanceof Element) return has.react ? view : undefined
  if (!(value instanceof Unknown) || !value.args) return
  const { name, args, library } = value
  if (isFromRouter(value) && /^(?:use|render)Routes$/.test(name)) return view
  const isDataRouter = (each: Value) => isFromRouter(each) && /^create(?:Browser|Hash|Memory)Router$/.test(each.name)
  const dataRouter = [value, ...(value.from?.args ?? [])].find(isDataRouter)
  if (dataRouter)
    return routerStart(tableStart(site, 'react-router', args[0]), nameOf(dataRouter) === 'createMemoryRouter')
  if (isVueRouter(value) && /^(?:createRouter|default|VueRouter|ViteSSG)$/.test(name)) {
    const option = (key: string) => evaluator.get(args.at(name === 'ViteSSG' ? 1 : 0), key)
    const isInMemory = option('mode') === 'abstract' || isMemoryHistory(evaluator, option('history'))
    return routerStart(tableStart(site, 'vue-router', option('routes')), isInMemory)
  }
  if (has.vue && /^addRoutes?$/.test(name)) {
    return {
      ...tableStart(site, 'vue-router', args.at(-1)),
      under: args.length > 1 ? evaluator.force(args[0]) : undefined,
    }
  }
  if (name === 'resetConfig' && evaluator.tree.hints(site.file).imports.includes('@angular/router'))
    return tableStart(site, 'angular', args[0])
  if (!library?.startsWith('@angular/')) return
  if (name === 'provideRouter') return tableStart(site, 'angular', args[0])
  const isRootModule =
    name === 'NgModule' &&
    (evaluator.get(args[0], 'bootstrap') || evaluator.tree.text(site.file).includes('ngDoBootstrap'))
  if (isRootModule || name === 'forRoot' || name === 'importProvidersFrom') {
    return { site, framework: 'angular', walk: (walker, top) => walkModule(walker, value, top, site) }
  }
}

/** What a router was told about the URL: whether routes stand after `#`, and a base path, which any router has. */
export function urlShape(evaluator: Evaluator, value: Obj): { base?: string; hash: boolean } {
  const type = value instanceof Element ? optionsOf(value.type).find(isFromRouter) : value
  const name = nameOf(type)
  const args = value instanceof Unknown && value.library ? (value.args ?? []) : []
  // One that is sometimes empty is taken as empty.
  const only = (given: Value) => (textsOf(evaluator, given).length === 1 ? textsOf(evaluator, given)[0] : '')
  const isVue2 = value instanceof Unknown && isVueRouter(value) && name === 'default'
  const hash =
    /^(?:HashRouter|create\w*Hash(?:Router|History)|withHashLocation)$/.test(name) ||
    (name === 'forRoot' && evaluator.get(args[1], 'useHash') === true) ||
    (isVue2 && (evaluator.get(args[0], 'mode') ?? 'hash') === 'hash')
  if (name === 'createWebHistory') return { base: only(args[0]), hash }
  if (isVue2 && !hash) return { base: only(evaluator.get(args[0], 'base')), hash }
  if (!isFromRouter(type) || !/^(?!.*(?:Memory|Static|with)).*Router$/.test(name)) return { hash }
  return { base: only(evaluator.get(value instanceof Element ? value : args[1], 'basename')), hash }
}
