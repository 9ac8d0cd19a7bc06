import type { Evaluator } from '../../eval/evaluator.ts'
import { Element, nameOf, Obj, optionsOf, possible, Ref, Unknown, type Value } from '../../eval/values.ts'
import { isGuardName } from '../route.ts'

/** The names of what wraps a page, and with `self` the innermost too. */
export function wrapperNames(value: Value, self: boolean, depth = 0): string[] {
  return (depth < 12 ? optionsOf(value).flat() : []).flatMap((each) => {
    if (each instanceof Ref) return self ? [each.name] : []
    if (each instanceof Unknown && each.args) return [each.name]
    if (!(each instanceof Element)) return []
    const wraps = ['children', 'component', 'element'].some((key) => each.props.has(key))
    return [...(wraps || self ? [each.name] : []), ...wrapperNames(each.props.get('children'), self, depth + 1)]
  })
}

const isGuardFlag = (key: string) => isGuardName(key) && !/^(?:no|ignore|skip|guard$)|public/i.test(key)

/** The guards that a route object names, and flags such as `meta.requiresAuth`. */
export function guardsOf(evaluator: Evaluator, route: Obj): string[] {
  const { props } = route
  const named = (key: string) => [props.get(key) ?? []].flat().map((guard) => nameOf(guard) || key)
  const flags = [route, ...possible(evaluator, props.get('meta'))].flatMap((each) =>
    each instanceof Obj ? [...each.props] : [],
  )
  return [
    ...['canActivate', 'canActivateChild', 'canMatch', 'canLoad', 'beforeEnter'].flatMap(named),
    ...['loader', 'middleware', 'guard', 'onEnter'].flatMap(named).filter(isGuardName),
    ...flags.filter(([key, value]) => value && isGuardFlag(key)).map(([key]) => key),
  ]
}
