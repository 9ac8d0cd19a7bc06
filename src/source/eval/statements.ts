import type * as t from '@babel/types'
import { declarationIn, nameIn } from '../declarations.ts'
import { closure } from './expressions.ts'
import { bind, isFlag, itemsOf } from './patterns.ts'
import { Fn, isPrimitive, Obj, objectOf, truthOf, Unknown, type Scope, type Value } from './values.ts'

/** How a statement certainly ends, when not by going on to the next. */
type Jump = 'return' | 'break' | 'continue' | undefined

const MAX_ROUNDS = 1000

export function runBlock(body: t.Node[], scope: Scope): Jump {
  for (const node of body.map(declarationIn)) {
    if (node.type === 'FunctionDeclaration' && node.id) scope.vars.set(node.id.name, closure(node, scope))
  }
  for (const node of body) {
    const jump = run(node, scope)
    if (jump) return jump
  }
}

/** Runs every branch that run time may choose. */
function runEach(branches: t.Node[][], scope: Scope): Jump {
  const jumps = branches.map((branch) => runBlock(branch, scope.child(true)))
  return jumps.every((jump) => jump === jumps[0]) ? jumps[0] : undefined
}

function runSwitch({ discriminant, cases }: t.SwitchStatement, scope: Scope): Jump {
  const valueOf = (node: t.Node) => scope.machine.force(scope.machine.evaluate(node, scope))
  const value = valueOf(discriminant)
  const tests = cases.map(({ test }) => test && valueOf(test))
  const fallback = cases.findIndex(({ test }) => !test)
  const from = (start: number) => (start < 0 ? [] : cases.slice(start).flatMap(({ consequent }) => consequent))
  const jump = [value, ...tests].every(isPrimitive)
    ? runBlock(from(tests.includes(value) ? tests.indexOf(value) : fallback), scope.child())
    : runEach([...cases.map((_, i) => from(i)), ...(fallback < 0 ? [[]] : [])], scope)
  return jump === 'break' ? undefined : jump
}

function runForEach(node: t.ForOfStatement | t.ForInStatement, scope: Scope): Jump {
  const subject = scope.machine.force(scope.machine.evaluate(node.right, scope))
  const keys = Array.isArray(subject) ? Object.keys(subject) : subject instanceof Obj ? [...subject.props.keys()] : []
  for (const item of node.type === 'ForOfStatement' ? itemsOf(subject, scope) : keys) {
    const inside = scope.child(item instanceof Unknown)
    if (node.left.type === 'VariableDeclaration') bind(node.left.declarations[0]!.id, item, inside, true)
    else bind(node.left, item, inside, false)
    const jump = run(node.body, inside)
    if (jump && jump !== 'continue' && !(item instanceof Unknown)) return jump === 'return' ? jump : undefined
  }
}

function runLoop(node: t.ForStatement | t.WhileStatement, scope: Scope): Jump {
  const { machine } = scope
  if (node.type === 'ForStatement' && node.init) run(node.init, scope)
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const truth =
      node.test && node.test.type !== 'BooleanLiteral' ? truthOf(machine.evaluate(node.test, scope)) : undefined
    if (truth === undefined) return void runEach([[node.body]], scope)
    const jump = truth ? run(node.body, scope.child()) : 'break'
    if (jump && jump !== 'continue') return jump === 'return' ? jump : undefined
    if (node.type === 'ForStatement' && node.update) machine.evaluate(node.update, scope)
  }
}

/** The object behind `namespace A.B`. Several declarations may add to one. */
function namespaceNamed(id: t.TSEntityName, scope: Scope): Obj {
  const [members, name] =
    id.type === 'TSQualifiedName'
      ? [namespaceNamed(id.left, scope).props, id.right.name]
      : [scope.vars, (id as t.Identifier).name]
  if (!(members.get(name) instanceof Obj)) members.set(name, new Obj())
  return members.get(name) as Obj
}

