import type * as t from '@babel/types'
import {
  isCall,
  isMember,
  keyOf,
  literalOf,
  namesOf,
  parseCode,
  piecesOf,
  propertyOf,
  sketchOf,
  walk,
  type Call,
} from '../ast.ts'
import { chainOf, commandOf, CYPRESS_COMMANDS, SELECTOR_COMMANDS, type Command } from './commands.ts'

export interface Fact {
  /**
   * `arrival` is a URL that an assertion expects or a page object names, `command` a use of a custom command, and `text` what an
   * element is found by.
   */
  kind: 'visit' | 'arrival' | 'request' | 'intercept' | 'fixture' | 'command' | 'definition' | 'selector' | 'text'
  /** `…` stands for each computed piece. */
  text: string
  line: number
  /** Kept when the text is computed, so that it can be worked out from other files. */
  node?: t.Node
}

const textOf = (node: t.Node) => (node.type === 'RegExpLiteral' ? `/${node.pattern}/` : sketchOf(node))

type Note = (kind: Fact['kind'], node: t.Node | null | undefined, prefix?: string) => void

const OPENS = /^(?:visit|navigate|goTo|open)/
const isPath = (node?: t.Node | null) => !!node && /^#?\//.test(piecesOf(node)[0] ?? '')

/** The page of a page object, as in `url = '/cart'`, or the one that a helper is told to open. */
function pageUrlIn(node: t.Node, above: readonly t.Node[]): t.Node | undefined {
  if (isCall(node))
    return OPENS.test(namesOf(node.callee).at(-1)!) && isPath(node.arguments[0]) ? node.arguments[0] : undefined
  if (node.type !== 'ObjectProperty' && node.type !== 'ClassProperty') return
  // In the options of a call, it is a request's.
  return keyOf(node) === 'url' && isPath(node.value) && !isCall(above.at(-2)) ? node.value! : undefined
}

function readCommand(command: Command, note: Note): void {
  const { name, call } = command
  const [first, second] = call.arguments
  const method = /^(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)$/i.exec(literalOf(first) ?? '')?.[0]
  const url = method
    ? second
    : (['url', 'pathname', 'path'].map((key) => propertyOf(first, key)).find(Boolean) ?? first)
  if (name === 'visit' || name === 'request') note(name, url)
  else if (name === 'intercept') {
    note(name, url, `${method ?? literalOf(propertyOf(first, 'method')) ?? ''} `.trimStart())
    note('fixture', propertyOf(call.arguments.at(-1), 'fixture'))
  } else if (name === 'fixture') note(name, first)
  else if (SELECTOR_COMMANDS.has(name)) note('selector', first)
  else if (name === 'contains') {
    const hasSelector = second && second.type !== 'ObjectExpression'
    note('selector', hasSelector ? first : undefined)
    note('text', hasSelector ? second : first)
  } else if (name === 'should' || name === 'and') {
    const isAboutUrl = /^(?:url|location|hash)$/.test(chainOf(command).at(-1)!.name)
    if (isAboutUrl && /^(?:eq|equal|include|contain)/.test(literalOf(first) ?? '')) note('arrival', second)
  } else if (!CYPRESS_COMMANDS.has(name)) {
    note('command', undefined, name)
    // Such as `cy.getBySel('save')`.
    if (OPENS.test(name) && isPath(first)) note('arrival', first)
    if (/^(?:get|find|data|by)/.test(name)) note('text', propertyOf(second, 'name') ?? first)
  }
}

/** Playwright, Testing Library and supertest. */
function readOtherCall(call: Call, note: Note): void {
  const names = namesOf(call.callee)
  const [name, [first, second]] = [names.at(-1)!, call.arguments]
  const isHttp =
    /^(?:get|post|put|patch|delete)$/.test(name) &&
    isMember(call.callee) &&
    (isCall(call.callee.object) || /^(?:request|agent|api|supertest)$/.test(names.at(-2)!))
  if (/^Cypress\.Commands\.add(?:Query)?$/.test(names.join('.'))) note('definition', first)
  else if (name === 'goto') note('visit', first)
  else if (name === 'toHaveURL' || name === 'waitForURL') note('arrival', first)
  else if (isHttp && first && textOf(first).includes('/')) note('request', first)
  else if (name === 'locator' || (names[0] === 'page' && /^(?:click|fill|check)$/.test(name))) note('selector', first)
  else if (/^(?:get|find|query)(?:All)?By/.test(name))
    note('text', name.endsWith('Role') ? propertyOf(second, 'name') : first)
}

const TELLING = new Set(['CallExpression', 'OptionalCallExpression', 'ObjectProperty', 'ClassProperty', 'JSXAttribute'])

/** What a test file, a support file or a page object does. Throws a `UserError` when it does not parse. */
export function readSpecFacts(text: string, file: string): Fact[] {
  const { program } = parseCode(text, file)
  const facts: Fact[] = []
  const isEndToEnd = /(?:^|\/)(?:cypress|e2e|playwright)\/|\.cy\./.test(file)
  walk(program, (node, above) => {
    if (!TELLING.has(node.type)) return
    const note: Note = (kind, value, prefix = '') => {
      if (!value && !prefix) return
      const shown = prefix + (value ? textOf(value) : '')
      const line = (isCall(node) ? node.callee : node).loc!.end.line
      facts.push({ kind, text: shown, line, ...(shown.includes('…') && { node: value! }) })
    }
    const command = commandOf(node)
    if (command) readCommand(command, note)
    else if (isEndToEnd && pageUrlIn(node, above)) note('arrival', pageUrlIn(node, above))
    else if (isCall(node)) readOtherCall(node, note)
    else if (
      node.type === 'JSXAttribute' &&
      node.name.name === 'initialEntries' &&
      node.value?.type === 'JSXExpressionContainer'
    ) {
      if (node.value.expression.type === 'ArrayExpression') note('visit', node.value.expression.elements[0])
    }
  })
  return facts.sort((a, b) => a.line - b.line)
}
