import type * as t from '@babel/types'
import { isCall, isFunction, lineOf, namesOf, parseCode, piecesOf, walk, type Call } from '../ast.ts'
import { declaredBy, type SpecNode } from '../spec-tree.ts'
import { brittleness, isRandom, mayAssert } from './checks.ts'
import { chainOf, commandLine, commandOf, SELECTOR_COMMANDS, type Command } from './commands.ts'

export const FIXES = {
  'brittle-selector': 'Give the element a data-cy attribute, or find it by its role or text',
  'fixed-wait': 'Wait for the request with cy.intercept(…).as() and cy.wait("@alias"), or assert on what appears',
  'no-assertion': 'End the test with a .should() on what the user would see',
  'await-cy': 'Cypress commands are not promises: drop async and await, and use .then()',
  'unsafe-choice': 'Select a known option by its text or value',
  only: 'Remove .only: it keeps the other tests of the spec from running',
  skip: 'Repair the test or delete it',
  'ui-login': 'Wrap the login in cy.session(), so that it runs once',
  'long-test': 'Split it into tests that each check one thing',
} as const

export interface Smell {
  rule: keyof typeof FIXES
  line: number
  /** What was found. It quotes the spec. */
  message: string
  fix: string
  /** The first and last line of the test or hook that holds it. */
  within?: [number, number]
}

const MAX_COMMANDS = 50

/** A test or a hook. */
interface Block {
  name: string
  /** Whether it is a test that runs. */
  isTest: boolean
  commands: number
  asserts: boolean
}

const smell = (rule: Smell['rule'], line: number, message: string, block?: t.Node): Smell => ({
  rule,
  line,
  message,
  fix: FIXES[rule],
  ...(block && { within: [lineOf(block), block.loc!.end.line] }),
})

/** What the variables that a spec has declared so far hold. */
class Variables {
  readonly #constants = new Map<string, t.Node>()
  readonly #random = new Set<string>()

  declare({ kind, declarations }: t.VariableDeclaration): void {
    for (const { id, init } of declarations) {
      if (id.type !== 'Identifier' || !init || isFunction(init)) continue
      if (this.isRandom(init)) this.#random.add(id.name)
      else if (kind === 'const') this.#constants.set(id.name, init)
    }
  }

