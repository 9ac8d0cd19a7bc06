import { useMemo } from 'preact/hooks'
import { formatDuration, plural } from '../../trace/text.ts'
import type { Report } from '../data.ts'
import { ExplorationView } from './exploration.tsx'
import { FailureCard } from './failure.tsx'
import { useTitle } from './hooks.ts'
import { Section } from './section.tsx'
import { formatDate, Icon, Notice, statusOf, ThemeButton } from './parts.tsx'
import { TestList, TestRow } from './test-list.tsx'

const UNFINISHED = {
  running: 'The run had not ended when this report was written.',
  cancelled: 'The run was cancelled, so some tests did not run.',
  'timed-out': 'The run timed out, so some tests did not run.',
  crashed: 'The run crashed, so some tests did not run.',
}

function verdictOf({ run, counts, cases }: Report): ['passed' | 'failed' | 'warn', string] {
  if (run.exploration) {
    const { length } = run.exploration.findings
    if (length) return ['failed', plural(length, 'finding')]
    // Its session may stay open after it has ended.
    const isWhole = !run.incomplete && (run.state === 'finished' || run.state === 'running')
    return isWhole ? ['passed', 'No findings'] : ['warn', 'The exploration is incomplete']
  }
  const failed = cases.filter(({ state }) => state === 'failed').length
  if (failed) return ['failed', `${failed} of ${plural(cases.length, 'test')} failed`]
  if (run.incomplete || run.state !== 'finished') return ['warn', 'The run is incomplete']
  return counts.passed ? ['passed', `${plural(counts.passed, 'test')} passed`] : ['warn', 'No test ran']
}

function Summary({ report }: { report: Report }) {
  const { run, cases } = report
  const [tone, verdict] = verdictOf(report)
  const facts = [
    run.exploration?.url,
    formatDate(run.startedAt),
    run.durationMs > 0 && [formatDuration(run.durationMs), run.mode].join(' ').trim(),
    run.cypressVersion && `Cypress ${run.cypressVersion}`,
    run.browser,
    run.shard && `shard ${run.shard.index} of ${run.shard.total}`,
  ]
  const notes = [run.kind === 'test' && run.state !== 'finished' && UNFINISHED[run.state], run.incomplete]
  return (
    <div class="summary">
      <h1>
        <span class={`badge ${tone}`}>
          <Icon name={tone} />
        </span>
        {verdict}
      </h1>
      <p class="muted">{facts.filter(Boolean).join(' · ')}</p>
      {run.kind === 'test' && (
        <div class="meter" aria-hidden="true">
          {['failed', 'flaky', 'passed', 'skipped'].map((status) => {
            const { length } = cases.filter((each) => statusOf(each) === status)
            return length > 0 && <span class={status} style={{ flexGrow: length }} title={`${length} ${status}`} />
          })}
        </div>
      )}
      {[...notes, ...(run.notes ?? [])].map((note) => note && <Notice>{note}</Notice>)}
    </div>
  )
}

function Results({ report }: { report: Report }) {
  const { cases, run } = report
  if (run.exploration) return <ExplorationView exploration={run.exploration} session={cases[0]!.id} />
  const failed = cases.filter(({ state }) => state === 'failed')
  const fresh = failed.filter(({ change }) => change === 'new')
  return (
    <>
      <Section
        title="Failures"
        remark={fresh.length > 0 && `${fresh.length} new since the last run`}
        items={[...fresh, ...failed.filter(({ change }) => change !== 'new')]}
        show={(each) => <FailureCard of={each} />}
      />
      <Section
        title="Flaky"
        remark="failed, then passed"
        items={cases.filter(({ flaky }) => flaky)}
        show={(each) => <FailureCard of={each} />}
      />
      <Section
        title="Fixed"
        remark="failed in the last run"
        boxed
        items={cases.filter(({ change }) => change === 'fixed')}
        show={(each) => <TestRow of={each} />}
      />
      {cases.length > 0 && <TestList cases={cases} />}
    </>
  )
}

/** `unknown` is a test that the address names and the report lacks. */
export function Overview({ report, hidden, unknown }: { report: Report; hidden: boolean; unknown?: string }) {
  const { project, run } = report
  useTitle(hidden ? undefined : `${verdictOf(report)[1]} · ${project} ${run.runId}`)
  // The same nodes each time, so that a change of step does not go through a thousand rows.
  const body = useMemo(() => [<Summary report={report} />, <Results report={report} />], [report])
  return (
    <div class="overview" inert={hidden}>
      <header class="bar">
        <span class="brand">
          <Icon name="logo" /> cyscope
        </span>
        <span class="grow muted">
          {project} · {run.runId}
        </span>
        <ThemeButton />
      </header>
      <main>
        {unknown && <Notice>This report has no test {unknown}.</Notice>}
        {body}
      </main>
    </div>
  )
}
