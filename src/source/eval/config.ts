import type { Evaluator } from './evaluator.ts'
import { either, flatten, Fn, Obj, possible, Ref, textsOf, Unknown, type Value } from './values.ts'
import { scriptNamed } from '../tree/packages.ts'

/** The objects behind a config, through wrappers such as `defineConfig(…)` and functions that return it. */
function objectsIn(evaluator: Evaluator, value: Value, depth = 0): Obj[] {
  const inner = (each: Value) => objectsIn(evaluator, each, depth + 1)
  return possible(evaluator, depth < 12 ? value : undefined).flatMap((each) => {
    if (each instanceof Unknown) return (each.args ?? []).flatMap(inner)
    if (each instanceof Fn) return inner(evaluator.call(each, [new Unknown(), new Unknown()]))
    return each instanceof Obj ? [each] : []
  })
}

/** A framework's config file, read without running it. */
export class Config {
  readonly file: string | undefined

  constructor(
    private readonly evaluator: Evaluator,
    dir: string,
    name: string,
  ) {
    this.file = scriptNamed(evaluator.tree, dir, name)
  }

  /** The setting at a dotted path. */
  get(path: string): Value {
    const { evaluator, file } = this
    if (!file) return
    const member = (value: Value, key: string) =>
      either(objectsIn(evaluator, value).flatMap(({ props }) => (props.has(key) ? [props.get(key)] : [])))
    return evaluator.attempt(file, () => path.split('.').reduce<Value>(member, new Ref(file, 'default')))
  }

  texts(path: string): string[] {
    return textsOf(this.evaluator, this.get(path))
  }

  /** An option given to the plugin that comes from one of these libraries. */
  pluginOption(libraries: RegExp, key: string): Value {
    const { evaluator } = this
    const plugin = flatten(evaluator, this.get('plugins')).find(
      (each): each is Unknown => each instanceof Unknown && libraries.test(each.library ?? ''),
    )
    return evaluator.get(plugin?.args?.[0], key)
  }

  /** A base path that holds whatever the environment says. One that is sometimes empty is taken as empty. */
  base(path: string): string {
    const options = possible(this.evaluator, this.get(path))
    const texts = options.filter((option) => !(option instanceof Unknown))
    return texts.length === 1 ? (textsOf(this.evaluator, texts)[0] ?? '') : ''
  }
}
