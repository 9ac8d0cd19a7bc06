import { codeFrame } from '../platform/code-frame.ts'
import { isIgnored, readSettings } from '../platform/settings.ts'
import { readProjectFile } from '../platform/source-files.ts'
import { passingAttempt } from '../store/history.ts'
import type { Store } from '../store/store.ts'
import { isCutShort, type Target } from '../store/target.ts'
import type { TraceEvent } from '../trace/events.ts'
import { lastFailedAttempt, testKey, type RunRecord } from '../trace/run.ts'
import { diagnose, diagnoseError } from './diagnose.ts'
import { present, type Diagnosis } from './diagnosis.ts'
import { gist } from './message.ts'
import { neighbours, type RunTest } from './neighbours.ts'
import type { DiagnoseOptions, OtherTrace } from './scene/scene.ts'

export type Failure = Omit<Target, 'ref'>

/** The project's files that diagnoses have read, with their texts. */
export type Sources = Map<string, string | undefined>

const NEIGHBOURS = 3

/** Undefined when it was never written, or is pruned or damaged. */
export function storedEvents(store: Store, run: RunRecord, trace: string | undefined): TraceEvent[] | undefined {
  if (!trace) return undefined
  try {
    const events = store.readTrace(run.runId, trace)
    // The start of a trace would pass for the whole, and show requests as unanswered and elements as missing.
    if (isCutShort(events) && !events.some(({ type }) => type === 'failure')) return undefined
    return events
  } catch {
    return undefined
  }
}

/** The same test when it passed: in its retry, in another round of this run, or in the last run where it did. */
export function passOf(store: Store, { run, spec, test }: Failure): (OtherTrace & { ref: string }) | undefined {
  if (!spec || !test) return undefined
  const key = testKey(spec.spec, test)
  const rounds = run.specs.filter((each) => each.spec === spec.spec).flatMap(({ tests }) => tests)
  const own = [test, ...rounds].find((each) => passingAttempt(each) && testKey(spec.spec, each) === key)
  const pass = own
    ? { run, attempt: passingAttempt(own)!, ref: `${run.runId}:${own.id}` }
    : store.lastPass(key, run.runId)
  const events = pass && storedEvents(store, pass.run, pass.attempt.trace)
  // Readers take a flaky test's failed attempt unless told.
  const tries = own?.flaky ? ` --attempt ${own.attempts.length}` : ''
  return (
    events && {
      events,
      ref: pass.ref + tries,
      name: own === test ? 'its passing retry' : `the pass in ${pass.run.runId}`,
    }
  )
}

const passedTests = neighbours(NEIGHBOURS, passingAttempt)
const failedTests = neighbours(8, ({ state }) => state === 'failed')

const verdicts = new WeakMap<readonly TraceEvent[], Diagnosis[]>()
/** What a trace says of its own failure, with no other to go by. */
const verdictOf = (events: readonly TraceEvent[]) => verdicts.getOrInsertComputed(events, diagnose)

function contextOf(store: Store, failure: Failure, sources: Sources): DiagnoseOptions {
  const { run, spec, test } = failure
  const read = (tests: RunTest[]) =>
    present(
      tests.map(({ run: its, test: { title, attempts } }) => {
        const events = storedEvents(store, its, attempts.at(-1)!.trace)
        return events && { name: title.at(-1)!, events }
      }),
    )
  const lazily = (pick: () => RunTest[]) => {
    let found: OtherTrace[] | undefined
    return () => (found ??= read(pick()))
  }
  const settings = readSettings(store.root)
  return {
    pass: passOf(store, failure),
    earlier: lazily(
      () =>
        spec?.tests
          .slice(0, spec.tests.indexOf(test!))
          .filter(({ attempts }) => attempts.length)
          .reverse()
          .slice(0, NEIGHBOURS)
          .map((each) => ({ run, test: each })) ?? [],
    ),
    healthy: lazily(() => passedTests(store, run)),
    failed: { traces: lazily(() => failedTests(store, run)), verdictOf },
    isIgnored: (track, text) => isIgnored(settings, track, text),
    readSource: (file) => sources.getOrInsertComputed(file, () => readProjectFile(store.root, file)),
  }
}

/**
 * The diagnoses of a stored failure, such as `resolveTarget` gives: a test's attempt, a spec that failed as a
 * whole, or a live session's last failed step. Empty when nothing failed there.
 */
export function diagnoseStored(store: Store, failure: Failure, sources: Sources = new Map()): Diagnosis[] {
  const { run, spec, test } = failure
  if (spec?.error && !test) {
    const summary = gist(spec.error, 500)
    return [
      {
        category: 'spec-error',
        confidence: 'high',
        side: /crash|died|hung/i.test(summary) ? 'environment' : 'test',
        summary,
        evidence: [],
        key: summary,
      },
    ]
  }
  const attempt = failure.attempt ?? lastFailedAttempt(test)
  const events = storedEvents(store, run, attempt?.trace ?? run.trace)
  if (!events) return attempt?.error ? diagnoseError(attempt.error) : []
  const diagnoses = diagnose(events, { ...contextOf(store, failure, sources), error: attempt?.error })
  for (const evidence of diagnoses.flatMap((each) => each.evidence)) {
    const frame = evidence.source && codeFrame(store.root, evidence.source)
    if (frame) evidence.codeFrame = store.redactSource(frame)
  }
  return diagnoses
}
