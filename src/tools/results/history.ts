import { trackRecord, type TrackRecord } from '../../diagnose/across/history.ts'
import { UserError } from '../../platform/errors.ts'
import type { Store } from '../../store/store.ts'
import type { Target } from '../../store/target.ts'
import { fullTitle, testKey, totals, type RunRecord } from '../../trace/run.ts'
import { clip, formatDuration, joinWords, plural } from '../../trace/text.ts'
import type { Reply } from '../reply.ts'
import { contains, type Filters } from './filters.ts'
import { pageByCount, type Paging } from './pages.ts'

const TOP = 15
const RUNS_PER_PAGE = 20

export const recordText = ({ runs, failed, flakes, medianMs }: TrackRecord) =>
  `${plural(runs, 'result')}, ${failed} failed, ${flakes} flaky (${Math.round((100 * flakes) / (runs || 1))}%), median ${formatDuration(medianMs)}`

const timeOf = (t: number) => `${new Date(t).toISOString().slice(0, 16)}Z`

export function testHistory(store: Store, { spec, test, ref }: Target): Reply {
  if (!spec || !test)
    throw new UserError(`${ref} is no test, so it has no history. Name one: results t1 --view history.`)
  const entries = store.history(testKey(spec.spec, test))
  const record = trackRecord(entries)
  const rows = entries.map(({ runId, state, flaky, durationMs, startedAt }) =>
    joinWords(runId, flaky ? 'flaky' : state, formatDuration(durationMs), timeOf(startedAt)),
  )
  return {
    parts: [recordText(record), { data: [`${fullTitle(test)}   ${spec.spec}`, ...rows].join('\n') }],
    json: { spec: spec.spec, title: test.title, ...record, entries },
  }
}

/** The project's flakiest or slowest tests, over the results that its history holds. */
export function ranking(store: Store, by: 'flaky' | 'slow', { title, spec, page = 1 }: Filters & Paging): Reply {
  const known = [...store.histories()].map(([key, entries]) => {
    const [file, titles] = JSON.parse(key) as [string, string[]]
    return { spec: file, title: titles, ...trackRecord(entries) }
  })
  const weight = ({ flakes, runs, medianMs }: TrackRecord) => (by === 'flaky' ? flakes / (runs || 1) : medianMs)
  const tests = known
    .filter((test) => weight(test) > 0 && contains(test.spec, spec) && contains(fullTitle(test), title))
    .sort((a, b) => weight(b) - weight(a))
  const { shown, next } = pageByCount(tests, page, TOP)
  const rows = shown.map((test) => `${clip(fullTitle(test), 120)}   ${test.spec}\n  ${recordText(test)}`)
  const none = known.length
    ? `None of the ${plural(known.length, 'test')} on record ${by === 'flaky' ? 'has flaked' : 'matches'}.`
    : 'No result is on record yet. Start with `run`.'
  return {
    parts: [
      tests.length ? `${plural(tests.length, 'test')}, the ${by === 'flaky' ? 'flakiest' : 'slowest'} first` : none,
      { data: rows.join('\n') },
      next && `more   results --view ${by} ${next}`,
    ],
    json: { tests },
  }
}

function runRow(run: RunRecord): string {
  const { runId, kind, state, startedAt, durationMs, specs, importedFrom } = run
  const counts = Object.entries(totals(specs)).flatMap(([name, count]) => (count ? `${count} ${name}` : []))
  const files = new Set(specs.map(({ spec }) => spec))
  const what = kind === 'live' ? 'live session' : files.size === 1 ? specs[0]!.spec : plural(files.size, 'spec')
  return joinWords(
    runId,
    timeOf(startedAt),
    what,
    state !== 'finished' && state,
    counts.join(', '),
    formatDuration(durationMs),
    importedFrom && 'imported',
  )
}

export function runList(store: Store, { page = 1 }: Paging): Reply {
  const ids = store.runIds()
  const { shown, next } = pageByCount(ids, page, RUNS_PER_PAGE)
  const runs = shown.flatMap((id) => store.findRun(id) ?? [])
  return {
    parts: [
      ids.length ? `${plural(ids.length, 'run')}, the newest first` : 'Nothing is recorded yet. Start with `run`.',
      { data: runs.map(runRow).join('\n') },
      next && `more   results --view runs ${next}`,
    ],
    json: {
      total: ids.length,
      runs: runs.map(({ specs, ...run }) => ({ ...run, ...totals(specs), specs: specs.map(({ spec }) => spec) })),
    },
  }
}
