import { entryText, timelineOf, type Entry } from '../../../store/timeline/entries.ts'
import { eventLine, framePlace, outcomeOf } from '../../../store/timeline/lines.ts'
import { isCall, type NetRequest } from '../../../store/timeline/requests.ts'
import { eventsOf } from '../../../store/timeline/steps.ts'
import type { TraceEvent } from '../../../trace/events.ts'
import { joinWords } from '../../../trace/text.ts'
import type { LogRow, Pages, RequestRow, StepRow, Trace } from '../../../viewer/data.ts'

/** A console line, an exception, a socket's frame or a probe's hit. */
export function logRow(entry: Entry, origin?: string): LogRow {
  const { t, level, stepNumber, event, from } = entry
  const frames = event && 'stack' in event ? event.stack : undefined
  const thrown = event?.type === 'exception' && (event.rejection ? 'Unhandled rejection' : 'Uncaught')
  const isMessage = thrown || event?.type === 'console'
  return {
    t,
    step: stepNumber,
    level,
    text: joinWords(isMessage && from && `[${from}]`, thrown, entryText(entry)),
    stack: frames?.map((frame) => joinWords(frame.name, framePlace(frame, origin))),
  }
}

function requestRow(request: NetRequest): RequestRow {
  const { id: _, initiator: __, ...shown } = request
  return { ...shown, outcome: outcomeOf(request), isCall: isCall(request) }
}

/** A trace as the viewer reads it. */
export function viewOf(events: readonly TraceEvent[], pages: Pages): Trace {
  const { entries, steps, requests, origin, start, dropped } = timelineOf(events)
  const rows = new Map(steps.map((step): [number | undefined, StepRow] => [step.n, step]))
  for (const { event, stepNumber } of entries) {
    const row = event?.type === 'note' && rows.get(stepNumber)
    if (row) (row.notes ??= []).push(eventLine(event, { max: 2000 }))
  }
  // An assertion that passed is recorded without the elements that it was about.
  for (const [index, step] of steps.entries()) {
    const before = steps[index - 1]
    if (/^(?:should|and)$/.test(step.name) && before && before.chain === step.chain) step.subject ??= before.subject
  }
  const logged = entries.filter(({ track }) => !['steps', 'net', 'page'].includes(track))
  return {
    ...pages,
    start,
    end: entries.reduce(
      (last, { t, step, request }) => Math.max(last, t + ((step ?? request)?.durationMs ?? 0)),
      start,
    ),
    origin,
    steps,
    log: logged.map((entry) => logRow(entry, origin)),
    requests: requests.map(requestRow),
    failures: eventsOf(events, 'failure').map(({ step, error }) => ({ step, error })),
    dropped,
  }
}
