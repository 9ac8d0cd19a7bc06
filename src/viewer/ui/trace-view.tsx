import { useMemo, useState } from 'preact/hooks'
import { plural } from '../../trace/text.ts'
import type { Case, Cause } from '../data.ts'
import { ConsolePanel } from './console.tsx'
import { ErrorPanel } from './failure.tsx'
import { useKeys, useLoaded } from './hooks.ts'
import { NetworkPanel } from './network.tsx'
import { alignSteps, openTrace, type OpenTrace } from './open-trace.ts'
import { PageView } from './page-view.tsx'
import { Empty, formatDate } from './parts.tsx'
import { Screenshots } from './screenshots.tsx'
import { SourcePanel } from './source.tsx'
import { Splitter } from './splitter.tsx'
import { StepList, StepPanel } from './steps.tsx'
import { Strip } from './strip.tsx'
import { Tabs } from './tabs.tsx'

interface Props {
  trace: OpenTrace
  attempt: Case['attempts'][number]
  causes?: Cause[]
  /** Shown beside it. */
  lastPass?: Case['lastPass']
  /** Default: the failure's, else the last. */
  step?: number
  onStep(step: number): void
}

export function TraceView({ trace, attempt, causes, lastPass, step: wanted, onStep }: Props) {
  const { steps, failures, log, requests } = trace
  const indexOf = (n: number | undefined) => steps.findIndex((each) => each.n === n)
  const index =
    [indexOf(wanted), indexOf(attempt.error && failures[0]?.step), steps.length - 1].find((each) => each >= 0) ?? 0
  const step = steps[index]
  const [before, setBefore] = useState(false)
  const move = (to: number) => () => steps[to] && onStep(steps[to].n)
  useKeys({
    ArrowLeft: move(index - 1),
    ArrowUp: move(index - 1),
    ArrowRight: move(index + 1),
    ArrowDown: move(index + 1),
    Home: move(0),
    End: move(steps.length - 1),
    f: move(indexOf((failures.find((each) => (each.step ?? 0) > (step?.n ?? 0)) ?? failures[0])?.step)),
    b: () => setBefore(!before),
  })

  const passed = useLoaded(lastPass?.trace, openTrace).value
  const aligned = useMemo(() => passed && alignSteps(steps, passed.steps), [passed])
  // A live session can have many failures, and the causes are of its last.
  const error = attempt.error ?? (failures.find((each) => each.step === step?.n) ?? failures.at(-1))?.error
  const itsCauses = attempt.error || error === failures.at(-1)?.error ? causes : undefined
  const errors = useMemo(() => log.filter(({ level }) => level === 'error').length, [log])
  const failedRequests = useMemo(() => requests.filter(({ failed }) => failed).length, [requests])
  const source =
    step?.state === 'failed' ? (error?.source ?? step.source) : (step?.source ?? (step ? undefined : error?.source))

  return (
    <main class="trace">
      <Strip trace={trace} index={index} onIndex={(to) => move(to)()} />
      <StepList trace={trace} index={index} onIndex={(to) => move(to)()} />
      <Splitter name="steps" label="Width of the steps" />
      <div class="pages">
        <PageView trace={trace} step={step} before={before} onBefore={setBefore} label={lastPass && 'This run'} />
        {passed && (
          <PageView
            trace={passed}
            step={aligned![index]}
            before={before}
            label={`Last pass · ${lastPass!.runId} · step ${aligned![index]?.n ?? 0}`}
            hint={formatDate(lastPass!.startedAt)}
          />
        )}
      </div>
      <Splitter name="panels" label="Height of the panels" />
      <div class="panels">
        <Tabs
          label="The test"
          tabs={[
            error && { name: 'Error', show: () => <ErrorPanel error={error} causes={itsCauses} /> },
            (!!error?.source || steps.some(({ source }) => source)) && {
              name: 'Source',
              show: () => <SourcePanel at={source} failed={step?.state === 'failed'} />,
            },
            {
              name: 'Step',
              show: () => (step ? <StepPanel step={step} start={trace.start} /> : <Empty>No step was recorded.</Empty>),
            },
            !!attempt.screenshots?.length && {
              name: 'Screenshots',
              show: () => <Screenshots keys={attempt.screenshots!} />,
            },
          ]}
          prefer={
            step?.state === 'failed' || (wanted === undefined && attempt.error) ? 'Error' : source ? 'Source' : 'Step'
          }
        />
        <Tabs
          label="The browser"
          tabs={[
            {
              name: 'Network',
              count: requests.length,
              errors: failedRequests > 0 && `${failedRequests} failed`,
              show: () => <NetworkPanel trace={trace} step={step} />,
            },
            {
              name: 'Console',
              count: log.length,
              errors: errors > 0 && plural(errors, 'error'),
              show: () => <ConsolePanel trace={trace} step={step} />,
            },
          ]}
          prefer={errors && !failedRequests ? 'Console' : 'Network'}
        />
      </div>
    </main>
  )
}
