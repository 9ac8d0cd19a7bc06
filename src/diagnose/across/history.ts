import type { HistoryEntry } from '../../store/history.ts'
import { runNumber } from '../../store/layout.ts'
import type { Store } from '../../store/store.ts'
import { testKey, type RunRecord, type TestResult } from '../../trace/run.ts'

const hasRun = ({ state }: Pick<HistoryEntry, 'state'>) => state === 'passed' || state === 'failed'

/** Each test of a run with its rounds, of which `--repeat` makes several. */
export function roundsOf(run: RunRecord): Map<string, { spec: string; rounds: TestResult[] }> {
  const tests = new Map<string, { spec: string; rounds: TestResult[] }>()
  for (const { spec, tests: results } of run.specs) {
    for (const test of results.filter(hasRun)) {
      tests.getOrInsert(testKey(spec, test), { spec, rounds: [] }).rounds.push(test)
    }
  }
  return tests
}

/** The tests whose result is not what it was the last time that they ran. */
export function changesIn(store: Store, run: RunRecord): { newlyFailing: TestResult[]; fixed: TestResult[] } {
  const histories = new Map(
    [...new Set(run.specs.map(({ spec }) => spec))].map((spec) => [spec, store.historyOfSpec(spec)]),
  )
  const changes = { newlyFailing: [] as TestResult[], fixed: [] as TestResult[] }
  for (const [key, { spec, rounds }] of roundsOf(run)) {
    const earlier = histories
      .get(spec)!
      [key]?.entries.filter((entry) => hasRun(entry) && runNumber(entry.runId) < runNumber(run.runId))
    if (!earlier?.length) continue
    const failedThen = earlier.some(({ runId, state }) => runId === earlier[0]!.runId && state === 'failed')
    const failed = rounds.find(({ state }) => state === 'failed')
    if (failed && !failedThen) changes.newlyFailing.push(failed)
    if (!failed && failedThen && !rounds.some(({ flaky }) => flaky)) changes.fixed.push(rounds[0]!)
  }
  return changes
}

/** As `changesIn`, by test. */
export function changeByTest(store: Store, run: RunRecord): Map<TestResult, 'new' | 'fixed'> {
  const { newlyFailing, fixed } = changesIn(store, run)
  return new Map([
    ...newlyFailing.map((test) => [test, 'new'] as const),
    ...fixed.map((test) => [test, 'fixed'] as const),
  ])
}

export interface TrackRecord {
  runs: number
  failed: number
  /**
   * Results that the test itself contradicted: a pass on retry, a failure among passing rounds of one run, or
   * a lone failure between two passes when that happened more than once. Breaking and fixing it once is no flake.
   */
  flakes: number
  medianMs: number
}

export function trackRecord(history: HistoryEntry[]): TrackRecord {
  const entries = history.filter(hasRun)
  const passedIn = new Set(entries.filter(({ state }) => state === 'passed').map(({ runId }) => runId))
  const isSure = ({ flaky, state, runId }: HistoryEntry) => flaky || (state === 'failed' && passedIn.has(runId))
  const lone = entries.filter(
    (entry, i) =>
      entry.state === 'failed' &&
      !isSure(entry) &&
      entries[i - 1]?.state === 'passed' &&
      entries[i + 1]?.state === 'passed',
  )
  const durations = entries.map(({ durationMs }) => durationMs).sort((a, b) => a - b)
  return {
    runs: entries.length,
    failed: entries.filter(({ state }) => state === 'failed').length,
    flakes: entries.filter(isSure).length + (lone.length > 1 ? lone.length : 0),
    medianMs: durations[durations.length >> 1] ?? 0,
  }
}
