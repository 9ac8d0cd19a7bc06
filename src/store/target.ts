import { UserError } from '../platform/errors.ts'
import type { TraceEvent } from '../trace/events.ts'
import {
  fullTitle,
  lastFailedAttempt,
  type Attempt,
  type RunRecord,
  type SpecResult,
  type TestResult,
} from '../trace/run.ts'
import { plural } from '../trace/text.ts'
import type { Store } from './store.ts'

/** What a caller names: `f1`, `t3`, `r12`, `r12:f1`, or a part of a test's title. */
export interface TargetQuery {
  target?: string
  attempt?: number
}

/** A live session has only `run`, and a spec that failed as a whole has no `test`. */
export interface Target {
  run: RunRecord
  spec?: SpecResult
  test?: TestResult
  attempt?: Attempt
  /** Names this target in a follow-up call. */
  ref: string
}

interface Candidate {
  spec: SpecResult
  test?: TestResult
}

const LISTED = 10

const failureOf = ({ spec, test }: Candidate) => (test ? test.failure : spec.failure)
const idOf = (candidate: Candidate) => failureOf(candidate) ?? candidate.test!.id
const titleOf = ({ spec, test }: Candidate) => (test ? fullTitle(test) : spec.spec)
const plain = (text: string) => text.normalize().toLowerCase().replaceAll(' > ', ' ').replace(/\s+/g, ' ').trim()

function list(candidates: Candidate[]): string {
  const lines = candidates.slice(0, LISTED).map((each) => `${idOf(each)} ${titleOf(each)}   ${each.spec.spec}`)
  return [...lines, ...(candidates.length > LISTED ? [`and ${candidates.length - LISTED} more`] : [])].join('\n')
}

/** The first test that failed for good, else the first flaky one, else the first that has a trace. */
const byDefault = (all: Candidate[]) =>
  all.find((each) => failureOf(each) && !each.test?.flaky) ??
  all.find(failureOf) ??
  all.find(({ test }) => test?.attempts.some(({ trace }) => trace)) ??
  all[0]

function byName(all: Candidate[], name: string, run: RunRecord): Candidate {
  const wanted = plain(name)
  const tiers: ((each: Candidate) => boolean)[] = /^[ft]\d+$/.test(wanted)
    ? [(each) => failureOf(each) === wanted || each.test?.id === wanted]
    : [
        (each) => plain(titleOf(each)) === wanted || plain(each.test?.title.at(-1) ?? '') === wanted,
        (each) => plain(titleOf(each)).includes(wanted),
      ]
  for (const matches of tiers) {
    const found = all.filter(matches)
    if (found.length === 1) return found[0]!
    if (found.length)
      throw new UserError(`${found.length} tests of ${run.runId} match. Name one by its id.`, list(found))
  }
  const inSpec = byDefault(
    all.filter(({ spec }) => `/${plain(spec.spec)}`.endsWith(`/${wanted.replaceAll('\\', '/')}`)),
  )
  if (inSpec) return inSpec
  const failures = all.filter(failureOf)
  const what = /^f\d+$/.test(wanted) ? `failure ${wanted}` : /^t\d+$/.test(wanted) ? `test ${wanted}` : 'such test'
  const next =
    run.state === 'running' ? ' yet. It is still running: `results` waits for it' : '. `results` lists its tests'
  throw new UserError(
    `Run ${run.runId} has no ${what}${next}.${failures.length ? ' Its failures:' : ''}`,
    list(failures) || undefined,
  )
}

function pickAttempt(test: TestResult, wanted: number | undefined, ref: string): Attempt | undefined {
  const { attempts } = test
  if (wanted === undefined) return lastFailedAttempt(test) ?? attempts.at(-1)
  const attempt = attempts[wanted - 1]
  if (attempt) return attempt
  throw new UserError(`${ref} has ${plural(attempts.length, 'attempt')}, counted from 1, so no attempt ${wanted}.`)
}

export function resolveTarget(store: Store, query: TargetQuery): Target {
  const [, named, name = ''] = /^(?:(r\d+)(?::|$))?(.*)$/is.exec(query.target?.trim() ?? '')!
  const runId = named?.toLowerCase()
  let run = store.readRun(runId)
  // A live session has no tests, so a test's name means the last run of tests.
  const wasLive = run.kind === 'live'
  if (wasLive && name && !runId) run = store.lastRun('test') ?? run
  if (run.kind === 'live') {
    if (name) throw new UserError(`${run.runId} is a live session and has no tests. Name none to read it.`)
    return { run, ref: run.runId }
  }

  const all = run.specs.flatMap((spec): Candidate[] => [
    ...spec.tests.map((test) => ({ spec, test })),
    ...(spec.failure ? [{ spec }] : []),
  ])
  const found = name ? byName(all, name, run) : byDefault(all)
  if (!found) {
    throw new UserError(
      run.state === 'running'
        ? `Run ${run.runId} is still running and has no result yet. \`results\` waits for it.`
        : `No test ran in ${run.runId}, so nothing was captured. \`results\` says why.`,
    )
  }
  const ref = `${runId || wasLive ? `${run.runId}:` : ''}${idOf(found)}`
  return { run, ...found, attempt: found.test && pickAttempt(found.test, query.attempt, ref), ref }
}

/** Whether it names a test or a spec, and not a whole run or nothing. */
export const namesTest = (target = '') => !/^(?:r\d+)?$/i.test(target.trim())

/** The run that a target lies in, which need not have any test. */
export const resolveRun = (store: Store, target = ''): RunRecord =>
  namesTest(target) ? resolveTarget(store, { target }).run : store.readRun(target.trim().toLowerCase())

/** The present for a live session that is still open, and else the end of the trace. */
export const presentOf = ({ kind, state }: RunRecord, events: readonly TraceEvent[]) =>
  kind === 'live' && state === 'running' ? Date.now() : events.reduce((last, { t }) => Math.max(last, t), 0)

/** Undefined when what it reads was pruned or is damaged. */
export function ifStored<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch (error) {
    if (!(error instanceof UserError)) throw error
  }
}

export const isCutShort = (events: readonly TraceEvent[]) => events.at(-1)?.type === 'cut'

/** A line for a reply about a trace whose file ends early. */
export const cutNote = (events: readonly TraceEvent[]) =>
  isCutShort(events) && 'lost   the end of this trace: its file was cut short. Run it again for the rest'

export function traceOf(store: Store, { run, spec, test, attempt, ref }: Target): TraceEvent[] {
  const trace = attempt?.trace ?? run.trace
  if (trace) return store.readTrace(run.runId, trace)
  const missing = `Nothing was captured for ${ref}`
  if (spec?.error && !test) throw new UserError(`${missing}: the spec failed as a whole.`, spec.error.message)
  if (test?.state === 'skipped') throw new UserError(`${missing}: it did not run, because a hook failed.`)
  throw new UserError(test?.state === 'pending' ? `${missing}: it is skipped.` : `${missing}.`)
}
