import { changeByTest } from '../../../diagnose/across/history.ts'
import { diagnoseStored, type Failure } from '../../../diagnose/stored.ts'
import { passingAttempt } from '../../../store/history.ts'
import { runNumber } from '../../../store/layout.ts'
import type { Store } from '../../../store/store.ts'
import { testKey, type RunRecord, type TestResult } from '../../../trace/run.ts'
import type { Case, Cause } from '../../../viewer/data.ts'

const HISTORY_SHOWN = 12

export const causesOf = (store: Store, failure: Failure): Cause[] =>
  diagnoseStored(store, failure)
    .filter(({ category }) => category !== 'unknown')
    .map(({ side, confidence, summary, evidence }) => ({
      side,
      confidence,
      summary,
      evidence: evidence.flatMap(({ text, step }) => (text === summary ? [] : { text, step })),
      step: evidence.find(({ text }) => text === summary)?.step,
    }))

/** What the store knows of a run's tests beyond their results. */
export class Insights {
  readonly #changes: Map<TestResult, Case['change']>

  constructor(
    private readonly store: Store,
    run: RunRecord,
  ) {
    this.#changes = changeByTest(store, run)
  }

  of(target: Failure): Pick<Case, 'causes' | 'change' | 'history'> & { lastPass?: Failure } {
    const { run, spec, test } = target
    // A spec's own error says all that there is to say.
    if (!spec || !test) return { causes: spec ? undefined : causesOf(this.store, target) }
    const change = this.#changes.get(test)
    if (!test.failure) return { change }
    const key = testKey(spec.spec, test)
    const earlier = this.store.history(key).filter(({ runId }) => runNumber(runId) < runNumber(run.runId))
    const history = [{ ...test, runId: run.runId }, ...earlier].slice(0, HISTORY_SHOWN).reverse()
    const retry = passingAttempt(test)
    return {
      causes: causesOf(this.store, target),
      change: change ?? (test.state === 'failed' && earlier[0]?.state === 'failed' ? 'still' : undefined),
      history: history.map(({ runId, state, flaky }) => ({ runId, state: flaky ? 'flaky' : state })),
      lastPass: retry ? { ...target, attempt: retry } : this.store.lastPass(key, run.runId),
    }
  }
}
