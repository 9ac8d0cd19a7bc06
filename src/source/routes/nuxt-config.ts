import { posix } from 'node:path'
import { Config } from '../eval/config.ts'
import type { Evaluator } from '../eval/evaluator.ts'
import { flatten, Fn, isText, Obj, objectOf, possible, textsOf, Unknown, type Value } from '../eval/values.ts'
import { packageFolders } from '../tree/packages.ts'
import { fileOf } from './client/page-file.ts'
import { guardsOf } from './client/guards.ts'
import { joinPaths, MAX_NESTING, type Found } from './route.ts'

/** The pages once `extendRoutes`, the `pages:extend` hook and `router.options` have changed them. */
export function extendPages(evaluator: Evaluator, app: string, pages: Found[]): Found[] {
  const config = new Config(evaluator, app, 'nuxt.config')
  const options = new Config(evaluator, app, 'app/router.options')
  const originals = new Map<Value, Found>(pages.map((page) => [objectOf([['path', page.pattern]]), page]))

  function routesIn(list: Value, parent: string, above: Pick<Found, 'guards' | 'layouts'>, depth = 0): Found[] {
    return flatten(evaluator, depth < MAX_NESTING ? list : []).flatMap((route) => {
      if (!(route instanceof Obj)) return []
      const { props, site } = route
      const view = props.get('component') ?? props.get('file')
      const named = textsOf(evaluator, view instanceof Fn ? [] : view)[0]
      const page = named ? evaluator.imports.resolve(posix.join(app, 'nuxt.config'), named) : fileOf(evaluator, view)
      const file = page ?? site?.file ?? config.file!
      const guards = [...above.guards!, ...guardsOf(evaluator, route)]
      return textsOf(evaluator, [props.get('path'), props.get('alias')]).flatMap((path) => {
        const pattern = joinPaths(path.startsWith('/') ? '' : parent, path)
        const kind = props.has('redirect') ? 'redirect' : 'page'
        const own: Found = { ...above, file, guards, kind, app, framework: 'nuxt', ...originals.get(route), pattern }
        const inside = { guards, layouts: [...above.layouts!, file] }
        return [...routesIn(props.get('children'), pattern, inside, depth + 1), own]
      })
    })
  }

  const extend = () => {
    const list = [...originals.keys()]
    const resolve = Object.assign(new Unknown('resolve'), { library: 'path' })
    const isGiven = (value: Value) => possible(evaluator, value).some((each) => each instanceof Fn)
    const hooks = [config.get('router.extendRoutes'), config.get('hooks.pages:extend'), options.get('routes')]
    // A hook changes the list, or returns another.
    const extended = hooks.filter(isGiven).reduce<Value>((routes, hook) => {
      const result = evaluator.call(hook, [routes, resolve])
      return possible(evaluator, result).some(Array.isArray) && hook !== hooks[1] ? result : routes
    }, list)
    return routesIn(extended, '/', { guards: [], layouts: [] })
  }
  return (config.file && evaluator.attempt(config.file, extend)) || pages
}

/** Where Nuxt 2's `serverMiddleware` mounts a server, by the server's file. */
export function middlewareMounts(evaluator: Evaluator): Map<string, string> {
  const mounts = new Map<string, string>()
  for (const dir of packageFolders(evaluator.tree)) {
    const config = new Config(evaluator, dir, 'nuxt.config')
    const mount = (path: Value, handler: Value) => {
      const file = isText(handler) && evaluator.imports.resolve(config.file!, handler)
      const prefix = file && (path ?? evaluator.get(evaluator.importFrom(file, `/${file}`, 'default'), 'path'))
      if (file && isText(prefix)) mounts.set(file, prefix)
    }
    for (const each of flatten(evaluator, config.get('serverMiddleware'))) {
      if (!(each instanceof Obj)) mount(undefined, each)
      else if (each.props.has('handler')) mount(each.props.get('path'), each.props.get('handler'))
      else for (const [path, handler] of each.props) mount(path, handler)
    }
  }
  return mounts
}
