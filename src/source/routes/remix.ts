import { posix } from 'node:path'
import type { Evaluator } from '../eval/evaluator.ts'
import { flatten, Fn, isText, knownFunction, Obj, Ref, textsOf, Unknown, type Value } from '../eval/values.ts'
import { dependency, scriptNamed } from '../tree/packages.ts'
import { Config } from '../eval/config.ts'
import { factOf, guardFiles } from './file-facts.ts'
import { fileRoutes, type RouteModule } from './remix-files.ts'
import { joinPaths, MAX_NESTING, type Found } from './route.ts'

const patternBelow = (parent: string, path: Value) =>
  isText(path) ? joinPaths(path.startsWith('/') && path.startsWith(parent) ? '' : parent, path) : parent

function leaveOut({ tree }: Evaluator, dir: string): [] {
  tree.skipped.set(
    scriptNamed(tree, dir, 'routes') ?? dir,
    'read only in part: only run time can tell some of its routes',
  )
  return []
}

/** The routes of a call that reads them from a folder. Undefined for any other value. */
function byConvention(evaluator: Evaluator, call: Value, dir: string): RouteModule[] | undefined {
  if (!(call instanceof Unknown) || !call.args) return
  const { name, library, args } = call
  const isHybrid = library === 'remix-flat-routes'
  if (!isHybrid && !/^(?:flatRoutes|autoRoutes|createRoutesFromFolders)$/.test(name)) return
  const option = (...keys: string[]) =>
    textsOf(
      evaluator,
      keys.map((key) => evaluator.get(args.at(-1), key)),
    )
  const folders = isHybrid ? textsOf(evaluator, args[0]) : option('rootDirectory', 'routesDir', 'routesDirectory')
  const convention = isHybrid ? 'hybrid' : name === 'flatRoutes' ? 'flat' : 'nested'
  return (folders.length > 0 ? folders : ['routes']).flatMap((folder) =>
    fileRoutes(evaluator.tree, posix.join(dir, folder), convention, option('ignoredRouteFiles', 'ignoredFilePatterns')),
  )
}

/** The routes of Remix's `routes(defineRoutes)` option. */
function defined(evaluator: Evaluator, option: Value, dir: string): RouteModule[] {
  const modules: RouteModule[] = []
  const parent = { pattern: '/', layouts: [] as string[] }
  const route = knownFunction((args) => {
    const [path, module] = args.map((arg) => evaluator.force(arg))
    if ((path && !isText(path)) || !isText(module)) return leaveOut(evaluator, dir)
    const above = { ...parent }
    const pattern = patternBelow(above.pattern, path)
    const file = posix.join(dir, module)
    Object.assign(parent, { pattern, layouts: [...above.layouts, file] })
    for (const children of args.slice(2)) if (children instanceof Fn) evaluator.call(children, [])
    Object.assign(parent, above)
    if (isText(path) || evaluator.get(args[2], 'index')) modules.push({ pattern, file, layouts: above.layouts })
  })
  const before = evaluator.log.length
  evaluator.call(option, [knownFunction(([define]) => void evaluator.call(define, [route]))])
  return [...modules, ...evaluator.log.slice(before).flatMap((call) => byConvention(evaluator, call, dir) ?? [])]
}

/** The entries of a `routes.ts`, made by its helpers or written as objects. */
function configured(evaluator: Evaluator, value: Value, dir: string, parent: string, layouts: string[]): RouteModule[] {
  if (layouts.length > MAX_NESTING) return []
  return flatten(evaluator, value).flatMap((entry) => {
    if (!(entry instanceof Obj)) return []
    const [name, args] = entry instanceof Unknown ? [entry.name, entry.args ?? []] : ['', []]
    const isAdapter = /^(?:remixRoutesOptionAdapter|remixConfigRoutes)$/.test(name)
    const listed = isAdapter ? defined(evaluator, args[0], dir) : byConvention(evaluator, entry, dir)
    if (listed)
      return listed.map((each) => ({
        ...each,
        pattern: joinPaths(parent, each.pattern),
        layouts: [...layouts, ...each.layouts],
      }))
    if (entry instanceof Unknown && !/^(?:route|index|layout|prefix)$/.test(name)) {
      // Such as `hydrogenRoutes([…])`, which passes on the routes that it is given.
      if (Array.isArray(evaluator.force(args[0]))) return configured(evaluator, args[0], dir, parent, layouts)
      return leaveOut(evaluator, dir)
    }
    const { props } = entry
    const [path, module, children] = (
      {
        route: [args[0], args[1], args.slice(2).at(-1)],
        index: ['', args[0]],
        layout: [undefined, args[0], args.at(-1)],
        prefix: [args[0], undefined, args[1]],
      }[name] ?? [props.get('index') ? '' : props.get('path'), props.get('file'), props.get('children')]
    ).map((each) => evaluator.force(each))
    if (path && !isText(path)) return leaveOut(evaluator, dir)
    const pattern = patternBelow(parent, path)
    const relativeTo = entry instanceof Unknown ? textsOf(evaluator, entry.from?.from?.args?.[0])[0] : undefined
    const file = isText(module) ? posix.join(relativeTo ? `.${relativeTo}` : dir, module) : undefined
    const inside = configured(evaluator, children, dir, pattern, file ? [...layouts, file] : layouts)
    return file && isText(path) ? [...inside, { pattern, file, layouts }] : inside
  })
}

/** React Router 7 as a framework, and Remix before it. */
export function remixRoutes(evaluator: Evaluator, app: string): Found[] {
  const { tree } = evaluator
  const [own, classic, vite] = ['react-router', 'remix', 'vite'].map(
    (name) => new Config(evaluator, app, `${name}.config`),
  )
  const option = (key: string) => own!.get(key) ?? classic!.get(key) ?? vite!.pluginOption(/^@remix-run\/dev$/, key)
  const dir = posix.join(app, textsOf(evaluator, option('appDirectory'))[0] ?? 'app')
  const table = scriptNamed(tree, dir, 'routes')
  const isRemix1 =
    /^\D*1\./.test(dependency(tree, app, '@remix-run/react') ?? '') && !classic!.get('future.v2_routeConvention')
  const isHybrid = !option('routes') && dependency(tree, app, 'remix-flat-routes')
  const convention = isHybrid ? 'hybrid' : isRemix1 ? 'nested' : 'flat'
  const fromOptions = () => [
    ...defined(evaluator, option('routes'), dir),
    ...fileRoutes(tree, `${dir}/routes`, convention, textsOf(evaluator, option('ignoredRouteFiles'))),
  ]
  const read = () => (table ? configured(evaluator, new Ref(table, 'default'), dir, '/', []) : fromOptions())
  const modules = evaluator.attempt(table ?? classic!.file ?? vite!.file ?? dir, read) ?? []
  const base = own!.base('basename')
  return modules.map(({ pattern, file, layouts }) => {
    const isResource = /\.[jt]s$/.test(file) && !factOf(tree, 'exports', file)?.includes('default')
    const guards = guardFiles(tree, [...layouts, file])
    return {
      pattern: joinPaths(base, pattern),
      file,
      layouts,
      guards,
      kind: isResource ? 'api' : 'page',
      app,
      framework: 'react-router',
    }
  })
}
