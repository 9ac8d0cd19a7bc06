import { Probes } from '../../cdp/probes/registry.ts'
import { UserError } from '../../platform/errors.ts'
import { plural } from '../../trace/text.ts'
import { assertTaken, type Action } from '../actions.ts'
import type { Reply } from '../reply.ts'
import type { Context, Handler } from '../tool.ts'
import { arm } from './arm.ts'
import { ADVICE, boundLines, definitionText, stateText } from './describe.ts'
import { heap, profile, search } from './inspect.ts'
import { lens, removeLens } from './lenses.ts'
import { params, type Args } from './tool.ts'

async function list(_: Args, { host, store }: Context): Promise<Reply> {
  const probes = host.use(Probes)
  const { all } = probes
  if (!all.length) return { parts: ['No probe is set. Try: probe log src/cart.ts:12 total'], json: { probes: [] } }
  const states = await probes.statesOf(all)
  const lines = all.flatMap((probe, i) => [
    `${probe.id} ${stateText(probe, states[i]!)} · ${definitionText(probe)}`,
    ...boundLines(store, probe, states[i]!).slice(0, 1),
  ])
  const advice = [...new Set(states.map(({ state }) => state))].flatMap((state) =>
    ADVICE[state] ? `${state}: ${ADVICE[state]}` : [],
  )
  return {
    parts: [
      plural(all.length, 'probe'),
      { data: store.redactSource(lines.join('\n')) },
      ...advice,
      'more   timeline --track probe --track watch',
    ],
    json: store.secrets.redactor().data({ probes: all.map((probe, i) => ({ ...probe, ...states[i] })) }),
  }
}

async function remove({ what = '', expression = '' }: Args, { host, store }: Context): Promise<Reply> {
  if (what.startsWith('@')) return removeLens(store, what)
  const probes = host.use(Probes)
  const known = probes.all.map(({ id }) => id)
  const named = `${what} ${expression}`
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean)
  const ids = named.includes('all') ? known : named
  if (!named.length || ids.some((id) => !known.includes(id))) {
    throw new UserError(
      `\`probe remove\` takes a probe's id, all, or @NAME of a lens. The probes are: ${known.join(', ') || 'none'}.`,
    )
  }
  await probes.remove(ids)
  return { parts: [`Removed ${ids.join(', ') || 'nothing: no probe was set'}.`], json: { removed: ids } }
}

const arming: Action<Args> = { takes: ['what', 'expression', 'if', 'rate', 'app', 'cypress', 'source'], run: arm }

const ACTIONS: Record<NonNullable<Args['action']>, Action<Args>> = {
  log: arming,
  watch: arming,
  trace: arming,
  search: { takes: ['what', 'app', 'source', 'limit'], run: search },
  lens: { takes: ['what', 'expression', 'app', 'source'], run: lens },
  heap: { takes: ['app', 'source', 'snapshot', 'out'], run: heap },
  profile: { takes: ['app', 'source', 'duration', 'during', 'out', 'limit'], run: profile },
  list: { run: list },
  remove: { takes: ['what', 'expression'], run: remove },
}

const handler: Handler<typeof params> = (args, context) => {
  const { action = 'list' } = args
  assertTaken(`probe ${action}`, ACTIONS[action], params, args)
  return ACTIONS[action].run(args, context)
}
export default handler
