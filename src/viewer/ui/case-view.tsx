import { useLayoutEffect, useRef } from 'preact/hooks'
import { formatDuration } from '../../trace/text.ts'
import type { Case, Report } from '../data.ts'
import { Change, ErrorPanel } from './failure.tsx'
import { useKeys, useLoaded, useTitle } from './hooks.ts'
import { openTrace } from './open-trace.ts'
import { Empty, formatDate, Icon, placeOf, Status, ThemeButton, Title } from './parts.tsx'
import type { Route } from './route.ts'
import { TraceView } from './trace-view.tsx'

interface Props {
  report: Report
  shown: Case
  /** There is no overview to go back to. */
  isAlone: boolean
  route: Route
  go(change: Route): void
}

const UNRECORDED: Record<string, string> = {
  pending: 'This test is skipped.',
  skipped: 'This test did not run, because a hook failed.',
}

export function CaseView({ report, shown, isAlone, route, go }: Props) {
  const { attempts, lastPass } = shown
  const usual = attempts.findLast(({ state }) => state === 'failed') ?? attempts.at(-1)
  const attempt = attempts[(route.attempt ?? 0) - 1] ?? usual
  const causes = attempt === usual ? shown.causes : undefined
  const trace = useLoaded(attempt?.trace, openTrace)
  const compare = () => go({ compare: !route.compare })
  const { project, run } = report
  const facts = shown.spec
    ? [placeOf(shown), attempt?.durationMs && formatDuration(attempt.durationMs)]
    : [project, run.runId, formatDate(run.startedAt), run.browser]
  const root = useRef<HTMLDivElement>(null)
  useTitle(`${shown.title.at(-1)} · ${project} ${run.runId}`)
  useKeys({ Escape: isAlone ? undefined : () => (location.hash = ''), c: lastPass && compare })
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null
    root.current!.focus()
    return () => void setTimeout(() => document.activeElement === document.body && opener?.focus())
  }, [])

  return (
    <div class="case" ref={root} tabIndex={-1}>
      <header class="bar">
        {!isAlone && (
          <a class="button plain" href="#" title="Back to the overview (Esc)">
            <Icon name="back" /> Overview
          </a>
        )}
        {shown.spec ? <Status of={shown} /> : <Icon name="logo" />}
        <h1>
          <Title of={shown} />
        </h1>
        <Change of={shown} />
        <span class="grow muted place">{facts.filter(Boolean).join(' · ')}</span>
        {attempts.length > 1 && (
          <div class="segments" role="group" aria-label="Attempts">
            {attempts.map((each, index) => (
              <button aria-pressed={each === attempt} onClick={() => go({ attempt: index + 1, step: undefined })}>
                <Icon name={each.state === 'pending' ? 'skipped' : each.state} label={each.state} /> Attempt {index + 1}
              </button>
            ))}
          </div>
        )}
        {lastPass && trace.value && (
          <button class="button" aria-pressed={!!route.compare} onClick={compare} title="Show it beside this run (C)">
            <Icon name="compare" /> Last pass
          </button>
        )}
        <ThemeButton />
      </header>
      {trace.value ? (
        <TraceView
          key={attempt!.trace}
          trace={trace.value}
          attempt={attempt!}
          causes={causes}
          lastPass={route.compare ? lastPass : undefined}
          step={route.step}
          onStep={(step) => go({ step })}
        />
      ) : (
        trace.done && (
          <main class="bare">
            {attempt?.error && <ErrorPanel error={attempt.error} causes={causes} />}
            <Empty>{trace.error ?? attempt?.missing ?? UNRECORDED[shown.state] ?? 'Nothing was captured.'}</Empty>
          </main>
        )
      )}
    </div>
  )
}
