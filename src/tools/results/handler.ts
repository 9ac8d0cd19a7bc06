import { setTimeout as sleep } from 'node:timers/promises'
import { UserError } from '../../platform/errors.ts'
import { namesTest, resolveRun, resolveTarget } from '../../store/target.ts'
import type { RunRecord } from '../../trace/run.ts'
import { joinWords } from '../../trace/text.ts'
import type { Context, Handler } from '../tool.ts'
import { contains, flagsOf } from './filters.ts'
import { ranking, runList, testHistory } from './history.ts'
import { hasFailures, MCP_WAIT_MS, runReport } from './report.ts'
import type { params } from './tool.ts'

const POLL_MS = 100

async function waitFor(
  until: 'end' | 'failure',
  runId: string | undefined,
  { store, signal, via }: Context,
): Promise<string> {
  const deadline = via === 'mcp' ? Date.now() + MCP_WAIT_MS : Infinity
  // A run that is still starting has not been marked as the one used last.
  const newest = store.lastRun('test')
  let run = !runId && newest?.state === 'running' ? newest : store.readRun(runId)
  const isOver = () => run.kind === 'live' || run.state !== 'running' || (until === 'failure' && hasFailures(run))
  while (!isOver() && Date.now() < deadline && !signal.aborted) {
    await sleep(POLL_MS)
    run = store.readRun(run.runId)
  }
  return run.runId
}

function narrowed(run: RunRecord, part: string | undefined): RunRecord {
  const specs = run.specs.filter(({ spec }) => contains(spec, part))
  if (part && !specs.length)
    throw new UserError(`No spec of ${run.runId} has that in its path. --view tests lists them.`)
  return { ...run, specs }
}

const handler: Handler<typeof params> = async (args, context) => {
  const { store } = context
  const { view = args.against ? 'compare' : args.state || args.title ? 'tests' : undefined, attempt } = args
  if (args.error !== undefined) return (await import('./compare.ts')).pastedError(args.error, args)
  if (view === 'runs') return runList(store, args)
  if (view === 'flaky' || view === 'slow') return ranking(store, view, args)

  let target = args.target?.trim() ?? ''
  if (args.wait) {
    const named = /^r\d+(?=:|$)/i.exec(target)?.[0].toLowerCase()
    const runId = await waitFor(args.wait, named, context)
    if (!named) target = target ? `${runId}:${target}` : runId
  }
  const one = () => resolveTarget(store, { target, attempt })
  if (view === 'history') return testHistory(store, one())
  if (view === 'compare') return (await import('./compare.ts')).compare(store, one(), args.against)
  const test = namesTest(target) ? resolveTarget(store, { target, attempt: view ? undefined : attempt }) : undefined
  const used = test?.run ?? resolveRun(store, target)
  const run = (used.kind === 'live' && !target && (view || args.spec) && store.lastRun('test')) || used
  if (run.kind === 'live') return (await import('./detail.ts')).liveReport(store, run)
  if (view === 'tests') return (await import('./tests.ts')).testList(store, narrowed(run, args.spec), args)
  if (test || attempt !== undefined) return (await import('./detail.ts')).detail(store, test ?? one())
  return runReport(narrowed(run, args.spec), context, {
    ...args,
    isPart: !!args.spec,
    call: joinWords(`results ${run.runId}`, flagsOf(args)),
  })
}
export default handler
