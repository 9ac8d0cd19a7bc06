import { posix } from 'node:path'
import type { Evaluator } from '../eval/evaluator.ts'
import { flatten, isText, Obj, Ref, textsOf, Unknown, type Value } from '../eval/values.ts'
import { dependency, scriptNamed } from '../tree/packages.ts'
import type { SourceTree } from '../tree/source-tree.ts'
import { Config } from '../eval/config.ts'
import { exportsOf, guardFiles } from './file-names.ts'
import { joinPaths, type Found } from './route.ts'

interface RouteModule {
  pattern: string
  file: string
  layouts: string[]
}

/** The URL of a route's name, such as `_auth.users.$id_.edit`. Undefined for a layout that adds nothing to the URL. */
function patternOfName(name: string): string | undefined {
  const segments = name.match(/(?:\[[^\]]*\]|[^./])+/g) ?? []
  const last = segments.at(-1) ?? ''
  if (last.startsWith('_') && last !== '_index' && (last !== '_layout' || (segments.at(-2) ?? '_').startsWith('_')))
    return
  const shown = segments.filter((segment) => !segment.startsWith('_'))
  return joinPaths(
    ...shown.map((segment) =>
      segment
        .replace(/_$/, '')
        .replace(/^\((.+)\)$/, '$1?')
        .replace(/^\$$/, '*')
        .replace(/\[([^\]]*)\]|\$/g, (_, escaped) => escaped ?? ':'),
    ),
  )
}

/** `flat` is the built-in convention. In `nested` every folder is a segment, and in `hybrid` those named `x+` are. */
function fileRoutes(tree: SourceTree, folder: string, convention: 'flat' | 'hybrid' | 'nested'): RouteModule[] {
  return tree
    .under(folder)
    .flatMap((path) => {
      let name = /^(.+)\.(?:[jt]sx?|mdx?)$/.exec(path)?.[1]
      if (!name || /\.(?:server|client|test|spec|stories|d)$/.test(name)) return []
      if (convention === 'nested') {
        if (/(?:^|\/)\+/.test(name)) return []
        name = name.replace(/(^|\/)index$/, '$1_index')
      } else {
        if (convention === 'hybrid') name = name.replaceAll('+/', '.').replace(/(^|\.)index$/, '$1_index')
        name = name.replace(/\/(?:route|index|_layout)$/, '').replace(/\/_index$/, '._index')
        if (name.includes('/') || /(?:^|\.)__/.test(name)) return []
      }
      const pattern = patternOfName(name)
      return pattern ? { pattern, file: `${folder}/${path}`, layouts: [] } : []
    })
    .sort((a, b) => Number(b.file.includes('index.')) - Number(a.file.includes('index.')))
}

function leaveOut({ tree }: Evaluator, dir: string): [] {
  tree.skipped.set(scriptNamed(tree, dir, 'routes')!, 'read only in part: only run time can tell some of its routes')
  return []
}

/** The entries of a `routes.ts`, made by its helpers or written as objects. */
function configured(evaluator: Evaluator, value: Value, dir: string, parent: string, layouts: string[]): RouteModule[] {
  if (layouts.length > 24) return []
  return flatten(evaluator, value).flatMap((entry) => {
    if (!(entry instanceof Obj)) return []
    const [name, args] = entry instanceof Unknown ? [entry.name, entry.args ?? []] : ['', []]
    if (/^(?:flatRoutes|autoRoutes|remixRoutesOptionAdapter|remixConfigRoutes)$/.test(name)) {
      const folder = posix.join(dir, textsOf(evaluator, evaluator.get(args[0], 'rootDirectory'))[0] ?? 'routes')
      const convention = name === 'flatRoutes' ? 'flat' : name === 'autoRoutes' ? 'nested' : 'hybrid'
      return fileRoutes(evaluator.tree, folder, convention).map((each) => ({
        ...each,
        pattern: joinPaths(parent, each.pattern),
        layouts,
      }))
    }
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
    const pattern = isText(path)
      ? joinPaths(path.startsWith('/') && path.startsWith(parent) ? '' : parent, path)
      : parent
    const relativeTo = entry instanceof Unknown ? textsOf(evaluator, entry.from?.from?.args?.[0])[0] : undefined
    const file = isText(module) ? posix.join(relativeTo ? `.${relativeTo}` : dir, module) : undefined
    const inside = configured(evaluator, children, dir, pattern, file ? [...layouts, file] : layouts)
    return file && isText(path) ? [...inside, { pattern, file, layouts }] : inside
  })
}

/** React Router 7 as a framework, and Remix before it. */
export function remixRoutes(evaluator: Evaluator, app: string): Found[] {
  const { tree } = evaluator
  const configs = ['react-router.config', 'remix.config'].map((name) => new Config(evaluator, app, name))
  const dir = posix.join(app, configs.flatMap((config) => config.texts('appDirectory'))[0] ?? 'app')
  const table = scriptNamed(tree, dir, 'routes')
  const isRemix1 =
    /^\D*1\./.test(dependency(tree, app, '@remix-run/react') ?? '') && !configs[1]!.get('future.v2_routeConvention')
  const convention = dependency(tree, app, 'remix-flat-routes') ? 'hybrid' : isRemix1 ? 'nested' : 'flat'
  const modules = table
    ? (evaluator.attempt(table, () => configured(evaluator, new Ref(table, 'default'), dir, '/', [])) ?? [])
    : fileRoutes(tree, `${dir}/routes`, convention)
  const base = configs[0]!.base('basename')
  return modules.map(({ pattern, file, layouts }) => {
    const isResource = /\.[jt]s$/.test(file) && !exportsOf(tree, file)?.includes('default')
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
