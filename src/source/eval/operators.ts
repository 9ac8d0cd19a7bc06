import type * as t from '@babel/types'
import { bind } from './patterns.ts'
import { either, Fn, HOLE, isPrimitive, possible, textOf, truthOf, Unknown, type Scope, type Value } from './values.ts'

const MAX_TEXT = 2000

function operate(operator: string, a: Value, b: Value): Value {
  if (operator === '+' && (typeof a !== 'number' || typeof b !== 'number')) {
    const text = textOf(a) + textOf(b)
    return text.length > MAX_TEXT ? HOLE : text
  }
  if (/^[!=]==?$/.test(operator)) {
    if ([a, b].some((side) => side instanceof Unknown || (typeof side === 'string' && !isPrimitive(side)))) {
      return new Unknown()
    }
    return (a === b || (operator.length === 2 && a == null && b == null)) === operator.startsWith('=')
  }
  if (typeof a !== 'number' || typeof b !== 'number') return new Unknown()
  return { '+': a + b, '-': a - b, '<': a < b, '>': a > b, '<=': a <= b, '>=': a >= b }[operator] ?? new Unknown()
}

export function binary(operator: string, left: Value, right: Value, { machine }: Scope): Value {
  const rights = possible(machine, right)
  const lefts = possible(machine, left)
  machine.spend(lefts.length * rights.length)
  return either(lefts.flatMap((a) => rights.map((b) => operate(operator, a, b))))
}

export function logical(operator: string, left: Value, right: t.Node, scope: Scope): Value {
  const options = possible(scope.machine, left)
  const decides = (value: Value) => {
    if (operator === '??') return value instanceof Unknown ? undefined : value != null
    const truth = truthOf(value)
    return truth === undefined ? truth : truth === (operator === '||')
  }
  if (options.every(decides)) return left
  // An unknown left side of `&&` is the result only when it is falsy.
  const kept = options
    .filter((option) => decides(option) !== false)
    .map((option) => (operator === '&&' ? false : option))
  return either([...kept, scope.machine.evaluate(right, scope.child(kept.length > 0))])
}

export function assignment({ operator, left, right }: t.AssignmentExpression, scope: Scope): Value {
  const { machine } = scope
  const combine = operator.slice(0, -1)
  const value = !combine
    ? machine.evaluate(right, scope)
    : ['||', '&&', '??'].includes(combine)
      ? logical(combine, machine.evaluate(left, scope), right, scope)
      : binary(combine, machine.evaluate(left, scope), machine.evaluate(right, scope), scope)
  bind(left, value, scope, false)
  return value
}

export function unary(operator: string, value: Value): Value {
  if (operator === 'void') return undefined
  if (operator === '!' && truthOf(value) !== undefined) return !truthOf(value)
  if (operator === '-' && typeof value === 'number') return -value
  if (operator !== 'typeof' || truthOf(value) === undefined) return new Unknown()
  return value instanceof Fn ? 'function' : typeof value
}
