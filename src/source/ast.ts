import { createRequire } from 'node:module'
import type { ParserPlugin } from '@babel/parser'
import type * as t from '@babel/types'
import { messageOf, UserError } from '../platform/errors.ts'
import { isFunction, walk } from '../platform/syntax-tree.ts'

export { isFunction, walk }

export type Call = t.CallExpression | t.OptionalCallExpression
export type Member = t.MemberExpression | t.OptionalMemberExpression
export type Func = t.Function

/** Loads a library when it is first needed, without making the caller asynchronous. */
export const load = createRequire(import.meta.url)

export const MAX_SOURCE_BYTES = 2_000_000

/** Each way to read a file of that name, likeliest first. */
function dialects(file: string): ParserPlugin[][] {
  const typescript: ParserPlugin[] = ['typescript', 'decorators-legacy']
  if (/\.[cm]?ts$/i.test(file)) return [typescript, [...typescript, 'jsx']]
  if (/\.[cm]?jsx?$/i.test(file)) return [['jsx', 'flow', 'decorators-legacy', 'exportDefaultFrom'], typescript]
  return [[...typescript, 'jsx'], typescript]
}

/** Throws a `UserError` that names the file when the text is not JavaScript or TypeScript. */
export function parseCode(text: string, file: string): t.File {
  if (text.length > MAX_SOURCE_BYTES) throw new UserError(`${file} is over the limit of 2 MB for one source file.`)
  const { parse } = load('@babel/parser') as typeof import('@babel/parser')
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

/** The expression inside casts, `satisfies` and `!`. */
export function unwrap(node: t.Node): t.Node {
  while (/^TS(As|Satisfies|NonNull|Instantiation)Expression$|^TSTypeAssertion$|^TypeCast/.test(node.type)) {
    node = (node as t.TSAsExpression).expression
  }
  return node
}

export const isCall = (node?: t.Node | null): node is Call =>
  node?.type === 'CallExpression' || node?.type === 'OptionalCallExpression'

export const isMember = (node?: t.Node | null): node is Member =>
  node?.type === 'MemberExpression' || node?.type === 'OptionalMemberExpression'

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

/** The text of a string expression that has no computed piece. */
export function literalOf(node?: t.Node | null): string | undefined {
  const pieces = node ? piecesOf(node) : [undefined]
  return pieces.includes(undefined) ? undefined : pieces.join('')
}

export const escapeRegExp = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
