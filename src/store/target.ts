import { UserError } from '../platform/errors.ts'
import type { TraceEvent } from '../trace/events.ts'
import { fullTitle, type Attempt, type RunRecord, type SpecResult, type TestResult } from '../trace/run.ts'
import type { Store } from './store.ts'

/** What a caller names: `f1`, `t3`, `r12`, `r12:f1`, or a part of a test's title. */
export interface TargetQuery {
  target?: string
  attempt?: number
}

export interface Target {
  run: RunRecord
  spec?: SpecResult
  test?: TestResult
  attempt?: Attempt
  /** Names this target in a follow-up call. */
  ref: string
}

export function resolveTarget(store: Store, query: TargetQuery): Target {
  const [, runId, name] = /^(?:(r\d+)(?::|$))?(.*)$/s.exec(query.target ?? '')!
  const run = store.readRun(runId)
  if (run.kind === 'live') return { run, ref: run.runId }
  const all = run.specs.flatMap((spec) => spec.tests.map((test) => ({ spec, test })))
  const found = name
    ? all.find(({ test }) => test.id === name || test.failure === name || fullTitle(test).includes(name))
    : (all.find(({ test }) => test.failure) ?? all[0])
  if (!found) throw new UserError(`Run ${run.runId} has no test ${name}. \`results\` lists its tests.`)
  const { attempts, failure, id } = found.test
  const attempt = query.attempt
    ? attempts[query.attempt - 1]
    : (attempts.findLast(({ state }) => state === 'failed') ?? attempts.at(-1))
  return { run, ...found, attempt, ref: `${runId ? `${runId}:` : ''}${failure ?? id}` }
}

export function traceOf(store: Store, { run, attempt, ref }: Target): TraceEvent[] {
  const trace = attempt?.trace ?? run.trace
  if (!trace) throw new UserError(`Nothing was captured for ${ref}.`)
  return store.readTrace(run.runId, trace)
}
