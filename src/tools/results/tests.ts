import { changeByTest } from '../../diagnose/across/history.ts'
import { diagnoseRun } from '../../diagnose/run.ts'
import type { Store } from '../../store/store.ts'
import { fullTitle, type RunRecord, type TestResult } from '../../trace/run.ts'
import { clip, formatDuration, joinWords, plural } from '../../trace/text.ts'
import type { Reply } from '../reply.ts'
import { briefCause } from './block.ts'
import { withDiagnoses } from './failures.ts'
import { contains, flagsOf, type Filters } from './filters.ts'
import { pageOf, type Paging } from './pages.ts'

/** A run's tests, a line each, with the cause of those that failed. */
export function testList(store: Store, run: RunRecord, args: Filters & Paging): Reply {
  const { state, title } = args
  const isWanted = (test: TestResult) =>
    contains(fullTitle(test), title) &&
    (!state?.length || state.includes(test.state) || (!!test.flaky && state.includes('flaky')))
  const keepsSpec = (file: string) => contains(file, title) && (!state?.length || state.includes('failed'))
  const kept = run.specs
    .map((spec) => ({ ...spec, tests: spec.tests.filter(isWanted) }))
    .filter(({ spec, tests, failure }) => tests.length || (failure && keepsSpec(spec)))
  const failures = diagnoseRun(store, run, { isWanted })
  const causes = new Map(failures.map((failure) => [failure.id, `\n  ${briefCause(failure)}`]))
  const changes = changeByTest(store, run)

  const rows = kept.flatMap(({ spec, tests, failure }) => [
    ...tests.map((test) => {
      const took = test.attempts.length > 0 && formatDuration(test.durationMs)
      const row = joinWords(
        test.failure ?? test.id,
        test.flaky ? 'flaky' : test.state,
        clip(fullTitle(test), 160),
        changes.has(test) && `(${changes.get(test)})`,
        took,
      )
      return `${row}   ${spec.split('/').at(-1)}${test.line ? `:${test.line}` : ''}${causes.get(test.failure!) ?? ''}`
    }),
    ...(failure && keepsSpec(spec) ? [`${failure} failed ${spec}${causes.get(failure)}`] : []),
  ])
  const all = run.specs.reduce((sum, { tests, failure }) => sum + tests.length + (failure ? 1 : 0), 0)
  const { shown, next } = pageOf(rows, args)
  const head = !all
    ? 'No test has a result'
    : rows.length === all
      ? plural(all, 'test')
      : `${rows.length || 'None'} of ${plural(all, 'test')} match`
  return {
    parts: [
      `${head} · run ${run.runId}${run.state === 'running' ? ', still running' : ''}`,
      { data: shown.join('\n') },
      next && `more   ${joinWords(`results ${run.runId}`, '--view tests', flagsOf(args), next)}`,
    ],
    json: { ...run, specs: withDiagnoses({ ...run, specs: kept }, failures) },
  }
}
