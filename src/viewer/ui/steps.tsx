import { useMemo } from 'preact/hooks'
import type { ElementFacts } from '../../trace/page.ts'
import { formatDuration, plural } from '../../trace/text.ts'
import type { StepRow, Trace } from '../data.ts'
import { List } from './list.tsx'
import { Facts, Icon } from './parts.tsx'

export function StepList({ trace, index, onIndex }: { trace: Trace; index: number; onIndex(index: number): void }) {
  const { steps, log, requests } = trace
  const troubled = useMemo(() => {
    const problems = [...log.filter(({ level }) => level === 'error'), ...requests.filter(({ failed }) => failed)]
    return new Set(problems.map(({ step }) => step))
  }, [trace])
  const chained = useMemo(
    () => new Set(steps.filter(({ chain }, at) => chain !== undefined && chain === steps[at - 1]?.chain)),
    [trace],
  )
  return (
    <nav class="steps" aria-label="Steps">
      <h2>
        Steps <span class="count">{steps.length}</span>
        <span class="grow" />
        <span class="muted keys">
          <kbd>←</kbd> <kbd>→</kbd>
        </span>
      </h2>
      <List
        label="Steps"
        items={steps}
        selected={steps.length ? index : -1}
        onSelect={onIndex}
        classOf={(step) => `${step.state === 'failed' ? 'error' : ''} ${chained.has(step) ? 'chained' : ''}`}
        show={({ n, name, label, state, hook, durationMs }) => (
          <>
            <span class="number muted">{n}</span>
            <span class="grow mono" title={label}>
              <strong>{name}</strong> <span class="args">{label.slice(name.length + 1)}</span>
            </span>
            {hook && <span class="tag">{hook}</span>}
            {troubled.has(n) && <Icon name="warn" label="An error or a failed request came during it" />}
            {state !== 'passed' && <Icon name={state} label={state} />}
            <span class="muted time">{durationMs !== undefined && formatDuration(durationMs)}</span>
          </>
        )}
      />
    </nav>
  )
}

const describe = ({ label, visible, hiddenBy, coveredBy, detached, box }: ElementFacts) =>
  [
    label,
    detached ? 'detached' : visible ? `${box[2]}×${box[3]} at ${box[0]}, ${box[1]}` : 'not visible',
    hiddenBy?.reason,
    coveredBy && `covered by ${coveredBy.label}`,
  ]
    .filter(Boolean)
    .join(' · ')

export function StepPanel({ step, start }: { step: StepRow; start: number }) {
  const { name, args, t, durationMs, subject, result, aliases, notes, source, hook } = step
  const lines = (texts: string[] | undefined) => !!texts?.length && <pre>{texts.join('\n')}</pre>
  return (
    <div class="padded">
      <Facts
        rows={[
          ['Command', lines([`${name}(${args.map((arg) => JSON.stringify(arg)).join(', ')})`])],
          [
            'Time',
            `${durationMs === undefined ? 'did not end' : formatDuration(durationMs)}, from ${formatDuration(t - start)}`,
          ],
          ['Hook', hook],
          ['Source', source && `${source.file}:${source.line}`],
          ['Subject', subject && lines([plural(subject.count, 'element'), ...subject.elements.map(describe)])],
          ['Result', result !== undefined && lines([JSON.stringify(result, null, 2)])],
          ['Aliases', aliases?.join(', ')],
          ['Log', lines(notes)],
        ]}
      />
    </div>
  )
}
