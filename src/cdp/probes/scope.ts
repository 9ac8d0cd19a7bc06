import { parse, parseExpression } from '@babel/parser'
import type * as t from '@babel/types'
import type { Position, ScriptMap } from '../../platform/script-map.ts'
import { isFunction, walk } from '../../platform/syntax-tree.ts'

/** For each name of the source, what a built script calls it at one place. Null when it was built away. */
export type Renames = Map<string, string | null>

/** A script above this size is parsed only when it looks minified. */
const ALWAYS_PARSED = 300_000
const MINIFIED_LINE = 200

const isBlock = ({ type }: t.Node) =>
  /^(?:Program|BlockStatement|StaticBlock|For.*Statement|SwitchStatement)$/.test(type)

function identifiersOf(pattern: t.Node | null | undefined): t.Identifier[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern]
    case 'ArrayPattern':
      return pattern.elements.flatMap(identifiersOf)
    case 'ObjectPattern':
      return pattern.properties.flatMap((each) => identifiersOf(each.type === 'RestElement' ? each : each.value))
    case 'AssignmentPattern':
      return identifiersOf(pattern.left)
    case 'RestElement':
      return identifiersOf(pattern.argument)
    default:
      return []
  }
}

/** What a node declares, and the node in which those names hold. */
function declarationsOf(node: t.Node, above: readonly t.Node[]): [t.Identifier[], t.Node | undefined][] {
  const block = () => above.findLast(isBlock)
  if (isFunction(node)) {
    const own = identifiersOf('id' in node ? node.id : undefined)
    return [
      [own, node.type === 'FunctionDeclaration' ? block() : node],
      [node.params.flatMap(identifiersOf), node],
    ]
  }
  if (node.type === 'VariableDeclaration') {
    const scope = node.kind === 'var' ? (above.findLast(isFunction) ?? above[0]) : block()
    return [[node.declarations.flatMap(({ id }) => identifiersOf(id)), scope]]
  }
  if (node.type === 'ClassDeclaration') return [[identifiersOf(node.id), block()]]
  if (node.type === 'ImportDeclaration') return [[node.specifiers.map(({ local }) => local), block()]]
  return node.type === 'CatchClause' ? [[identifiersOf(node.param), node]] : []
}

/** The declarations in force at a place, outermost first. */
function declaredAt(text: string, { line, column }: Position): t.Identifier[] {
  const isBefore = (at: { line: number; column: number }) => at.line < line || (at.line === line && at.column < column)
  const holds = (node: t.Node) => isBefore(node.loc!.start) && !isBefore(node.loc!.end)
  const found: { scope: t.Node; names: t.Identifier[] }[] = []
  const options = {
    sourceType: 'unambiguous',
    errorRecovery: true,
    attachComment: false,
    allowReturnOutsideFunction: true,
  } as const
  walk(parse(text, options).program, (node, above) => {
    for (const [names, scope] of declarationsOf(node, above)) if (scope && holds(scope)) found.push({ scope, names })
    return !isFunction(node) || holds(node)
  })
  const sizeOf = (scope: t.Node) => scope.end! - scope.start!
  return found.sort((a, b) => sizeOf(b.scope) - sizeOf(a.scope)).flatMap(({ names }) => names)
}

export function renamesAt(text: string, map: ScriptMap, position: Position): Renames {
  const renames: Renames = new Map()
  if (!map.originalName) return renames
  if (text.length > ALWAYS_PARSED && text.length < text.split('\n').length * MINIFIED_LINE) return renames
  const originalOf = new Map<string, string>()
  for (const { name, loc } of declaredAt(text, position)) {
    const original = map.originalName(loc!.start.line, loc!.start.column + 1) ?? name
    // A minifier reuses a short name for an inner variable, which puts the outer one out of reach.
    const hidden = originalOf.get(name)
    if (hidden && renames.get(hidden) === name) renames.set(hidden, null)
    originalOf.set(name, original)
    renames.set(original, name)
  }
  // Left alone, `e` would read whatever the minifier has named so.
  for (const name of originalOf.keys()) if (!renames.has(name)) renames.set(name, null)
  return renames
}

function freeNames(expression: string): Set<string> {
  const [used, declared] = [new Set<string>(), new Set<string>()]
  walk(parseExpression(expression, { errorRecovery: true }), (node, above) => {
    for (const [names] of declarationsOf(node, above)) for (const { name } of names) declared.add(name)
    const parent = above.at(-1) as Partial<t.MemberExpression & Pick<t.ObjectProperty, 'key'>> | undefined
    const isKey = !parent?.computed && (parent?.property === node || parent?.key === node)
    if (node.type === 'Identifier' && !isKey) used.add(node.name)
  })
  return new Set([...used].filter((name) => !declared.has(name)))
}

/** A function without parameters that evaluates the source's expression in the built script. */
export function readerOf(expression: string, renames: Renames): string {
  const renamed = [...freeNames(expression)].filter((name) => renames.has(name) && renames.get(name) !== name)
  const gone = renamed.find((name) => renames.get(name) === null)
  if (gone) return `() => { throw new ReferenceError('${gone} is not in the built script at this line') }`
  // The engine's own error would have the minifier's name.
  const read = (name: string) =>
    `(() => { try { return ${renames.get(name)} } catch { throw new ReferenceError('${name} has no value yet at this line') } })()`
  return `() => ((${renamed.join()}) => (${expression}\n))(${renamed.map(read).join()})`
}