  isRandom = (node: t.Node) => isRandom(node, this.#random)

  argumentOf({ call }: Command): t.Node | undefined {
    const [first] = call.arguments
    return (first?.type === 'Identifier' && this.#constants.get(first.name)) || first
  }

  /** The fixed text that these commands are given. */
  textOf = (commands: Command[]) => commands.map((each) => piecesOf(this.argumentOf(each) ?? each.call).join('')).join()
}

/** What is wrong with a command by itself. */
function faultOf(command: Command, variables: Variables, text: string): [Smell['rule'], string] | undefined {
  const { name } = command
  const argument = variables.argumentOf(command)
  if (name === 'wait') {
    const isTime =
      argument?.type === 'NumericLiteral' || (argument?.type === 'BinaryExpression' && argument.operator === '*')
    if (isTime) return ['fixed-wait', `cy.wait(${text.slice(argument.start!, argument.end!)}) waits for a fixed time`]
  } else if (SELECTOR_COMMANDS.has(name) || name === 'xpath') {
    const selector = variables.textOf([command])
    const why = name === 'xpath' ? 'is an XPath' : brittleness(selector)
    if (why) return ['brittle-selector', `${selector} ${why}`]
  } else if (
    name === 'select' ||
    (name === 'eq' && /option|select|dropdown/i.test(variables.textOf(chainOf(command))))
  ) {
    if (
      !argument ||
      argument.type === 'NullLiteral' ||
      (argument.type === 'Identifier' && argument.name === 'undefined')
    )
      return ['unsafe-choice', `${name}() is given no option`]
    if (variables.isRandom(argument)) return ['unsafe-choice', `${name}() is given a random option`]
  }
}

/** A spec about the login form has to use it. */
const isAboutLogin = (text: string, file: string) =>
  /log.?in|sign.?(?:in|up)|auth|register|password/i.test(
    file.split('/').at(-1)! + /(?:describe|context)\((.*)/.exec(text)?.[1],
  )

/** The smells of a spec, by line. Throws a `UserError` when it does not parse. */
export function lintSpec(text: string, file: string): Smell[] {
  const smells: Smell[] = []
  const blocks = new Map<t.Node, Block>()
  const variables = new Variables()
  const logins: Smell[] = []
  let hookLogsIn = false

  function readDeclaration(node: Call, { kind, name, label, line, only, skip }: SpecNode): void {
    if (only) smells.push(smell('only', line, `${kind} "${label}" is marked .only`, node))
    else if (skip) smells.push(smell('skip', line, `${kind} "${label}" is skipped`, node))
    const isTest = kind === 'test' && isFunction(node.arguments.at(-1)) && !skip
    if (kind !== 'suite') blocks.set(node, { name, isTest, commands: 0, asserts: false })
  }

  function readLogin(command: Command, above: readonly t.Node[], owner?: t.Node): void {
    const inSession = above.some((each) => commandOf(each)?.name === 'session')
    if (inSession || logins.some(({ within }) => owner && within?.[0] === lineOf(owner))) return
    hookLogsIn ||= owner
      ? blocks.get(owner)!.name === 'beforeEach'
      : above.some((each) => isCall(each) && namesOf(each.callee)[1] === 'Commands')
    logins.push(smell('ui-login', commandLine(command), 'logs in through the form, with no cy.session', owner))
  }

  walk(parseCode(text, file).program, (node, above) => {
    if (node.type === 'VariableDeclaration') return variables.declare(node)
    if (!isCall(node) && node.type !== 'AwaitExpression' && node.type !== 'ThrowStatement') return
    const declared = declaredBy(node)
    if (declared) return readDeclaration(node as Call, declared)

    const owner = above.findLast((each) => blocks.has(each))
    const [block, command] = [owner && blocks.get(owner), commandOf(node)]
    if (node.type === 'AwaitExpression' && commandOf(node.argument))
      smells.push(smell('await-cy', lineOf(node), 'await on a Cypress command', owner))
    if (block) block.asserts ||= isCall(node) ? mayAssert(node, command) : node.type === 'ThrowStatement'
    if (!command) return
    if (block && !command.previous) block.commands++
    const fault = faultOf(command, variables, text)
    if (fault) smells.push(smell(fault[0], commandLine(command), fault[1], owner))
    if (command.name === 'type' && /passw/i.test(variables.textOf(chainOf(command.previous))))
      readLogin(command, above, owner)
  })

  for (const [node, { isTest, commands, asserts }] of blocks) {
    if (isTest && !asserts) smells.push(smell('no-assertion', lineOf(node), 'the test checks nothing', node))
    if (isTest && commands > MAX_COMMANDS)
      smells.push(smell('long-test', lineOf(node), `the test has ${commands} commands`, node))
  }
  const repeatsLogin = hookLogsIn || (logins.filter(({ within }) => within).length > 1 && !text.includes('cy.session('))
  return [...smells, ...(repeatsLogin && !isAboutLogin(text, file) ? logins : [])].sort((a, b) => a.line - b.line)
}

/** The smells that can explain a failure with this message on this line. */
export function smellsBehind(smells: Smell[], line: number, message: string): Smell[] {
  return smells.filter(({ rule, line: at, within: [from, to] = [at, at] }) => {
    if (line < from || line > to || at > line) return false
    if (rule === 'brittle-selector') return at === line && /Expected to find|single element|too many/i.test(message)
    if (rule === 'unsafe-choice') return at === line || /expected/i.test(message)
    if (rule === 'fixed-wait') return line - at <= 3
    return rule === 'await-cy'
  })
}
