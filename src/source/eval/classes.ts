import type * as t from '@babel/types'
import { isClass } from '../ast.ts'
import { closure } from './expressions.ts'
import { keyIn, spreadInto } from './patterns.ts'
import { runFunction } from './statements.ts'
import { Fn, Unknown, type Obj, type Value } from './values.ts'

function baseOf({ site: { node }, scope }: Fn): Value {
  return isClass(node) && node.superClass
    ? scope.machine.force(scope.machine.evaluate(node.superClass, scope))
    : undefined
}

/** Gives an instance the methods of its class and of the classes above, before any constructor calls one. */
export function addMethods(fn: Fn, self: Obj, depth = 0): void {
  const { node } = fn.site
  if (!isClass(node)) return spreadInto(self, fn.own('prototype'), fn.scope)
  const base = baseOf(fn)
  if (base instanceof Fn && depth < 10) addMethods(base, self, depth + 1)
  for (const member of node.body.body) {
    if ((member.type !== 'ClassMethod' && member.type !== 'ClassPrivateMethod') || member.static) continue
    const key = keyIn(member as t.ClassMethod, fn.scope) ?? ''
    if (member.kind === 'method' || member.kind === 'get')
      self.props.set(key, Object.assign(closure(member, fn.scope, key), { self }))
  }
}

/** Sets an instance's fields and runs its constructor. */
export function initialize(fn: Fn, node: t.Class, self: Obj, args: Value[]): void {
  const { machine } = fn.scope
  const scope = fn.scope.child()
  const base = baseOf(fn)
  scope.vars.set('this', self).set('super', new Unknown('super'))
  const members = node.body.body
  const constructor = members.find(
    (each): each is t.ClassMethod => each.type === 'ClassMethod' && each.kind === 'constructor',
  )
  const setFields = () => {
    for (const member of members) {
      if ((member.type !== 'ClassProperty' && member.type !== 'ClassPrivateProperty') || member.static || !member.value)
        continue
      self.props.set(keyIn(member as t.ClassProperty, scope) ?? '', machine.evaluate(member.value, scope))
    }
  }
  // React's base class keeps its argument as `props`.
  if (base instanceof Unknown) self.props.set('props', args[0])
  if (base instanceof Fn && constructor) scope.vars.set('super', base)
  else if (base instanceof Fn) machine.call(base, args, self)
  setFields()
  if (constructor) runFunction(constructor, scope, args, self)
  // A component's first state says nothing about what it renders later.
  self.props.delete('state')
}
