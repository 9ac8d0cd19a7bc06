import type * as t from '@babel/types'
import { isMember, keyOf, unwrap, type Member } from '../ast.ts'
import { KeyedList } from './maps.ts'
import { either, isPrimitive, Obj, possible, Unknown, type Scope, type Value } from './values.ts'

export const isFlag = (value: Value) => typeof value === 'boolean' || value === null

/** The name of a property, written out or computed. */
export function keyIn(node: Member | t.ObjectMember | t.ClassMethod | t.ClassProperty, scope: Scope) {
  const key = isMember(node) ? node.property : node.key
  if (key.type === 'PrivateName') return `#${key.id.name}`
  if (!node.computed) return keyOf(node)
  const value = scope.machine.force(scope.machine.evaluate(key, scope))
  return isPrimitive(value) ? String(value) : undefined
}

/** Copies properties as `{ ...source }` does. */
export function spreadInto(target: Obj, source: Value, { machine }: Pick<Scope, 'machine'>): void {
  const options = possible(machine, source)
  for (const option of options) {
    if (!(option instanceof Obj)) continue
    machine.spend(option.props.size)
    target.open ||= option.open
    // What is not known may overwrite a default such as `loading: true`.
    if (option.open) for (const [key, value] of target.props) if (isFlag(value)) target.props.set(key, new Unknown(key))
    for (const [key, value] of option.props)
      target.props.set(key, options.length > 1 ? either([target.props.get(key), value]) : value)
  }
}

/** What a loop or a spread takes from a value. Of a list that is not known, it takes one unknown item. */
export function itemsOf(value: Value, { machine }: Pick<Scope, 'machine'>): Value[] {
  const items = possible(machine, value).flatMap((option) =>
    Array.isArray(option) ? option : option instanceof KeyedList ? option.pairs : option instanceof Obj ? [option] : [],
  )
  machine.spend(items.length)
  return items
}

/** Gives a value to a name, a member or a destructuring pattern. */
export function bind(target: t.Node, value: Value, scope: Scope, declare: boolean): void {
  const { machine } = scope
  const node = unwrap(target)
  if (node.type === 'Identifier') {
    if (declare) scope.vars.set(node.name, value)
    else scope.assign(node.name, value)
  } else if (node.type === 'AssignmentPattern') {
    const given = value instanceof Unknown ? [value] : []
    const needsDefault = value === undefined || given.length > 0
    bind(node.left, needsDefault ? either([...given, machine.evaluate(node.right, scope)]) : value, scope, declare)
  } else if (node.type === 'ObjectPattern') {
    const taken: string[] = []
    for (const property of node.properties) {
      if (property.type === 'RestElement') {
        const rest = new Obj()
        spreadInto(rest, value, scope)
        for (const key of taken) rest.props.delete(key)
        bind(property.argument, rest, scope, declare)
      } else {
        taken.push(keyIn(property, scope) ?? '')
        bind(property.value, machine.get(value, taken.at(-1)!), scope, declare)
      }
    }
  } else if (node.type === 'ArrayPattern') {
    node.elements.forEach((element, i) => {
      if (element?.type === 'RestElement') bind(element.argument, itemsOf(value, scope).slice(i), scope, declare)
      else if (element) bind(element, machine.get(value, String(i)), scope, declare)
    })
  } else if (isMember(node)) {
    const key = keyIn(node, scope)
    for (const object of possible(machine, machine.evaluate(node.object, scope))) {
      if (object instanceof Obj && key === undefined) object.open = true
      else if (object instanceof Obj) {
        const before =
          object.props.get(key!) ?? (object.open && scope.doubt > 0 && isFlag(value) ? new Unknown(key) : undefined)
        const mayStay =
          scope.doubt > 0 && (before === undefined || isFlag(before) || before instanceof Unknown) && isPrimitive(value)
        object.props.set(key!, mayStay ? either([before, value]) : value)
      } else if (Array.isArray(object) && Number(key) <= object.length) object[Number(key)] = value
    }
  }
}
