import { posix } from 'node:path'
import type { Evaluator } from '../eval/evaluator.ts'
import { Config } from '../eval/config.ts'
import { guardFiles, methodsOf } from './file-facts.ts'
import { filesAbove, patternFrom } from './file-names.ts'
import { joinPaths, type Found } from './route.ts'

const loaders = (name: string) => ['server.ts', 'server.js', 'ts', 'js'].map((ending) => `${name}.${ending}`)

export function svelteKitRoutes(evaluator: Evaluator, app: string): Found[] {
  const { tree } = evaluator
  const config = new Config(evaluator, app, 'svelte.config')
  const folder = posix.join(app, config.texts('kit.files.routes')[0] ?? 'src/routes')
  const base = config.base('kit.paths.base')
  const found = tree.under(folder).flatMap((path) => {
    const segments = path.split('/')
    const name = segments.pop()!
    const isView = /^\+page(?:@[^.]*)?\.(?:svelte|svx|md)$/.test(name)
    const isApi = /^\+server\.[jt]s$/.test(name)
    if (!isView && !isApi && !loaders('+page').includes(name)) return []
    const file = `${folder}/${path}`
    const own = loaders('+page').map((each) => posix.join(folder, ...segments, each))
    const route: Found = {
      pattern: joinPaths(base, patternFrom(segments, '*')),
      file,
      kind: isApi ? 'api' : 'page',
      methods: isApi ? methodsOf(tree, file) : undefined,
      guards: guardFiles(tree, isApi ? [file] : [...filesAbove(tree, folder, segments, loaders('+layout')), ...own]),
      layouts: isApi ? [] : filesAbove(tree, folder, segments, ['+layout.svelte']),
      app,
      framework: 'sveltekit',
    }
    return { route, isView }
  })
  return found.sort((a, b) => Number(b.isView) - Number(a.isView)).map(({ route }) => route)
}
