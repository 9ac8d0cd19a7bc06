import type * as t from '@babel/types'
import { isCall, literalOf, namesOf, walk, type Call } from '../ast.ts'
import { CYPRESS_COMMANDS, type Command } from './commands.ts'

/** Why a selector breaks when the page's looks change, if it does. */
export function brittleness(selector: string): string | undefined {
  const bare = selector.replace(/\[[^\]]*\]/g, '[]')
  if (/:nth-|:eq\(/.test(bare)) return 'depends on a position'
  if (
    /\.(?:css|sc|svelte|jsx|emotion)-\w{4,}|\.jss\d|\.[\w-]*__(?=\w*\d)\w{5,}|\.makeStyles-|#(?:mui|radix|headlessui|ember|mat-[a-z]+)-?\\?:?r?\d/.test(
      bare,
    )
  ) {
    return 'uses a generated name'
  }
  if (
    bare.split(',').some(
      (one) =>
        one
          .trim()
          .split(/[\s>+~]+/)
          .filter((step) => !/[[#]/.test(step)).length > 3,
    )
  ) {
    return 'depends on the nesting of the page'
  }
  if (
    /\.(?:Mui\w+-|ant-|(?:btn|bg|text|[mp][xytblr]?|col|w|h)-(?:\d|primary|secondary|danger|sm|lg|md|[a-z]+-\d))/.test(
      bare,
    ) &&
    !/[[#]/.test(bare)
  ) {
    return 'depends on styling'
  }
}

export function isRandom(node: t.Node, randomNames: Set<string>): boolean {
  let found = false
  walk(node, (each) => {
    const name = isCall(each) ? namesOf(each.callee).join('.') : ''
    found ||=
      /random|_\.(?:sample|shuffle)|arrayElement/i.test(name) ||
      (each.type === 'Identifier' && randomNames.has(each.name))
  })
  return found
}

/** Whether a call may check something. A helper or a custom command may, unseen. */
export function mayAssert(call: Call, command: Command | undefined): boolean {
  if (command)
    return /^(?:should|and|contains|wait)$/.test(command.name)
      ? command.name !== 'wait' || !!literalOf(call.arguments[0])
      : !CYPRESS_COMMANDS.has(command.name)
  const [first = '', ...rest] = namesOf(call.callee)
  return first !== ''
    ? !/^(?:Cypress|JSON|Math|Object|Date|console|String|Number)$/.test(first)
    : rest.some((name) => /should|verify|assert|expect/i.test(name))
}
