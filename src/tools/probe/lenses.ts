import { checkExpression } from '../../cdp/probes/probe.ts'
import { UserError } from '../../platform/errors.ts'
import type { Store } from '../../store/store.ts'
import { plural } from '../../trace/text.ts'
import type { Reply } from '../reply.ts'
import type { Context } from '../tool.ts'
import { runLive } from './session.ts'
import type { Args } from './tool.ts'

const STATE = 'lenses'

const readLenses = (store: Store) => new Map(Object.entries(store.readState<Record<string, string>>(STATE) ?? {}))

function writeLenses(store: Store, lenses: Map<string, string>) {
  if (!store.writeState(STATE, Object.fromEntries(lenses))) throw new UserError(`Cannot write to ${store.dir}.`)
}

/** The expression that is saved as `name` or `@name`. */
export function lensOf(store: Store, name: string): string {
  const lenses = readLenses(store)
  const expression = lenses.get(name.replace(/^@/, ''))
  if (expression) return expression
  throw new UserError(
    'There is no such lens. Save one with `probe lens NAME EXPRESSION`.',
    [...lenses.keys()].join(', '),
  )
}

export function removeLens(store: Store, name: string): Reply {
  lensOf(store, name)
  const lenses = readLenses(store)
  lenses.delete(name.slice(1))
  writeLenses(store, lenses)
  return { parts: [`Removed the lens ${name}.`], json: { removed: [name] } }
}

export async function lens(args: Args, context: Context): Promise<Reply> {
  const { store } = context
  const { expression, source } = args
  const name = args.what?.replace(/^@/, '')
  const lenses = readLenses(store)
  if (!name) {
    const data = [...lenses].map(([each, code]) => `@${each} ${code}`).join('\n')
    const summary = lenses.size
      ? plural(lenses.size, 'saved expression')
      : 'No lens is saved. `probe lens NAME EXPRESSION` saves one.'
    return { parts: [summary, { data }], json: { lenses: Object.fromEntries(lenses) } }
  }
  if (expression === undefined) {
    const step = {
      verb: 'eval',
      args: [lensOf(store, name)],
      flags: source === 'main' ? ({ main: true } as const) : undefined,
    }
    const { value } = (await runLive([step], args, context))[0]!
    return { parts: [{ data: JSON.stringify(value) ?? 'undefined' }], json: { name, value } }
  }
  if (!/^[\p{L}\p{N}_.-]{1,60}$/u.test(name))
    throw new UserError("A lens's name is one word of letters, digits, dots and dashes.")
  checkExpression('The lens', expression)
  if (store.redactSource(expression) !== expression)
    throw new UserError('That expression holds a secret, so it is not saved. Read the value from the app instead.')
  writeLenses(store, lenses.set(name, expression))
  return {
    parts: [`Saved. \`probe lens ${name}\` reads it, and \`probe watch @${name}\` records its changes.`],
    json: { name, expression },
  }
}
