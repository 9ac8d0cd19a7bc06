import { posix } from 'node:path'
import { Config } from './config.ts'
import type { Evaluator } from './evaluator.ts'
import { flatten, Obj, textsOf, type Value } from './values.ts'

const SETTINGS = {
  vite: 'resolve.alias',
  webpack: 'resolve.alias',
  vue: 'configureWebpack.resolve.alias',
  craco: 'webpack.alias',
  svelte: 'kit.alias',
  nuxt: 'alias',
}

/** The import aliases in a package's bundler config, in the form of tsconfig's `paths` and relative to the project. */
export function bundlerAliases(evaluator: Evaluator, dir: string): Record<string, string> {
  const textIn = (value: Value) => textsOf(evaluator, value)[0]
  const entries = Object.entries(SETTINGS)
    .flatMap(([name, setting]) => flatten(evaluator, new Config(evaluator, dir, `${name}.config`).get(setting)))
    .flatMap((each): [string | undefined, Value][] => {
      if (!(each instanceof Obj)) return []
      const { props } = each
      return props.has('find') ? [[textIn(props.get('find')), props.get('replacement')]] : [...props]
    })
  const aliases: Record<string, string> = {}
  for (const [given, value] of entries) {
    const [name, target] = [given?.replace(/\/\*?$/, ''), textIn(value)?.replace(/\/\*$/, '')]
    if (!name || !target) continue
    aliases[name] = posix.join(target.startsWith('/') ? '.' : dir, target)
    aliases[`${name}/*`] = `${aliases[name]}/*`
  }
  return aliases
}
