import type { Body, Headers, TraceEvent } from '../../trace/events.ts'
import { eventsOf, stepAt, stepsOf } from './steps.ts'

export interface NetRequest extends Omit<TraceEvent<'request'>, 'type'> {
  /** Counts from 1 through the trace. Replies write it `q3`. */
  n: number
  /** The step during which it began. */
  step?: number
  status?: number
  responseHeaders?: Headers
  responseBody?: Body
  mimeType?: string
  cached?: boolean
  byServiceWorker?: boolean
  size?: number
  /** When its answer or its failure came. */
  answeredAt?: number
  durationMs?: number
  /** Why it got no answer, or only a part of one. */
  error?: string
  cancelled?: boolean
  /** It had no answer when the trace ended. */
  pending: boolean
  /** A status of 400 or more, or an error other than being cancelled. */
  failed: boolean
  /** Set when a `cy.intercept` matched it. */
  intercepted?: boolean
  alias?: string
  stubbed?: boolean
}

/** The browser asks for this by itself, so that its absence is no fault of the app's. */
const isFavicon = ({ kind, url }: TraceEvent<'request'>) => kind === 'other' && url.endsWith('/favicon.ico')

/** A request that the app's code or a navigation made, as against a script, an image and the like. */
export const isCall = ({ kind }: NetRequest) => ['fetch', 'xhr', 'document', 'eventsource', 'ping'].includes(kind)

export const pendingAt = (request: NetRequest, t: number) => request.t <= t && (request.answeredAt ?? Infinity) > t

/** An intercept is told of a request a moment after the browser sends it, on a clock that may be coarser. */
const CLOCK_SLACK_MS = 20

/** Gives each hit to the oldest request that was waiting for its answer, or else to the last one before it. */
function pairRouteHits(requests: NetRequest[], hits: TraceEvent<'route-hit'>[]) {
  if (!hits.length) return
  const keyOf = ({ method, url }: { method: string; url: string }) => `${method.toUpperCase()} ${url.split('#')[0]}`
  const sent = Map.groupBy(requests, keyOf)
  const queues = new Map(hits.map(keyOf).map((key) => [key, { requests: sent.get(key) ?? [], next: 0 }]))
  for (const hit of hits) {
    const queue = queues.get(keyOf(hit))!
    const begun = (index: number) => (queue.requests[index]?.t ?? Infinity) <= hit.t + CLOCK_SLACK_MS
    while (begun(queue.next + 1) && (queue.requests[queue.next]!.answeredAt ?? Infinity) < hit.t - 1) queue.next++
    // Several intercepts can match one request.
    const request = queue.requests[begun(queue.next) ? queue.next++ : queue.next - 1]
    if (!request) continue
    request.intercepted = true
    request.alias ??= hit.alias
    request.stubbed ||= hit.stubbed
  }
}

export function requestsOf(events: readonly TraceEvent[], steps = stepsOf(events)): NetRequest[] {
  const responses = new Map<string, TraceEvent<'response'>>()
  const ends = new Map<string, TraceEvent<'request-end'>>()
  let over = Infinity
  for (const event of events) {
    if (event.type === 'response') responses.set(event.id, event)
    else if (event.type === 'request-end') ends.set(event.id, event)
    else if (event.type === 'end') over = Math.min(over, event.t)
  }
  // A live session goes on after a failed check.
  if (eventsOf(events, 'start')[0]?.source !== 'live') over = Math.min(over, eventsOf(events, 'failure')[0]?.t ?? over)

  const requests = eventsOf(events, 'request').map((event, index): NetRequest => {
    const { id, t, method, url, kind, headers, body, initiator, redirectedFrom, from } = event
    const response = responses.get(id)
    const lastEnd = ends.get(id)
    // Clearing the page after a test cancels what was still pending in it.
    const end = lastEnd?.cancelled && lastEnd.t >= over ? undefined : lastEnd
    const last = end ?? response
    // Copying the event with a spread takes several times as long.
    return {
      id,
      t,
      method,
      url,
      kind,
      headers,
      body,
      initiator,
      redirectedFrom,
      from,
      n: index + 1,
      step: stepAt(steps, t)?.n,
      status: response?.status,
      responseHeaders: response?.headers,
      responseBody: end?.body,
      mimeType: response?.mimeType,
      cached: response?.cached,
      byServiceWorker: response?.byServiceWorker,
      size: end?.size,
      answeredAt: (response ?? end)?.t,
      durationMs: last && Math.max(0, last.t - t),
      error: end?.error,
      cancelled: end?.cancelled,
      pending: !last,
      failed: !isFavicon(event) && ((response?.status ?? 0) >= 400 || (!!end?.error && !end.cancelled)),
    }
  })
  pairRouteHits(requests, eventsOf(events, 'route-hit'))
  return requests
}

/** The origin of the app's first page, which replies leave out of URLs. */
export function originOf(events: readonly TraceEvent[]): string | undefined {
  const isPage = (event: TraceEvent): event is TraceEvent<'navigation' | 'dom'> =>
    ((event.type === 'navigation' && !event.frame) || event.type === 'dom') && event.url.startsWith('http')
  return events.find(isPage)?.url.match(/^https?:\/\/[^/?#]+/)?.[0]
}
