import { posix } from 'node:path'
import { Config } from '../eval/config.ts'
import type { Evaluator } from '../eval/evaluator.ts'
import { flatten, isText, textsOf } from '../eval/values.ts'
import { globMatcher } from './file-names.ts'
import { vuePages } from './nuxt.ts'
import { joinPaths, type Found } from './route.ts'

const PLUGINS = /^(?:vite-plugin-pages|(?:unplugin-)?vue-router\/vite)$/

/** The routes that a Vite plugin makes for Vue Router from folders of pages. */
export function generatedPages(evaluator: Evaluator, app: string): Found[] {
  const config = new Config(evaluator, app, 'vite.config')
  const option = (key: string) => config.pluginOption(PLUGINS, key)
  const isExcluded = globMatcher(textsOf(evaluator, option('exclude')).map((glob) => posix.join('**', glob)))
  return flatten(evaluator, option('routesFolder') ?? option('dirs') ?? 'src/pages').flatMap((entry) => {
    const text = (...keys: string[]) =>
      textsOf(
        evaluator,
        keys.map((key) => evaluator.get(entry, key)),
      )[0]
    const given = isText(entry) ? entry : text('src', 'dir')
    if (!given) return []
    const folder = posix.join(given.startsWith('/') ? '.' : app, given, '.')
    return vuePages(evaluator.tree, folder, app, 'vue-router')
      .filter(({ file }) => !isExcluded(file))
      .map((page) => ({ ...page, pattern: joinPaths(text('path', 'baseRoute') ?? '', page.pattern) }))
  })
}
