import type * as t from '@babel/types'
import { isCall, isMember, keyOf, unwrap, type Call } from '../ast.ts'

const words = (text: string) => new Set(text.split(/\s+/))

export const CYPRESS_COMMANDS = words(`and as blur check children clear clearAllCookies clearAllLocalStorage
  clearAllSessionStorage clearCookie clearCookies clearLocalStorage click clock closest contains dblclick debug document
  each end env eq exec filter find first fixture focus focused get getAllCookies getAllLocalStorage getAllSessionStorage
  getCookie getCookies go hash intercept invoke its last location log mount next nextAll nextUntil not on once origin
  parent parents parentsUntil pause press prev prevAll prevUntil prompt readFile reload request rightclick root
  screenshot scrollIntoView scrollTo select selectFile session setCookie shadow should siblings spread spy stub submit
  task then tick title trigger type uncheck url viewport visit wait window within wrap writeFile`)

export const SELECTOR_COMMANDS = words('get find children closest filter parents siblings')

export interface Command {
  name: string
  call: Call
  /** The command before it in its chain. */
  previous?: Command
}

/** Each call of a chain asks for all before it. */
const known = new WeakMap<t.Node, Command | undefined>()

/** The Cypress command that this node calls, when its chain starts at `cy`. */
export function commandOf(node: t.Node): Command | undefined {
  if (!isCall(node) || !isMember(node.callee)) return
  if (known.has(node)) return known.get(node)
  const subject = unwrap(node.callee.object)
  const previous = commandOf(subject)
  const isCypress = previous || (subject.type === 'Identifier' && subject.name === 'cy')
  // What follows `cy.stub()` is Sinon's.
  const command =
    isCypress && !/^(?:stub|spy)$/.test(previous?.name ?? '')
      ? { name: keyOf(node.callee) ?? '', call: node, previous }
      : undefined
  known.set(node, command)
  return command
}

/** A command and those before it, last first. */
export function chainOf(last: Command | undefined): Command[] {
  const chain: Command[] = []
  for (let command = last; command; command = command.previous) chain.push(command)
  return chain
}

/** The line of the command's own name, which in a long chain is not the chain's first. */
export const commandLine = ({ call }: Command) => call.callee.loc!.end.line
