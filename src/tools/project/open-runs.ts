// The actions of `window` that start a run or wait for one.
import { relative } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { OpenCypress } from '../../cypress/open/cypress.ts'
import { LiveSessions } from '../../live/sessions.ts'
import { UserError } from '../../platform/errors.ts'
import { findSpecs } from '../../source/find-specs.ts'
import { quote } from '../../steps/grammar/format.ts'
import { loadSteps } from '../../steps/flows.ts'
import { totals } from '../../trace/run.ts'
import type { Reply } from '../reply.ts'
import { MCP_WAIT_MS, runReport } from '../results/report.ts'
import { readNames } from '../run/named.ts'
import type { Context } from '../tool.ts'
import { Opened, WINDOW_APP } from './open.ts'

/** Polls until `find` gives something, the time is up or the caller has gone. */
async function until<T>(context: Context, ms: number, find: () => T | Promise<T>): Promise<T | undefined> {
  for (const end = Date.now() + ms; Date.now() < end && !context.signal.aborted; await sleep(50)) {
    const found = await find()
    if (found) return found
    context.host.use(Opened).require()
  }
}

/** The proof of a start is that the page has listed the spec's tests anew. */
async function started(
  cypress: OpenCypress,
  spec: string,
  context: Context,
  start: () => Promise<unknown>,
  retry?: () => Promise<unknown>,
): Promise<Reply> {
  const before = cypress.run
  const supportFile = cypress.config?.supportFile
  await cypress.call('forgetBundles', supportFile ? relative(context.root, supportFile) : null)
  await start()
  const run = await until(context, MCP_WAIT_MS, async () => {
    if (cypress.run !== before && cypress.run?.spec === spec) return cypress.run
    if (cypress.fault) throw new UserError(`The run cannot be stored. ${cypress.fault}`)
    await retry?.()
  })
  if (!run) throw new UserError('The spec has not started. `window screenshot` shows what the window has instead.')
  const { runId } = run.record
  const previous = before?.record.runId
  return {
    parts: [
      `STARTED run ${runId}${previous ? `, after ${previous}` : ''}`,
      { data: spec },
      'more   window wait · window',
    ],
    json: { runId, previous, spec },
  }
}

export async function rerun(
  cypress: OpenCypress,
  { clear, keep }: { clear?: string; keep?: string },
  context: Context,
) {
  const { spec } = await cypress.call('state')
  if (!spec) throw new UserError('The window shows no spec. Choose one with `window spec PATH`.')
  if (keep && !clear) throw new UserError('--keep names what --clear spares. Add --clear all.')
  const cleared = clear && (await clearApp(cypress, clear, keep, context))
  const reply = await started(cypress, spec, context, async () => {
    const problem = await cypress.call('restart')
    if (problem) throw new UserError(problem)
  })
  return { ...reply, parts: reply.parts.toSpliced(2, 0, cleared && `clear  ${cleared}`) }
}

async function clearApp(
  cypress: OpenCypress,
  clear: string,
  keep: string | undefined,
  { root, env, host, signal }: Context,
) {
  const kinds = clear
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean)
  const source = ['clear', ...kinds.map(quote), ...(keep ? ['--keep', quote(keep)] : [])].join(' ')
  const { outcomes } = await host
    .use(LiveSessions)
    .run(loadSteps(source, { root, env }), { app: WINDOW_APP, env, signal })
  const { failure, note } = outcomes[0]!
  if (failure) throw new UserError("The app's state could not be cleared, so nothing was run.", failure.message)
  // `cy.session` would put back what was just cleared.
  if (kinds.includes('all') && !keep) await cypress.call('forgetSessions')
  return note
}

export async function chooseSpec(cypress: OpenCypress, given: string | undefined, context: Context): Promise<Reply> {
  const { root, cwd } = context
  if (!given) throw new UserError('Name the spec: `window spec PATH`.')
  const shown = (await cypress.call('state')).spec
  const [name] = await readNames([given], root, cwd)
  const all = await findSpecs(root, cypress.config!)
  const matching = all.filter(name!.matches)
  if (matching.length !== 1 || name!.line !== undefined) {
    const some = (matching.length ? matching : all).slice(0, 10).join('\n')
    throw new UserError('The window runs one whole spec at a time. Name one of these:', some || 'There are none.')
  }
  const spec = matching[0]!
  if (spec === shown) return rerun(cypress, {}, context)
  const choose = () => cypress.call('choose', spec)
  // Cypress goes back to its list when it has not yet seen a new file.
  return started(cypress, spec, context, choose, () =>
    sleep(250)
      .then(choose)
      .catch(() => {}),
  )
}

export async function wait(what: string | undefined, seconds: number | undefined, context: Context): Promise<Reply> {
  if (what !== undefined && what !== 'end' && what !== 'failure')
    throw new UserError('`window wait` takes end or failure.')
  const opened = context.host.use(Opened)
  const cypress = opened.require()
  const limit = Math.min((seconds ?? Infinity) * 1000 || 1, context.via === 'mcp' ? MCP_WAIT_MS : Infinity)
  const run = await until(context, limit, () => {
    if (!cypress.run) return undefined
    const { runId, state, specs } = cypress.run.record
    const told = opened.told?.runId === runId ? opened.told : { failures: 0, hasEnded: false }
    const now = { runId, failures: totals(specs).failed, hasEnded: state !== 'running' }
    const isNews = now.hasEnded ? !told.hasEnded : what === 'failure' && now.failures > told.failures
    if (isNews) opened.told = now
    return isNews ? cypress.run : undefined
  })
  if (run) return runReport(run.ledger.writer.stored(), context)
  const running = cypress.run?.record.state === 'running' ? cypress.run.record.runId : undefined
  return {
    parts: [
      `NOTHING NEW: ${running ? `run ${running} is still going` : 'no run has started'}`,
      'more   window wait · window',
    ],
    json: { timedOut: true, running },
    exit: 2,
  }
}
