import type * as t from '@babel/types'
import { isCall, isFunction, lineOf, namesOf, parseCode, piecesOf, walk } from '../ast.ts'
import { declaredBy } from '../spec-tree.ts'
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

/** The smells of a spec, by line. Throws a `UserError` when it does not parse. */
export function lintSpec(text: string, file: string): Smell[] {
  const smells: Smell[] = []
  const known = new Map<t.Node, Command | undefined>()
  const blocks = new Map<t.Node, { name: string; isTest: boolean; commands: number; asserts: boolean }>()
  const constants = new Map<string, t.Node>()
  const randomNames = new Set<string>()
  const logins: Smell[] = []
  let hookLogsIn = false
  const valueOf = (node?: t.Node) => (node?.type === 'Identifier' && constants.get(node.name)) || node
  const smell = (rule: Smell['rule'], line: number, message: string, block?: t.Node): Smell => ({
    rule,
    line,
    message,
    fix: FIXES[rule],
    ...(block && { within: [lineOf(block), block.loc!.end.line] }),
  })

  walk(parseCode(text, file).program, (node, above) => {
    const holder = () => above.findLast((each) => blocks.has(each))
    if (node.type === 'VariableDeclaration') {
      for (const { id, init } of node.declarations) {
        if (id.type !== 'Identifier' || !init || isFunction(init)) continue
        if (isRandom(init, randomNames)) randomNames.add(id.name)
        else if (node.kind === 'const') constants.set(id.name, init)
      }
    } else if (node.type === 'AwaitExpression' && commandOf(node.argument, known)) {
      smells.push(smell('await-cy', lineOf(node), 'await on a Cypress command', holder()))
    } else if (node.type === 'ThrowStatement' && holder()) blocks.get(holder()!)!.asserts = true
    if (!isCall(node)) return

    const declared = declaredBy(node)
    if (declared) {
      const rule = declared.only ? 'only' : declared.skip && 'skip'
      if (rule)
        smells.push(
          smell(
            rule,
            declared.line,
            `${declared.kind} "${declared.label}" is ${rule === 'only' ? 'marked .only' : 'skipped'}`,
            node,
          ),
        )
      const hasBody = isFunction(node.arguments.at(-1)) && !declared.skip
      if (declared.kind !== 'suite')
        blocks.set(node, {
          name: declared.name,
          isTest: declared.kind === 'test' && hasBody,
          commands: 0,
          asserts: false,
        })
      return
    }
    const [command, owner] = [commandOf(node, known), holder()]
    const block = owner && blocks.get(owner)
    if (block) block.asserts ||= mayAssert(node, command)
    if (!command) return
    if (block && !command.previous) block.commands++
    const report = (rule: Smell['rule'], message: string) =>
      smells.push(smell(rule, commandLine(command), message, owner))
    const argument = valueOf(node.arguments[0])
    const selects = (each: Command) => piecesOf(valueOf(each.call.arguments[0]) ?? each.call).join('')

    if (
      command.name === 'wait' &&
      argument &&
      (argument.type === 'NumericLiteral' || (argument.type === 'BinaryExpression' && argument.operator === '*'))
    ) {
      report('fixed-wait', `cy.wait(${text.slice(argument.start!, argument.end!)}) waits for a fixed time`)
    } else if (SELECTOR_COMMANDS.has(command.name)) {
      const why = brittleness(selects(command))
      if (why) report('brittle-selector', `${selects(command)} ${why}`)
    } else if (command.name === 'xpath') {
      report('brittle-selector', `${selects(command)} is an XPath`)
    } else if (
      command.name === 'select' ||
      (command.name === 'eq' && /option|select|dropdown/i.test(chainOf(command).map(selects).join()))
    ) {
      const isNull =
        !argument ||
        argument.type === 'NullLiteral' ||
        (argument.type === 'Identifier' && argument.name === 'undefined')
      if (isNull || isRandom(argument, randomNames))
        report('unsafe-choice', `${command.name}() is given ${isNull ? 'no option' : 'a random option'}`)
    } else if (command.name === 'type' && /passw/i.test(chainOf(command.previous).map(selects).join())) {
      const inSession = above.some((each) => commandOf(each, known)?.name === 'session')
      const isShared = block
        ? block.name === 'beforeEach'
        : above.some((each) => isCall(each) && namesOf(each.callee)[1] === 'Commands')
      if (inSession || logins.some(({ within }) => owner && within?.[0] === lineOf(owner))) return
      hookLogsIn ||= isShared
      logins.push(smell('ui-login', commandLine(command), 'logs in through the form, with no cy.session', owner))
    }
  })

  for (const [node, { isTest, commands, asserts }] of blocks) {
    if (isTest && !asserts) smells.push(smell('no-assertion', lineOf(node), 'the test checks nothing', node))
    if (isTest && commands > MAX_COMMANDS)
      smells.push(smell('long-test', lineOf(node), `the test has ${commands} commands`, node))
  }
  // A spec about the login form has to use it.
  const isAboutLogin = /log.?in|sign.?(?:in|up)|auth|register|password/i.test(
    file.split('/').at(-1)! + /(?:describe|context)\((.*)/.exec(text)?.[1],
  )
  const repeatsLogin =
    !isAboutLogin &&
    (hookLogsIn || logins.filter(({ within }) => within).length > 1) &&
    (hookLogsIn || !text.includes('cy.session('))
  return [...smells, ...(repeatsLogin ? logins : [])].sort((a, b) => a.line - b.line)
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
