import type { TraceEvent } from '../../trace/events.ts'
import { eventLine, outcomeOf, requestLine, stepLine, type LineOptions } from './lines.ts'
import { originOf, requestsOf, type NetRequest } from './requests.ts'
import { stepAt, stepsOf, stepText, type Step } from './steps.ts'

export const LEVELS = ['debug', 'log', 'info', 'warn', 'error'] as const
export type Level = (typeof LEVELS)[number]

/** A row of a timeline. `page` rows are navigations and marks, and `errors` are the page's, not the test's. */
export type Entry = {
  t: number
  track: 'steps' | 'console' | 'errors' | 'net' | 'ws' | 'watch' | 'probe' | 'page'
  level: Level
  /** The step during which it happened. */
  stepNumber?: number
  from?: string
} & (
  | { step: Step; request?: never; event?: never }
  | { request: NetRequest; step?: never; event?: never }
  | { event: TraceEvent; step?: never; request?: never }
)

export interface Timeline {
  /** In the order of time. */
  entries: Entry[]
  steps: Step[]
  requests: NetRequest[]
  origin?: string
  /** When the trace began. */
  start: number
  /** By track, how many events a limit kept out of the trace. */
  dropped: Record<string, number>
}

function classify(event: TraceEvent): Pick<Entry, 'track' | 'level'> | undefined {
  switch (event.type) {
    case 'console':
    case 'browser-log':
      return { track: event.level === 'error' ? 'errors' : 'console', level: event.level }
    case 'exception':
      return { track: 'errors', level: 'error' }
    case 'socket':
      return { track: 'ws', level: event.action === 'error' ? 'error' : 'log' }
    case 'note':
      return { track: 'steps', level: event.state === 'failed' ? 'error' : 'log' }
    case 'failure':
      return { track: 'steps', level: 'error' }
    case 'navigation':
      return event.url.startsWith('about:') ? undefined : { track: 'page', level: 'log' }
    case 'mark':
      return { track: 'page', level: 'log' }
    // What a probe sees thrown may well be caught by the app, so it is no error.
    case 'probe':
    case 'watch':
      return { track: event.type, level: 'log' }
  }
}

/** The browser's line for a failed request says nothing that the request's own row does not. */
const echoesRequest = (event: TraceEvent, requestIds: Set<string>) =>
  event.type === 'browser-log' &&
  event.text.startsWith('Failed to load resource') &&
  (requestIds.has(event.request!) || !!event.url?.endsWith('/favicon.ico'))

export function timelineOf(events: readonly TraceEvent[]): Timeline {
  const steps = stepsOf(events)
  const requests = requestsOf(events, steps)
  const requestIds = new Set(requests.map(({ id }) => id))
  const entries: Entry[] = [
    ...steps.map((step): Entry => ({
      t: step.t,
      track: 'steps',
      level: step.state === 'failed' ? 'error' : 'log',
      stepNumber: step.n,
      step,
    })),
    ...requests.map((request): Entry => ({
      t: request.t,
      track: 'net',
      level: request.failed ? 'error' : 'log',
      stepNumber: request.step,
      from: request.from,
      request,
    })),
  ]
  const dropped: Record<string, number> = {}
  let start = Infinity
  for (const event of events) {
    start = Math.min(start, event.t)
    if (event.type === 'dropped') dropped[event.track] = (dropped[event.track] ?? 0) + event.count
    const kind = classify(event)
    if (!kind || echoesRequest(event, requestIds)) continue
    const from = 'from' in event ? event.from : undefined
    entries.push({ t: event.t, ...kind, stepNumber: stepAt(steps, event.t)?.n, from, event })
  }
  return { entries: entries.sort((a, b) => a.t - b.t), steps, requests, origin: originOf(events), start, dropped }
}

export function entryLine({ step, request, event }: Entry, options?: LineOptions): string {
  return step ? stepLine(step) : request ? requestLine(request, options) : eventLine(event, options)
}

/** What an entry says, uncut and without its timing: a message, or `METHOD URL STATUS`. */
export function entryText({ step, request, event }: Entry): string {
  if (step) return stepText(step)
  if (request) return `${request.method} ${request.url} ${outcomeOf(request)}`
  if (event.type === 'exception') return event.message
  if (event.type === 'console' || event.type === 'browser-log') return event.text
  return eventLine(event, { max: Infinity })
}

/** Whether an ignore rule of that track matches the text. */
export type IsIgnored = (track: 'console' | 'errors' | 'network', text: string) => boolean

/** The entries that no ignore rule hides. Steps, probes and marks are never hidden. */
export function withoutIgnored(entries: Entry[], isIgnored: IsIgnored): Entry[] {
  return entries.filter((entry) => {
    const { track, event } = entry
    if (track === 'net' || track === 'ws') {
      return !isIgnored('network', entryText(entry)) && !(event?.type === 'socket' && isIgnored('network', event.url))
    }
    if (track !== 'console' && track !== 'errors') return true
    const text = entryText(entry)
    const isConsole = event?.type !== 'exception'
    // The browser explains a blocked request in its log, and that goes with the request.
    const isAboutRequest = event?.type === 'browser-log'
    return !(
      (track === 'errors' && isIgnored('errors', text)) ||
      (isConsole && isIgnored('console', text)) ||
      (isAboutRequest && isIgnored('network', text))
    )
  })
}
