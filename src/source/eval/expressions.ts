import type * as t from '@babel/types'
import { isClass, isMember, unwrap, type Call } from '../ast.ts'
import { callMethod } from './methods.ts'
import { evaluateJsx } from './jsx.ts'
import { assignment, binary, logical, unary } from './operators.ts'
import { bind, itemsOf, keyIn, spreadInto } from './patterns.ts'
import {
  either,
  flatten,
  Fn,
  isPrimitive,
  Obj,
  possible,
  Ref,
  textOf,
  truthOf,
  Unknown,
  type Scope,
  type Value,
} from './values.ts'

export function closure(node: Fn['site']['node'], scope: Scope, name = ''): Fn {
  const fn = scope.machine.made(new Fn({ file: scope.file, node }, scope))
  fn.name = ('id' in node && node.id?.name) || name
  if (!isClass(node)) return fn
  const inside = scope.child()
  inside.vars.set('this', fn).set(fn.name, fn)
  fn.decorators = (node.decorators ?? []).map(({ expression }) => scope.machine.evaluate(expression, scope))
  for (const member of node.body.body) {
    if (member.type === 'ClassProperty' && member.static) {
      fn.props.set(keyIn(member, scope) ?? '', member.value ? scope.machine.evaluate(member.value, inside) : undefined)
    } else if (member.type === 'ClassMethod' && member.static) {
      fn.props.set(keyIn(member, scope) ?? '', Object.assign(closure(member, inside), { self: fn }))
    }
  }
  return fn
}

function listOf(nodes: (t.Node | null)[], scope: Scope): Value[] {
  const { machine } = scope
  return nodes.flatMap((node) =>
    node?.type === 'SpreadElement'
      ? itemsOf(machine.evaluate(node.argument, scope), scope)
      : [node && machine.evaluate(node, scope)],
  )
}

function objectFrom(node: t.ObjectExpression, scope: Scope): Obj {
  const object = new Obj(scope.at(node))
  for (const member of node.properties) {
    if (member.type === 'SpreadElement') {
      spreadInto(object, scope.machine.evaluate(member.argument, scope), scope)
      continue
    }
    const key = keyIn(member, scope)
    const value =
      member.type === 'ObjectMethod' ? closure(member, scope, key) : scope.machine.evaluate(member.value, scope)
    if (key === undefined) object.open = true
    else object.props.set(key, value)
  }
  return object
}

const moduleNamed = (names: Value, { machine, file }: Scope) =>
  either(flatten(machine, names).map((name) => machine.importFrom(file, textOf(name), '*', '')))

function callFrom(node: Call, scope: Scope): Value {
  const { machine } = scope
  let callee = unwrap(node.callee)
  // Compilers write `(0, library.fn)()`.
  if (callee.type === 'SequenceExpression') callee = callee.expressions.at(-1)!
  if (isMember(callee)) {
    const object = machine.evaluate(callee.object, scope)
    const key = keyIn(callee, scope) ?? ''
    const args = listOf(node.arguments, scope)
    // `import(…).then(…)` need not read the file yet.
    if (key === 'then' && object instanceof Ref && object.exported === '*') return machine.call(args[0], [object])
    return either(possible(machine, object).map((self) => callMethod(machine, self, key, args, scope.at(node))))
  }
  const args = listOf(node.arguments, scope)
  if (callee.type === 'Identifier' && callee.name === 'require') return moduleNamed(args[0], scope)
  const self = callee.type === 'Super' ? scope.lookup('this') : undefined
  return machine.call(machine.evaluate(callee, scope), args, self, scope.at(node))
}

export function evaluateExpression(expression: t.Node, scope: Scope): Value {
  const { machine } = scope
  const node = unwrap(expression)
  const of = (part: t.Node) => machine.evaluate(part, scope)
  switch (node.type) {
    case 'StringLiteral':
    case 'NumericLiteral':
    case 'BooleanLiteral':
      return node.value
    case 'NullLiteral':
      return null
    case 'RegExpLiteral':
      return new RegExp(node.pattern, node.flags)
    case 'Identifier':
      return scope.lookup(node.name)
    case 'ThisExpression':
      return scope.lookup('this')
    case 'Super':
      return scope.lookup('super')
    case 'MetaProperty':
      return scope.lookup('import.meta')
    case 'TemplateLiteral':
      return node.expressions.reduce<Value>(
        (text, part, i) => binary('+', binary('+', text, of(part), scope), node.quasis[i + 1]!.value.cooked, scope),
        node.quasis[0]!.value.cooked,
      )
    case 'ArrayExpression':
      return listOf(node.elements, scope)
    case 'ObjectExpression':
      return objectFrom(node, scope)
    case 'ArrowFunctionExpression':
    case 'FunctionDeclaration':
    case 'ClassExpression':
    case 'ClassDeclaration':
      return closure(node, scope)
    case 'FunctionExpression': {
      const fn = closure(node, node.id ? scope.child() : scope)
      if (node.id) fn.scope.vars.set(node.id.name, fn)
      return fn
    }
    case 'MemberExpression':
    case 'OptionalMemberExpression': {
      // As in `modes[given ?? 'full']`, the key may be one of several.
      const keys = node.computed ? possible(machine, of(node.property)) : [keyIn(node, scope)]
      if (!keys.some(isPrimitive)) return new Unknown()
      const object = of(node.object)
      return either(keys.map((key) => (isPrimitive(key) ? machine.get(object, String(key)) : new Unknown())))
    }
    case 'CallExpression':
    case 'OptionalCallExpression':
      return callFrom(node, scope)
    case 'ImportExpression':
      return moduleNamed(of(node.source), scope)
    case 'TSExternalModuleReference':
      return moduleNamed(node.expression.value, scope)
    case 'TSQualifiedName':
      return machine.get(of(node.left), node.right.name)
    case 'NewExpression':
      return machine.construct(of(node.callee), listOf(node.arguments, scope), scope.at(node))
    case 'AwaitExpression':
      return of(node.argument)
    case 'SequenceExpression':
      return node.expressions.map(of).at(-1)
    case 'BinaryExpression':
      return binary(node.operator, of(node.left), of(node.right), scope)
    case 'LogicalExpression':
      return logical(node.operator, of(node.left), node.right, scope)
    case 'UnaryExpression':
      return either(possible(machine, of(node.argument)).map((value) => unary(node.operator, value)))
    case 'UpdateExpression': {
      const before = of(node.argument)
      const after = binary(node.operator[0]!, before, 1, scope)
      bind(node.argument, after, scope, false)
      return node.prefix ? after : before
    }
    case 'ConditionalExpression': {
      const truth = truthOf(machine.force(of(node.test)))
      if (truth !== undefined) return of(truth ? node.consequent : node.alternate)
      return either([node.consequent, node.alternate].map((branch) => machine.evaluate(branch, scope.child(true))))
    }
    case 'AssignmentExpression':
      return assignment(node, scope)
    case 'JSXElement':
    case 'JSXFragment':
    case 'JSXExpressionContainer':
      return evaluateJsx(node, scope)
    default:
      return new Unknown()
  }
}
