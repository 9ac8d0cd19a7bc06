import { present, type Diagnosis } from '../../diagnose/diagnosis.ts'
import type { Store } from '../../store/store.ts'
import type { RunRecord } from '../../trace/run.ts'
import { plural } from '../../trace/text.ts'
import type { Causes } from './causes.ts'
import { pageOf, type Paging } from './pages.ts'

/** The run's specs, with `diagnoses` on each test or spec that failed. */
export function withDiagnoses({ specs }: RunRecord, failures: { id: string; diagnoses: Diagnosis[] }[]) {
  const byId = new Map(failures.map(({ id, diagnoses }) => [id, diagnoses]))
  const add = <T extends { failure?: string }>(item: T) =>
    byId.has(item.failure!) ? { ...item, diagnoses: byId.get(item.failure!) } : item
  return specs.map((spec) => ({ ...add(spec), tests: spec.tests.map(add) }))
}

/** One page of a run's causes, and the calls that go deeper. */
export function failureReport(store: Store, run: RunRecord, causes: Causes, paging: Paging & { call?: string }) {
  const { groups, failures, flakes, hasBrief, shallow, docsUrl } = causes
  const { shown, left, next } = pageOf(
    groups.map(({ text }) => text),
    paging,
  )
  const { ids, hasTrace, unrelated } = groups[groups.length - left - shown.length]!
  const ref = store.readState('used') === run.runId ? ids[0] : `${run.runId}:${ids[0]}`
  const more = [
    next && `${plural(left, 'more cause')}: ${paging.call ?? `results ${run.runId}`} ${next}`,
    `results ${ref}`,
    hasTrace && `dom ${ref}`,
    hasTrace && `timeline ${ref}${unrelated ? ` (${plural(unrelated, 'unrelated problem')} left out)` : ''}`,
    hasBrief && `results ${run.runId} --state failed`,
    shallow && `${shallow} failures were judged by their error alone, for lack of time`,
    docsUrl,
  ]
  return {
    text: shown.join('\n\n'),
    more: present(more),
    json: {
      specs: withDiagnoses(run, failures),
      causes: groups.map((group) => group.ids),
      flakes: flakes.length ? flakes : undefined,
    },
  }
}
