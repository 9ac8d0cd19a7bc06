import type * as t from '@babel/types'
import { jsxNames } from '../ast.ts'
import { spreadInto } from './patterns.ts'
import { either, Element, Unknown, type Scope, type Value } from './values.ts'

export function evaluateJsx(node: t.JSXElement | t.JSXFragment | t.JSXExpressionContainer, scope: Scope): Value {
  const { machine } = scope
  if (node.type === 'JSXExpressionContainer') {
    return node.expression.type === 'JSXEmptyExpression' ? undefined : machine.evaluate(node.expression, scope)
  }
  const children = node.children
    .filter((child) => child.type !== 'JSXText')
    .map((child) => machine.evaluate(child, scope))
    .filter((child) => child !== undefined)
  if (node.type === 'JSXFragment') return children

  const [first = '', ...members] = jsxNames(node.openingElement.name)
  const isTag = members.length === 0 && /^[a-z]/.test(first)
  const type = isTag ? first : members.reduce((object, key) => machine.get(object, key), scope.lookup(first))
  const element = new Element(scope.at(node), type, members.at(-1) ?? first)
  for (const attribute of node.openingElement.attributes) {
    if (attribute.type === 'JSXSpreadAttribute') spreadInto(element, machine.evaluate(attribute.argument, scope), scope)
    else
      element.props.set(jsxNames(attribute.name)[0]!, attribute.value ? machine.evaluate(attribute.value, scope) : true)
  }
  const context = members.at(-1) === 'Provider' && type instanceof Unknown && type.from
  if (context) context.provided = either([context.provided, element.props.get('value')].filter(Boolean))
  if (children.length > 0) element.props.set('children', children.length > 1 ? children : children[0])
  return machine.made(element)
}
