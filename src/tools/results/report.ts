import { basename } from 'node:path'
import { changesIn } from '../../diagnose/across/history.ts'
import { keptReport } from '../../store/kept-report.ts'
import type { Store } from '../../store/store.ts'
import { totals, type RunRecord } from '../../trace/run.ts'
import { formatDuration, joinWords } from '../../trace/text.ts'
import type { Reply } from '../reply.ts'
import type { Context } from '../tool.ts'
import { failureReport } from './failures.ts'
import type { Paging } from './pages.ts'

/** Many MCP clients cut a call at 60 s. */
export const MCP_WAIT_MS = 40_000

export const hasFailures = ({ specs }: RunRecord) =>
  specs.some(({ failure, tests }) => failure || tests.some((test) => test.failure))

function verdictOf(run: RunRecord): [string, Reply['exit']] {
  const { passed, failed } = totals(run.specs)
  const sofar = `${passed} passed, ${failed} failed`
  const isBroken = failed > 0 || run.specs.some(({ error }) => error)
  if (run.state === 'running') return [`RUNNING: ${sofar} so far`, isBroken ? 1 : 0]
  if (run.error) return [`ERROR ${run.error.message}`, 2]
  if (run.state !== 'finished') return [`${run.state.toUpperCase()} after ${sofar}`, 2]
  const gap = run.incomplete && `INCOMPLETE: ${run.incomplete}`
  if (isBroken) return [joinWords('FAILED', failed > 0 && `${failed} of ${passed + failed}`, gap && `· ${gap}`), 1]
  if (gap) return [gap, 2]
  if (passed) return [`PASSED ${passed}`, 0]
  // With more shards than specs, some shards have nothing to do.
  return run.shard?.suiteSize && !run.shard.specs.length ? ['PASSED 0: this shard has no spec', 0] : ['NO TEST RAN', 2]
}

/** The built file's name holds a hash of its code and of all that it loads. */
const version = basename(import.meta.filename)

async function findingsOf(store: Store, run: RunRecord) {
  const { newlyFailing, fixed } = changesIn(store, run)
  const ids = (tests: typeof fixed) => tests.map(({ id }) => id)
  // A pass does not pay for loading the rules.
  const { causes, sources = [] } = hasFailures(run)
    ? await (await import('./causes.ts')).causesOf(store, run, new Set(newlyFailing))
    : {}
  return { report: { newlyFailing: ids(newlyFailing), fixed: ids(fixed), causes }, sources }
}

/** The verdict of a run and the cause of each failure: the reply of `run`, and of `results` by default. */
export async function runReport(
  run: RunRecord,
  { store, env }: Pick<Context, 'store' | 'env'>,
  paging?: Paging & { call?: string; isPart?: boolean },
): Promise<Reply> {
  const [verdict, exit] = verdictOf(run)
  const { flaky, skipped, pending } = totals(run.specs)
  const make = () => findingsOf(store, run)
  const { newlyFailing, fixed, causes } = paging?.isPart
    ? (await make()).report
    : await keptReport(store, run, { version, env, make })
  const counts = Object.entries({ flaky, skipped, pending, 'newly failing': newlyFailing.length, fixed: fixed.length })
  const head = [
    [verdict, ...counts.flatMap(([name, count]) => (count ? `${count} ${name}` : []))].join(', '),
    joinWords(run.state !== 'running' && formatDuration(run.durationMs), run.mode),
    `run ${run.runId}`,
    ...(run.notes ?? []),
  ]
  const maxTokens = run.request?.maxTokens as number | undefined
  const failures = causes && failureReport(store, run, causes, paging ?? { maxTokens })
  const more = [run.state === 'running' && `results ${run.runId} --wait end`, ...(failures?.more ?? [])].filter(Boolean)
  return {
    parts: [
      head.filter(Boolean).join(' · '),
      { data: [run.error?.detail, failures?.text].filter(Boolean).join('\n') },
      more.length > 0 && `more   ${more.join(' · ')}`,
    ],
    json: { ...run, ...failures?.json, newlyFailing, fixed },
    exit,
  }
}
