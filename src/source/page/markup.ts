import type * as t from '@babel/types'
import type * as HtmlParser from 'htmlparser2'
import { isCall, jsxNames, lineOf, literalOf, load, namesOf, propertyOf, sketchOf } from '../ast.ts'
import { isComponentFile } from '../tree/file-kinds.ts'
import { keyLabel } from './translations.ts'

/** An element of a template, whatever its language. */
export interface Tag {
  name: string
  /** By lower-case name. `…` stands for each computed piece of a value. */
  attributes: Map<string, string>
  /** Its text and that of the elements inside it. */
  text: string
  line: number
  parent?: Tag
}

const MAX_TEXT = 80
/** Text further down than this is no label of an element. */
const TEXT_DEPTH = 3

function addText(to: Tag | undefined, text: string): void {
  for (let [tag, up] = [to, 0]; tag && up < TEXT_DEPTH; tag = tag.parent, up++) {
    if (tag.text.length < MAX_TEXT) tag.text = `${tag.text} ${text}`.replace(/\s+/g, ' ').trim().slice(0, MAX_TEXT)
  }
}

const blank = (text: string) => text.replace(/[^\n]/g, ' ')

/** The elements whose inside is text to the parser, which takes them in any letter case. */
const RAW_TEXT = /(?<=<\/?)(?:iframe|noembed|noframes|plaintext|script|style|textarea|title|xmp)(?=[\s/>])/gi

/** Marks components such as `<Title>`, so that their children are read. Plain HTML may be written in capitals. */
const maskComponents = (text: string, file: string) =>
  text.replace(RAW_TEXT, (name) =>
    /[A-Z]/.test(name) && (isComponentFile(file) || /[a-z]/.test(name)) ? `${name}\u200b` : name,
  )

const unmasked = (text: string) => text.replaceAll('\u200b', '')

function parseHtml(text: string, handler: (parser: () => HtmlParser.Parser) => Partial<HtmlParser.Handler>): void {
  const { Parser } = load('htmlparser2') as typeof HtmlParser
  const options = { recognizeSelfClosing: true, lowerCaseTags: false }
  const parser: HtmlParser.Parser = new Parser(
    handler(() => parser),
    options,
  )
  parser.end(text)
}

/** The code of a file. For a Vue or Svelte component that is its scripts, each on the lines where it stands. */
export function scriptOf(source: string, file: string): string {
  if (!isComponentFile(file)) return source
  const text = maskComponents(source, file)
  let [code, depth, start] = ['', 0, 0]
  parseHtml(text, (parser) => ({
    onopentag() {
      if (depth++ === 0) start = parser().endIndex + 1
    },
    onclosetag(name) {
      if (--depth === 0 && name === 'script')
        code += blank(text.slice(code.length, start)) + text.slice(start, parser().startIndex)
    },
  }))
  return unmasked(code)
}

/** Replaces each `{expression}` of Svelte, which may hold `>` and quotes, with a `…` of the same length. */
function maskBraces(text: string): string {
  let depth = 0
  return text.replace(/[^\n]/g, (char) => {
    if (char === '{') return depth++ === 0 ? '…' : '\u200b'
    if (depth === 0) return char
    if (char === '}') depth--
    return '\u200b'
  })
}

/** What stands for a template's expression: the key of `$t('save')` or `'save' | translate`, else `…`. */
function computed(code: string): string {
  const [, called, piped] = /^\s*(?:\$?t\(\s*['"]([^'"]+)['"]\s*[,)]|['"]([^'"]+)['"]\s*\|\s*transl)/.exec(code) ?? []
  const key = called ?? piped
  return key ? keyLabel(key) : '…'
}

/** The elements of an HTML, Vue, Svelte, Angular or server-side template. */
export function tagsInMarkup(source: string, file: string, firstLine = 1): Tag[] {
  const text = maskComponents(file.endsWith('.svelte') ? maskBraces(source) : source, file)
  const plain = (value: string) =>
    unmasked(value).replace(/\{\{([^{}]*)\}\}|<%[^%]*%>/g, (_, code = '') => computed(code))
  const tags: Tag[] = []
  let open: Tag | undefined
  let [line, counted] = [firstLine, 0]
  parseHtml(text, (parser) => ({
    onopentag(name, given) {
      for (; counted < parser().startIndex; counted++) if (text[counted] === '\n') line++
      const attributes = new Map<string, string>()
      for (const [key, value] of Object.entries(given)) {
        const bound = /^(?:v-bind)?:(.+)|^\[(?:attr\.)?([^(].*)\]$/.exec(key)?.slice(1).find(Boolean)
        const literal = /^'([^']*)'$|^(true|false|\d+)$/.exec(value)?.slice(1).find(Boolean)
        attributes.set(bound ?? key, bound ? unmasked(literal ?? computed(value)) : plain(value))
      }
      tags.push((open = { name: unmasked(name), attributes, text: '', line, parent: open }))
    },
    ontext: (data) => void (/^(?:script|style)$/.test(open?.name ?? '') || addText(open, plain(data))),
    onclosetag: () => void (open = open?.parent),
  }))
  return tags
}

/** The text of `formatMessage({ defaultMessage })`, or for `t('cart.save')` its key. */
function translated(node: t.Node): string {
  if (!isCall(node) || !/^(?:\$?t|translate|formatMessage)$/.test(namesOf(node.callee).at(-1)!)) return ''
  const [message] = node.arguments
  const key = literalOf(propertyOf(message, 'id') ?? message)
  return literalOf(propertyOf(message, 'defaultMessage')) ?? (key ? keyLabel(key) : '')
}

function shown(node: t.Node): string {
  if (node.type === 'JSXExpressionContainer') return shown(node.expression)
  if (node.type === 'NumericLiteral' || node.type === 'BooleanLiteral') return String(node.value)
  return translated(node) || sketchOf(node)
}

function attributesOf({ openingElement }: t.JSXElement): Tag['attributes'] {
  const attributes = new Map<string, string>()
  for (const each of openingElement.attributes) {
    const isSpread = each.type === 'JSXSpreadAttribute'
    if (!isSpread) attributes.set(jsxNames(each.name)[0]!.toLowerCase(), each.value ? shown(each.value) : '')
    // `{...register('email')}` names the field.
    const call = isSpread ? each.argument : each.value?.type === 'JSXExpressionContainer' && each.value.expression
    const name =
      call &&
      isCall(call) &&
      /^(?:register|get(?:Field|Input)Props)$/.test(namesOf(call.callee).at(-1)!) &&
      literalOf(call.arguments[0])
    if (name) attributes.set('name', name)
  }
  return attributes
}

/** Adds what one node of a walk says about JSX elements to those found so far. */
export function noteJsx(tags: Map<t.Node, Tag>, node: t.Node, above: readonly t.Node[]): void {
  if (node.type === 'JSXText' || node.type === 'JSXExpressionContainer') {
    const text = node.type === 'JSXText' ? node.value : (literalOf(node.expression) ?? translated(node.expression))
    if (text.trim()) addText(tags.get(above.at(-1)!), text)
  } else if (node.type === 'JSXElement') {
    const attributes = attributesOf(node)
    const parent = tags.get(above.findLast((each) => each.type === 'JSXElement')!)
    if (attributes.has('defaultmessage')) addText(parent, attributes.get('defaultmessage')!)
    tags.set(node, {
      name: jsxNames(node.openingElement.name).join('.'),
      attributes,
      text: '',
      line: lineOf(node),
      parent,
    })
  }
}
