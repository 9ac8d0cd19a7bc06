import type { Store } from '../store/store.ts'
import type { TestError } from '../trace/events.ts'
import { lastFailedAttempt, type RunRecord, type SpecResult, type TestResult } from '../trace/run.ts'
import { INHERITED_PAGE } from './causes/leftover-state.ts'
import { diagnoseError } from './diagnose.ts'
import type { Diagnosis } from './diagnosis.ts'
import { diagnoseStored, type Failure, type Sources } from './stored.ts'

export interface DiagnosedFailure extends Failure {
  /** `f1`, `f2`, … */
  id: string
  spec: SpecResult
  error: TestError
  diagnoses: [Diagnosis, ...Diagnosis[]]
  /** Time ran out before its trace was read, so that only its error was. */
  isShallow?: boolean
}

/** A run of hundreds of failures on huge pages must still be answered before a client gives up. */
const TIME_LIMIT_MS = 10_000
const NO_ERROR: TestError = { name: 'Error', message: 'no error was recorded' }

export function diagnoseFailure(
  store: Store,
  failure: Failure & { spec: SpecResult },
  { isShallow = false, sources }: { isShallow?: boolean; sources?: Sources } = {},
): DiagnosedFailure {
  const { spec, test } = failure
  const attempt = failure.attempt ?? lastFailedAttempt(test)
  const error = (test ? attempt?.error : spec.error) ?? NO_ERROR
  const found = isShallow && test ? [] : diagnoseStored(store, { ...failure, attempt }, sources)
  const diagnoses = (found.length ? found : diagnoseError(error)) as DiagnosedFailure['diagnoses']
  return { ...failure, attempt, id: (test ?? spec).failure!, error, diagnoses, isShallow }
}

/** Every failed or flaky test of a run, and every spec that failed as a whole. */
export function diagnoseRun(
  store: Store,
  run: RunRecord,
  { isWanted = () => true, sources = new Map() }: { isWanted?: (test: TestResult) => boolean; sources?: Sources } = {},
): DiagnosedFailure[] {
  const deadline = Date.now() + TIME_LIMIT_MS
  const one = (spec: SpecResult, test?: TestResult) =>
    diagnoseFailure(store, { run, spec, test }, { isShallow: Date.now() > deadline, sources })
  return run.specs.flatMap((spec) => [
    ...spec.tests.filter((test) => test.failure && isWanted(test)).map((test) => one(spec, test)),
    ...(spec.failure ? [one(spec)] : []),
  ])
}

/** Failures with one cause, each group under the first of them. Those that failed for good come before flakes. */
export function groupByCause(failures: DiagnosedFailure[]): DiagnosedFailure[][] {
  const groups = new Map<string, DiagnosedFailure[]>()
  let previous: { failure: DiagnosedFailure; key: string } | undefined
  for (const failure of failures.toSorted((a, b) => Number(!!a.test?.flaky) - Number(!!b.test?.flaky))) {
    const { spec, test, diagnoses } = failure
    const [best] = diagnoses
    // Without test isolation, a test that goes on from a failed one fails with it.
    const follows =
      previous?.failure.spec === spec && spec.tests[spec.tests.indexOf(test!) - 1] === previous.failure.test
    const isCascade = follows && best.confidence !== 'high' && diagnoses.some(({ key }) => key === INHERITED_PAGE)
    const isSure = best.key !== INHERITED_PAGE && (best.confidence !== 'low' || !!best.evidence[0]?.request)
    const key: string = isCascade ? previous!.key : `${best.key} ${isSure ? '' : failure.error.message}`
    groups.getOrInsert(key, []).push(failure)
    previous = { failure, key }
  }
  return [...groups.values()]
}
