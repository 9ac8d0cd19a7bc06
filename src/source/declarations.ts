import type * as t from '@babel/types'
import { isCall, literalOf } from './ast.ts'

export const nameIn = (node: t.Identifier | t.StringLiteral) => (node.type === 'Identifier' ? node.name : node.value)

export const importedName = (specifier: t.ImportDeclaration['specifiers'][number]) =>
  specifier.type === 'ImportSpecifier'
    ? nameIn(specifier.imported)
    : specifier.type === 'ImportDefaultSpecifier'
      ? 'default'
      : '*'

export const declarationIn = (node: t.Node) =>
  (node.type === 'ExportNamedDeclaration' || node.type === 'ExportDefaultDeclaration' ? node.declaration : node) ?? node

export function declaredNames(node: t.Node | null): string[] {
  if (node?.type === 'Identifier') return [node.name]
  if (node?.type === 'TSQualifiedName') return declaredNames(node.left)
  if (node?.type === 'VariableDeclaration') return node.declarations.flatMap(declaredNames)
  if (node?.type === 'ObjectPattern')
    return node.properties.flatMap((each) => ('value' in each ? declaredNames(each.value) : []))
  return node && 'id' in node ? declaredNames(node.id as t.Node) : []
}

export function exportedNames(node: t.Statement): string[] {
  if (node.type === 'ExportDefaultDeclaration') return ['default']
  if (node.type !== 'ExportNamedDeclaration') return []
  return [...declaredNames(node.declaration ?? null), ...node.specifiers.map(({ exported }) => nameIn(exported))]
}

/** What an `import()` or a `require()` names, when that is written out. */
export function loadedBy(node: t.Node): string | undefined {
  if (node.type === 'ImportExpression') return literalOf(node.source)
  if (node.type === 'TSExternalModuleReference') return node.expression.value
  const isRequire = isCall(node) && node.callee.type === 'Identifier' && node.callee.name === 'require'
  return isRequire ? literalOf(node.arguments[0]) : undefined
}
