import type { Evaluator } from '../eval/evaluator.ts'
import { Either, Element, Fn, flatten, Obj, Ref, Unknown, type Value } from '../eval/values.ts'
import { MARKS } from '../tree/hints.ts'
import { isScript } from '../tree/source-tree.ts'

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
    const mayPassOn = isScript(value.file) && evaluator.tree.hints(value.file).marks & MARKS.reexports
    const next = mayPassOn && evaluator.follow(value.exported === '*' ? new Ref(value.file, 'default') : value)
    const isLazy = next instanceof Unknown && /^(?:lazy|loadable|defineAsyncComponent)/i.test(next.name)
    return ((next instanceof Ref || isLazy || (next instanceof Fn && next.wraps)) && inner(next)) || value.file
  }
  if (value instanceof Either) return firstOf(value.options.toReversed(), inner)
  if (Array.isArray(value)) return firstOf(value.toReversed(), inner)
  if (value instanceof Element) {
    const { props } = value
    return firstOf([props.get('children'), props.get('component'), props.get('element'), value.type], inner)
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

/** The names of the elements that wrap a page, and with `self` the innermost too. */
export function wrapperNames(evaluator: Evaluator, value: Value, self: boolean, depth = 0): string[] {
  if (value instanceof Ref) return self ? [value.name] : []
  return flatten(evaluator, depth < 12 ? value : undefined).flatMap((element) => {
    if (element instanceof Unknown && element.args) return [element.name]
    if (!(element instanceof Element)) return []
    const wraps = ['children', 'component', 'element'].some((key) => element.props.has(key))
    const inner = element.props.get('children')
    return [...(wraps || self ? [element.name] : []), ...(inner ? wrapperNames(evaluator, inner, self, depth + 1) : [])]
  })
}
