import { posix } from 'node:path'
import type { Evaluator } from '../eval/evaluator.ts'
import { dependency } from '../tree/packages.ts'
import { isTestFile } from '../tree/file-kinds.ts'
import type { SourceTree } from '../tree/source-tree.ts'
import { Config } from '../eval/config.ts'
import { factOf } from './file-facts.ts'
import { globMatcher, patternFrom, withoutIndex } from './file-names.ts'
import { extendPages } from './nuxt-config.ts'
import { isGuardName, joinPaths, type Found, type Framework } from './route.ts'

/** The routes of a folder of Vue pages. */
export function vuePages(
  tree: SourceTree,
  folder: string,
  app: string,
  framework: Framework,
  isNuxt2 = false,
): Found[] {
  const metaOf = (file: string) => factOf(tree, 'pageMeta', file)
  const extensions = framework === 'nuxt' ? /(?:\.client|\.server)?\.(?:vue|[jt]sx?|mjs)$/ : /\.(?:vue|md)$/
  return tree
    .under(folder)
    .filter((path) => extensions.test(path) && !/(?:^|\/)-|\.(?:d|spec|test|stories|cy)\.\w+$/.test(path))
    // A script beside the pages is a page only when it exports a component.
    .filter((path) => /\.(?:vue|md)$/.test(path) || tree.text(`${folder}/${path}`).includes('export default'))
    // `users/index.vue` is the page, and `users.vue` the frame around it.
    .sort((a, b) => b.split('/').length - a.split('/').length)
    .flatMap((path) => {
      const file = `${folder}/${path}`
      const names = path.replace(extensions, '').split(framework === 'nuxt' ? '/' : /\/|(?<![.[])\.(?!\.)/)
      const segments = names.map((name) => (isNuxt2 ? name.replace(/^_$/, '*').replace(/^_/, ':') : name))
      const meta = metaOf(file) ?? {}
      const parent = patternFrom(segments.slice(0, -1), '*')
      const own = meta.path ?? [
        patternFrom(
          segments.filter((name) => name !== 'index'),
          '*',
        ),
      ]
      const layouts = names
        .slice(1)
        .map((_, i) => `${posix.join(folder, ...names.slice(0, i + 1))}.vue`)
        .filter((each) => tree.has(each))
      const guards = [...layouts, file]
        .flatMap((each) => metaOf(each)?.middleware ?? [])
        .filter((name) => isGuardName(name) || /admin|guest/i.test(name))
      return [...own, ...(meta.alias ?? [])].map((pattern) => ({
        pattern: pattern.startsWith('/') ? pattern : joinPaths(parent, pattern),
        file,
        guards,
        layouts,
        app,
        framework,
      }))
    })
}

function serverRoutes(tree: SourceTree, folder: string, prefix: string, app: string): Found[] {
  return tree.under(folder).flatMap((path) => {
    const [, name, method] =
      /^(.+?)(?:\.(get|post|put|patch|delete|head|options))?(?:\.(?:dev|prod))?\.m?[jt]s$/.exec(path) ?? []
    if (!name || isTestFile(posix.basename(path)) || name.endsWith('.d')) return []
    const pattern = joinPaths(prefix, patternFrom(withoutIndex(name.split('/')), '+'))
    return {
      pattern,
      file: `${folder}/${path}`,
      kind: 'api',
      methods: [method?.toUpperCase() ?? 'ALL'],
      app,
      framework: 'nuxt',
    }
  })
}

/** The folders that an app takes more pages from. */
export function nuxtLayers(evaluator: Evaluator, app: string): string[] {
  const own = evaluator.tree.under(posix.join(app, 'layers')).map((path) => `./layers/${path.split('/')[0]}`)
  const named = new Config(evaluator, app, 'nuxt.config').texts('extends').filter((path) => path.startsWith('.'))
  return [...new Set([...own, ...named].map((path) => posix.join(app, path).replace(/\/$/, '')))]
}

/** Whether the app's `.nuxtignore` names a file. Its lines are those of a `.gitignore`. */
function ignoredBy(tree: SourceTree, app: string): (file: string) => boolean {
  const lines = tree.text(posix.join(app, '.nuxtignore')).match(/^[^#\s]\S*/gm) ?? []
  const rules = lines.map((line) => {
    const glob = `**/${line.replace(/^!?\/?|\/$/g, '')}`
    return { keeps: line.startsWith('!'), matches: globMatcher([glob, `${glob}/**`]) }
  })
  return (file) => rules.findLast(({ matches }) => matches(file))?.keeps === false
}

export function nuxtRoutes(evaluator: Evaluator, app: string): Found[] {
  const { tree } = evaluator
  const version = dependency(tree, app, 'nuxt') ?? (dependency(tree, app, 'nuxt-edge') ? '2' : '')
  // A range such as `latest` does not tell, but the names of the pages do.
  const isNuxt2 = /\d/.test(version)
    ? /^\D*[12]\b/.test(version)
    : tree.under(posix.join(app, 'pages')).some((path) => /(?:^|\/)_/.test(path))
  const isIgnored = ignoredBy(tree, app)
  const base = new Config(evaluator, app, 'nuxt.config').base(isNuxt2 ? 'router.base' : 'app.baseURL')
  const routes = [app, ...nuxtLayers(evaluator, app)].flatMap((dir) => {
    const config = new Config(evaluator, dir, 'nuxt.config')
    const sources = [...config.texts('srcDir'), 'app', '.'].map((name) =>
      name.startsWith('/') ? posix.join('.', name) : posix.join(dir, name),
    )
    const first = (name: string) =>
      sources.map((source) => posix.join(source, name)).find((folder) => tree.under(folder).length > 0)
    const pages = first(config.texts('dir.pages')[0] ?? 'pages')
    const server = isNuxt2 ? undefined : first('server')
    const shell = sources.map((source) => posix.join(source, 'app.vue')).find((file) => tree.has(file))
    return [
      ...(pages ? vuePages(tree, pages, app, 'nuxt', isNuxt2) : []),
      ...(server
        ? [...serverRoutes(tree, `${server}/api`, 'api', app), ...serverRoutes(tree, `${server}/routes`, '', app)]
        : []),
      ...(!pages && shell ? [{ pattern: '/', file: shell, app, framework: 'nuxt' as const }] : []),
    ]
  })
  const pages = routes.filter(({ kind, file }) => kind !== 'api' && !isIgnored(file))
  return [...extendPages(evaluator, app, pages), ...routes.filter(({ kind }) => kind === 'api')].map((route) => ({
    ...route,
    pattern: joinPaths(base, route.pattern),
  }))
}
