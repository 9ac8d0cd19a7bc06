import type { Evaluator } from '../../eval/evaluator.ts'
import { Either, Element, Fn, Obj, Ref, Unknown, type Value } from '../../eval/values.ts'
import { MARKS } from '../../tree/hints.ts'
import { isScript } from '../../tree/file-kinds.ts'

function firstOf(values: Value[], find: (value: Value) => string | undefined): string | undefined {
  for (const value of values) {
    const file = find(value)
    if (file) return file
  }
}

/** The file that defines a component or a handler, through barrels, lazy imports and wrappers. */
export function fileOf(evaluator: Evaluator, value: Value, depth = 0): string | undefined {
  if (depth > 12) return
  const inner = (each: Value) => fileOf(evaluator, each, depth + 1)
  if (value instanceof Ref) {
    if (!isScript(value.file) || !(evaluator.tree.hints(value.file).marks & MARKS.reexports)) return value.file
    const passedOn = (exported: string) => {
      const next = evaluator.follow(new Ref(value.file, exported))
      const isLazy =
        next instanceof Unknown && /lazy|loadable|dynamic|AsyncComponent/i.test(`${next.name} ${next.library}`)
      return next instanceof Ref || isLazy || (next instanceof Fn && next.wraps) ? inner(next) : undefined
    }
    return (
      (value.exported === '*' ? (passedOn('default') ?? passedOn('Component')) : passedOn(value.exported)) ?? value.file
    )
  }
  if (value instanceof Either) return firstOf(value.options.toReversed(), inner)
  if (Array.isArray(value)) return firstOf(value.toReversed(), inner)
  if (value instanceof Element) {
    const { props } = value
    const handed = [...props].filter(([key]) => /^(?:element|(?:load)?component|loader|render)$/i.test(key))
    return firstOf([props.get('children'), ...handed.map(([, each]) => each), value.type], inner)
  }
  if (value instanceof Unknown) return firstOf(value.args ?? [], inner)
  if (value instanceof Fn) {
    const wrapped = firstOf(value.wraps ?? [], inner)
    if (wrapped) return wrapped
    const source = evaluator.textAt(value.site)
    const isLoader =
      source.length < 1000 && (/\b(?:import|require)\(/.test(source) || (!value.name && /<[A-Z]/.test(source)))
    return (isLoader && inner(evaluator.call(value, [new Unknown('props')]))) || value.site.file
  }
  if (!(value instanceof Obj)) return
  return firstOf(
    ['default', 'Component', 'element', 'component', 'loader'].map((key) => value.props.get(key)),
    inner,
  )
}
