import { runNumber } from '../store/layout.ts'
import type { Store } from '../store/store.ts'
import type { RunRecord, TestResult } from '../trace/run.ts'

const RECENT_RUNS = 8

export interface RunTest {
  run: RunRecord
  test: TestResult
}

/** Gives a finder of up to `most` tests that fit, each from another spec, in a run or in those just before it. */
export function neighbours(most: number, fits: (test: TestResult) => unknown) {
  const byRun = new WeakMap<RunRecord, RunTest[]>()
  function find(store: Store, run: RunRecord): RunTest[] {
    const older = store.runIds().filter((id) => runNumber(id) < runNumber(run.runId))
    const bySpec = new Map<string, RunTest>()
    for (const id of [run.runId, ...older.slice(0, RECENT_RUNS)]) {
      const each = id === run.runId ? run : store.findRun(id)
      for (const { spec, tests } of each?.specs ?? []) {
        const test = !bySpec.has(spec) && tests.find(fits)
        if (test) bySpec.set(spec, { run: each!, test })
      }
      if (bySpec.size >= most) break
    }
    return [...bySpec.values()].slice(0, most)
  }
  return (store: Store, run: RunRecord) => byRun.getOrInsertComputed(run, () => find(store, run))
}