function run(node: t.Node, scope: Scope): Jump {
  const { machine } = scope
  const of = (part: t.Node) => machine.evaluate(part, scope)
  machine.spend(1)
  switch (node.type) {
    case 'ExpressionStatement':
      return void of(node.expression)
    case 'VariableDeclaration':
      for (const { id, init } of node.declarations) {
        const value = init ? of(init) : undefined
        if (value instanceof Fn && id.type === 'Identifier') value.name ||= id.name
        // A module's flag, such as `let ready = false`, may be anything by the time that it is read.
        const mayChange = node.kind !== 'const' && isFlag(value) && !scope.owner('arguments')
        bind(id, mayChange ? new Unknown() : value, node.kind === 'var' ? scope.hoisted : scope, true)
      }
      return
    case 'ClassDeclaration':
      return void scope.vars.set(node.id?.name ?? '', closure(node, scope))
    case 'TSEnumDeclaration': {
      const members = scope.child()
      node.body.members.forEach(({ id, initializer }, i) =>
        members.vars.set(nameIn(id), initializer ? machine.evaluate(initializer, members) : i),
      )
      return void scope.vars.set(node.id.name, objectOf(members.vars))
    }
    case 'TSModuleDeclaration': {
      if (node.id.type === 'StringLiteral' || node.declare || !node.body) return
      const [members, namespace] = [scope.child(), namespaceNamed(node.id, scope)]
      runBlock(node.body.body, members)
      for (const [name, value] of members.vars) namespace.props.set(name, value)
      return
    }
    case 'TSImportEqualsDeclaration':
      return void scope.vars.set(node.id.name, of(node.moduleReference))
    case 'ExportNamedDeclaration':
      return node.declaration ? run(node.declaration, scope) : undefined
    case 'ExportDefaultDeclaration': {
      const { declaration } = node
      const name = 'id' in declaration && declaration.type.endsWith('Declaration') ? declaration.id?.name : undefined
      if (name) run(declaration, scope)
      return void scope.vars.set('default', name ? scope.lookup(name) : of(declaration))
    }
    case 'TSExportAssignment':
      return void (scope.lookup('module') as Obj).props.set('exports', of(node.expression))
    case 'ReturnStatement':
      scope.returns.push(node.argument ? of(node.argument) : undefined)
      return 'return'
    case 'ThrowStatement':
      // A module that throws over a missing setting is read as it runs once the setting is there.
      return scope.owner('arguments') ? 'return' : undefined
    case 'BreakStatement':
      return 'break'
    case 'ContinueStatement':
      return 'continue'
    case 'BlockStatement':
      return runBlock(node.body, scope.child())
    case 'TryStatement': {
      const jump = run(node.block, scope)
      return (node.finalizer && run(node.finalizer, scope)) || jump
    }
    case 'IfStatement': {
      const truth = truthOf(machine.force(of(node.test)))
      const branches = [[node.consequent], node.alternate ? [node.alternate] : []]
      return truth === undefined ? runEach(branches, scope) : runBlock(branches[truth ? 0 : 1]!, scope)
    }
    case 'SwitchStatement':
      return runSwitch(node, scope)
    case 'ForOfStatement':
    case 'ForInStatement':
      return runForEach(node, scope)
    case 'ForStatement':
    case 'WhileStatement':
      return runLoop(node, scope.child())
    case 'AssignmentExpression':
      return void of(node)
  }
}

/** The result of a function's body for these arguments. */
export function runFunction(node: t.Function, outer: Scope, args: Value[], self: Value): Value[] {
  const scope = outer.child()
  scope.returns = []
  scope.vars.set('arguments', args)
  if (node.type !== 'ArrowFunctionExpression') scope.vars.set('this', self ?? new Unknown('this'))
  node.params.forEach((param, i) => {
    if (param.type === 'RestElement') return bind(param.argument, args.slice(i), scope, true)
    if (param.type !== 'TSParameterProperty') return bind(param, args[i], scope, true)
    // `constructor(private name)` also sets `this.name`.
    bind(param.parameter, args[i], scope, true)
    const { name } = (param.parameter.type === 'Identifier' ? param.parameter : param.parameter.left) as t.Identifier
    if (self instanceof Obj) self.props.set(name, scope.lookup(name))
  })
  if (node.body.type !== 'BlockStatement') return [scope.machine.evaluate(node.body, scope)]
  return runBlock(node.body.body, scope) ? scope.returns : [...scope.returns, undefined]
}
