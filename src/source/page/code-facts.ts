import type * as t from '@babel/types'
import type { SourceLocation } from '../../trace/events.ts'
import {
  isCall,
  isMember,
  keyOf,
  lineOf,
  literalOf,
  namesOf,
  piecesOf,
  propertyOf,
  unwrap,
  walk,
  type Call,
} from '../ast.ts'

export interface ApiCall extends SourceLocation {
  method: string
  /** Without its query. `:param` stands for a computed segment, and a computed start is left out. */
  url: string
}

export function apiCallOf(call: Call, file: string): ApiCall | undefined {
  const names = namesOf(call.callee)
  const [name, [first, second]] = [names.at(-1)!, call.arguments]
  const verb =
    names.length > 1 ? /^\$?(get|post|put|patch|del)(?:ete)?$/.exec(name)?.[1]?.replace('del', 'delete') : undefined
  const isClient = /^(?:\$?fetch|use(?:Lazy)?Fetch|useSWR|axios|request|ky|ajax|api|http)$/.test(name)
  if (!first || (!verb && !isClient) || /^(?:app|router|cy)$/.test(names.at(-2) ?? '')) return
  const pieces = piecesOf(propertyOf(first, 'url') ?? first).filter((piece) => piece !== '')
  const url = pieces
    .map((piece, i) => piece ?? (i === 0 ? '' : ':param'))
    .join('')
    .replace(/[?#].*/s, '')
  const isUrl =
    /^(?:\/|https?:)/.test(url) ||
    (/api|http|axios|fetch|request/i.test(names.join('.')) &&
      /^[\w-]+(?:\/|$)/.test(url) &&
      !/headers|params/i.test(names.join('.')))
  if (!isUrl) return
  const method = verb ?? literalOf(propertyOf(first, 'method') ?? propertyOf(second, 'method')) ?? 'get'
  return { method: method.toUpperCase(), url, file, line: lineOf(call) }
}

const RULE_KEYS = /^(?:required|min|max|minLength|maxLength|pattern|email|len)$/

function ruleOf(name: string, argument?: t.Node): string {
  const node = propertyOf(argument, 'value') ?? argument
  if (node?.type === 'RegExpLiteral') return `${name} /${node.pattern}/`
  return node?.type === 'NumericLiteral' ? `${name} ${node.value}` : name
}

/** The rules in a zod or yup chain, in Angular's validators, or in an object such as `{ required: true }`. */
function rulesIn(value: t.Node): string[] {
  const rules: string[] = []
  let link = unwrap(value)
  for (; isCall(link) && isMember(link.callee); link = link.callee.object) {
    const name = keyOf(link.callee) ?? ''
    if (!/^(?:string|object|trim|coerce|bool|boolean|nullable)$/.test(name))
      rules.unshift(ruleOf(name, link.arguments[0]))
  }
  if (/^(?:z|zod|yup|joi|string|number)$/i.test(namesOf(isCall(link) ? link.callee : link)[0]!)) return rules
  rules.length = 0
  walk(value, (node, above) => {
    const parent = above.at(-1)
    if (isMember(node) && namesOf(node)[0] === 'Validators') {
      rules.push(ruleOf(keyOf(node) ?? '', isCall(parent) && parent.callee === node ? parent.arguments[0] : undefined))
    } else if (node.type === 'ObjectProperty') {
      const isOff = node.value.type === 'BooleanLiteral' && !node.value.value
      if (RULE_KEYS.test(keyOf(node) ?? '') && !isOff && !isCall(node.value) && node.value.type !== 'ArrayExpression')
        rules.push(ruleOf(keyOf(node)!, node.value))
      return false
    }
    return above.length < 5
  })
  return rules
}

/** The field that a piece of code validates, and how. */
export function validationOf(node: t.Node): [field: string, rules: string[]] | undefined {
  let [field, rules]: [string | undefined, t.Node | undefined] = [undefined, undefined]
  if (node.type === 'ObjectProperty' && /^(?:Array|Call|New)Expression$/.test(node.value.type)) {
    ;[field, rules] = [keyOf(node), node.value]
  } else if (isCall(node) && namesOf(node.callee).at(-1) === 'register') {
    ;[field, rules] = [literalOf(node.arguments[0]), node.arguments[1]]
  } else if (node.type === 'JSXOpeningElement') {
    const attribute = (name: string) =>
      node.attributes.find((each): each is t.JSXAttribute => each.type === 'JSXAttribute' && each.name.name === name)
        ?.value ?? undefined
    ;[field, rules] = [literalOf(attribute('name')), attribute('rules')]
  }
  const found = field && rules ? rulesIn(rules) : []
  return found.length > 0 ? [field!, found] : undefined
}
