import { runNumber } from '../../../store/layout.ts'
import type { LastPass, Store } from '../../../store/store.ts'
import type { Target } from '../../../store/target.ts'
import type { HistoryEntry } from '../../../store/history.ts'
import { testKey, type RunRecord } from '../../../trace/run.ts'
import type { Case, Cause } from '../../../viewer/data.ts'

const HISTORY_SHOWN = 12

export const causesOf = async (_store: Store, _target: Target): Promise<Cause[]> => []

/** What the store knows of a test beyond its result. */
export class Insights {
  readonly #histories: Map<string, HistoryEntry[]>

  constructor(
    private readonly store: Store,
    private readonly run: RunRecord,
  ) {
    this.#histories = store.histories()
  }

  async of({ spec, test }: Target): Promise<Pick<Case, 'causes' | 'change' | 'history'> & { lastPass?: LastPass }> {
    if (!test) return {}
    const { runId } = this.run
    const key = testKey(spec!.spec, test)
    const earlier = (this.#histories.get(key) ?? []).filter((entry) => runNumber(entry.runId) < runNumber(runId))
    const before = earlier.find(({ state }) => state === 'passed' || state === 'failed')?.state
    const changes: Record<string, Case['change']> = {
      'passed failed': 'new',
      'failed failed': 'still',
      'failed passed': 'fixed',
    }
    const change = changes[`${before} ${test.state}`]
    if (!test.failure) return { change }
    const history = [{ ...test, runId }, ...earlier]
      .slice(0, HISTORY_SHOWN)
      .map((entry) => ({ runId: entry.runId, state: entry.flaky ? 'flaky' : entry.state }))
    // A flaky test is best compared with its own attempt that passed.
    return {
      change,
      history: history.reverse(),
      lastPass: this.store.lastPass(key, test.flaky ? `r${runNumber(runId) + 1}` : runId),
    }
  }
}
