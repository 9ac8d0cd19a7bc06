import { entryLine, entryText, type Entry, type Timeline } from '../../store/timeline/entries.ts'
import { framePlace } from '../../store/timeline/lines.ts'
import { stepText } from '../../store/timeline/steps.ts'
import type { StackFrame } from '../../trace/events.ts'
import { clip, joinWords } from '../../trace/text.ts'

const FULL_TEXT = 8000

/** An entry, and how many like it came right after. */
export interface Row {
  entry: Entry
  count: number
}

export function collapse(entries: Entry[]): Row[] {
  const rows: Row[] = []
  let lastKey: string | undefined
  for (const entry of entries) {
    // Requests that look alike can differ in their bodies, and each has a number to ask for.
    const key = entry.event && `${entry.track} ${entry.level} ${entry.from} ${entryText(entry)}`
    if (key && key === lastKey) rows.at(-1)!.count++
    else rows.push({ entry, count: 1 })
    lastKey = key
  }
  return rows
}

export const timeOf = (t: number, { start }: Timeline) => ((t - start) / 1000).toFixed(2)

export const stackLines = (stack: StackFrame[] | undefined, origin?: string) =>
  (stack ?? []).map((frame) => joinWords('  at', frame.name, framePlace(frame, origin)))

/** `withStep` names the step of a row, for a list that does not show the steps themselves. */
export function rowText({ entry, count }: Row, timeline: Timeline, { full = false, withStep = false } = {}): string {
  const { origin } = timeline
  const { step, request, event, stepNumber } = entry
  const shown = step && full ? { ...entry, step: { ...step, label: clip(stepText(step), FULL_TEXT) } } : entry
  const source = step?.source && (full || step.state === 'failed') && `${step.source.file}:${step.source.line}`
  const line = joinWords(
    timeOf(entry.t, timeline) + (step ? '' : '  '),
    request && `q${request.n}`,
    entryLine(shown as Entry, { origin, max: full ? FULL_TEXT : undefined }),
    source,
    count > 1 && `×${count}`,
    withStep && !step && stepNumber && `(step ${stepNumber})`,
  )
  return [line, ...(full && event && 'stack' in event ? stackLines(event.stack, origin) : [])].join('\n')
}

export function rowJson({ entry, count }: Row, timeline: Timeline) {
  const { t, track, level, stepNumber, from, step, request, event } = entry
  const text = entryLine(entry, { origin: timeline.origin, max: FULL_TEXT })
  const summary = request && {
    ...request,
    headers: undefined,
    responseHeaders: undefined,
    body: undefined,
    responseBody: undefined,
  }
  return { t, track, level, step: stepNumber, from, text, count, detail: step ?? summary ?? event }
}
