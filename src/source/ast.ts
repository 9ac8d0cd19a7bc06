import { createRequire } from 'node:module'
import type { ParserPlugin } from '@babel/parser'
import type * as t from '@babel/types'
import { messageOf, UserError } from '../platform/errors.ts'
import { isFunction, walk } from '../platform/syntax-tree.ts'

export { isFunction, walk }

export type Call = t.CallExpression | t.OptionalCallExpression
export type Member = t.MemberExpression | t.OptionalMemberExpression

/** Loads a library when it is first needed, without making the caller asynchronous. */
export const load = createRequire(import.meta.url)

export const MAX_SOURCE_BYTES = 2_000_000

/** Syntax that compilers take today, and that the parser counts as proposals. */
const PROPOSALS: ParserPlugin[] = ['decoratorAutoAccessors', 'deferredImportEvaluation']

/** Each way to read a file of that name, likeliest first. */
function dialects(file: string): ParserPlugin[][] {
  const [ts, tsx, js]: ParserPlugin[][] = [['typescript'], ['typescript', 'jsx'], ['jsx', 'flow', 'exportDefaultFrom']]
  const languages = /\.[cm]?ts$/i.test(file) ? [ts, tsx] : /\.[cm]?jsx?$/i.test(file) ? [js, ts] : [tsx, ts]
  // Only the standard's decorators may stand after `export`.
  return (['decorators-legacy', 'decorators'] as const).flatMap((decorators) =>
    languages.map((language) => [...language!, decorators, ...PROPOSALS]),
  )
}

let babel: typeof import('@babel/parser') | undefined

/** Throws a `UserError` that names the file when the text is not JavaScript or TypeScript. */
export function parseCode(text: string, file: string): t.File {
  if (text.length > MAX_SOURCE_BYTES) throw new UserError(`${file} is over the limit of 2 MB for one source file.`)
  const { parse } = (babel ??= load('@babel/parser') as typeof import('@babel/parser'))
  let fault: unknown
  for (const plugins of dialects(file)) {
    try {
      return parse(text.replace(/^\ufeff(?=#!)/, ''), {
        sourceType: 'module',
        strictMode: false,
        plugins,
        errorRecovery: true,
        attachComment: false,
        allowReturnOutsideFunction: true,
      })
    } catch (error) {
      fault ??= error
    }
  }
  throw new UserError(`${file} does not parse. Fix its syntax and try again.`, messageOf(fault))
}

const CASTS = new Set<string>([
  'TSAsExpression',
  'TSSatisfiesExpression',
  'TSNonNullExpression',
  'TSInstantiationExpression',
  'TSTypeAssertion',
  'TypeCastExpression',
])

/** The expression inside casts, `satisfies` and `!`. */
export function unwrap(node: t.Node): t.Node {
  while (CASTS.has(node.type)) node = (node as t.TSAsExpression).expression
  return node
}

export const isCall = (node?: t.Node | null): node is Call =>
  node?.type === 'CallExpression' || node?.type === 'OptionalCallExpression'

export const isMember = (node?: t.Node | null): node is Member =>
  node?.type === 'MemberExpression' || node?.type === 'OptionalMemberExpression'

export const isClass = (node: t.Node): node is t.Class =>
  node.type === 'ClassDeclaration' || node.type === 'ClassExpression'

export const lineOf = (node: t.Node) => node.loc!.start.line

/** The name after the dot, or the key of a property, when it is written out. */
export function keyOf(node: Member | t.ObjectMember | t.ClassMethod | t.ClassProperty): string | undefined {
  const key = isMember(node) ? node.property : node.key
  if (key.type === 'StringLiteral' || key.type === 'NumericLiteral') return String(key.value)
  return key.type === 'Identifier' && !node.computed ? key.name : undefined
}

/** `a.b.c` as its names. A part that is no name, such as a call, is an empty string. */
export function namesOf(node: t.Node): string[] {
  const names: string[] = []
  for (node = unwrap(node); isMember(node); node = unwrap(node.object)) names.push(keyOf(node) ?? '')
  names.push(node.type === 'Identifier' ? node.name : node.type === 'ThisExpression' ? 'this' : '')
  return names.reverse()
}

/** The fixed pieces of a string expression, with `undefined` for each piece that is computed. */
export function piecesOf(expression: t.Node): (string | undefined)[] {
  const node = unwrap(expression)
  if (node.type === 'StringLiteral') return [node.value]
  if (node.type === 'BinaryExpression' && node.operator === '+') return [node.left, node.right].flatMap(piecesOf)
  if (node.type !== 'TemplateLiteral') return [undefined]
  return node.quasis.flatMap(({ value }, i) => [...(i ? piecesOf(node.expressions[i - 1]!) : []), value.cooked ?? ''])
}

/** The text of a string expression, with `…` for each computed piece. */
export const sketchOf = (node: t.Node) =>
  node.type === 'StringLiteral'
    ? node.value
    : piecesOf(node)
        .map((piece) => piece ?? '…')
        .join('')

/** The text of a string expression that has no computed piece. */
export function literalOf(node?: t.Node | null): string | undefined {
  if (node?.type === 'StringLiteral') return node.value
  const pieces = node ? piecesOf(node) : [undefined]
  return pieces.includes(undefined) ? undefined : pieces.join('')
}

export function propertyOf(node: t.Node | null | undefined, name: string): t.Node | undefined {
  if (node?.type !== 'ObjectExpression') return
  return node.properties.find(
    (each): each is t.ObjectProperty => each.type === 'ObjectProperty' && keyOf(each) === name,
  )?.value
}

type JsxName = t.JSXOpeningElement['name']

export function jsxNames(name: JsxName): string[] {
  if (name.type === 'JSXMemberExpression') return [...jsxNames(name.object), name.property.name]
  return [name.type === 'JSXIdentifier' ? name.name : `${name.namespace.name}:${name.name.name}`]
}

/** Unlike `RegExp.escape`, it leaves letters and spaces as they are, for patterns that people read. */
export const escapeRegExp = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
