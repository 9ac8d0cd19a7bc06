import { UserError } from '../platform/errors.ts'
import { isIgnored, type Settings } from '../platform/settings.ts'
import { LAST_ACTION } from '../steps/driver.ts'
import type { Activity, PageError, RequestSummary } from '../steps/step.ts'
import { entryText, timelineOf, withoutIgnored, type Entry } from '../store/timeline/entries.ts'
import { placeOf } from '../store/timeline/lines.ts'
import type { NetRequest } from '../store/timeline/requests.ts'
import type { Body, TraceEvent } from '../trace/events.ts'
import { shortUrl } from '../trace/text.ts'

const MAX_EVENTS = 20_000
const MAX_BODY = 4000
/** A request is written when its headers are whole, which can be well after it began. */
const CLOCK_SLACK_MS = 50

interface Notice {
  type: 'notice'
  text: string
}

const cut = (body?: Body) => body && { ...body, text: body.text?.slice(0, MAX_BODY) }

function isFault(event: TraceEvent | Notice): boolean {
  if (event.type === 'response') return event.status >= 400
  if (event.type === 'request-end') return !!event.error && !event.cancelled
  return event.type === 'exception' || ('level' in event && event.level === 'error')
}

function summaryOf(request: NetRequest, isOpen: (id: string) => boolean): RequestSummary {
  const { id, method, url, kind, status, failed, pending, cancelled, body, responseBody } = request
  const error = cancelled ? 'cancelled' : request.error
  const answer = failed && request.mimeType !== 'text/html' ? responseBody?.text : undefined
  return { method, url, kind, status, error, failed, open: pending && isOpen(id), sent: body?.text, answer }
}

function whereRaised(event: TraceEvent, origin: string): string | undefined {
  if (event.type === 'browser-log') return event.url && shortUrl(event.url, origin)
  return 'stack' in event ? placeOf(event.stack, origin) : undefined
}

function errorOf(entry: Entry, origin: string): PageError {
  const event = entry.event!
  const kind = event.type === 'exception' || event.type === 'console' ? event.type : 'browser'
  return {
    kind,
    text: entryText(entry),
    rejection: event.type === 'exception' ? event.rejection : undefined,
    at: whereRaised(event, origin),
    from: entry.from,
  }
}

/** The recent errors and requests of a session, in memory, so that a check need not read the trace. */
export class Journal {
  #events: (TraceEvent | Notice)[] = []
  #evicted = { events: 0, faults: 0 }
  #faults = 0
  readonly #marks = new Map([[LAST_ACTION, { t: 0, index: 0, faults: 0 }]])

  add(event: TraceEvent | Notice): void {
    if (event.type === 'mark')
      this.#marks.set(event.name, {
        t: event.t,
        index: this.#evicted.events + this.#events.length,
        faults: this.#faults,
      })
    if (isFault(event)) this.#faults++
    // What was sent stays whole, for `expect net --body`. The trace's budget for requests bounds it.
    if (event.type === 'request') this.#events.push({ ...event, headers: {}, initiator: undefined })
    else if (event.type === 'response') this.#events.push({ ...event, headers: {} })
    else if (event.type === 'request-end') this.#events.push({ ...event, body: cut(event.body) })
    else if (event.type === 'notice' || (event.type === 'dropped' && event.track === 'errors') || isFault(event))
      this.#events.push(event)
    if (this.#events.length <= MAX_EVENTS) return
    const old = this.#events.splice(0, MAX_EVENTS / 4)
    this.#evicted.events += old.length
    this.#evicted.faults += old.filter(isFault).length
  }

  markOf(name: string) {
    const mark = this.#marks.get(name)
    if (mark) return mark
    throw new UserError(`There is no such mark. The marks are: ${[...this.#marks.keys()].slice(-20).join(', ')}.`)
  }

  since(name: string, view: { settings: Settings; origin: string; isOpen(id: string): boolean }): Activity {
    const mark = this.markOf(name)
    const start = Math.max(0, mark.index - this.#evicted.events)
    const recent = this.#events.slice(start)
    const events = recent.filter((event) => event.type !== 'notice')
    // A request from before the mark counts too, if it failed after it.
    const failing = new Set(events.flatMap((event) => (isFault(event) && 'id' in event ? event.id : [])))
    const earlier =
      failing.size > 0
        ? this.#events
            .slice(0, start)
            .filter((event): event is TraceEvent => event.type === 'request' && failing.has(event.id))
        : []
    const { entries, dropped } = timelineOf([...earlier, ...events])
    const keyOf = ({ request }: Entry) => request && `${request.method} ${request.url} ${request.failed}`
    const ofPages = new Set(entries.filter(({ from }) => !from).map(keyOf))
    // A service worker that passes a request on makes a second of it.
    const isEcho = (entry: Entry) => entry.from === 'worker' && !!entry.request && ofPages.has(keyOf(entry))
    const fresh = entries.filter(
      (entry) => (entry.level === 'error' || entry.t >= mark.t - CLOCK_SLACK_MS) && !isEcho(entry),
    )
    const shown = new Set(withoutIgnored(fresh, (track, text) => isIgnored(view.settings, track, text)))
    return {
      // An ignored request is no fault, but `expect net` may still ask for it.
      requests: fresh.flatMap((entry) =>
        entry.request
          ? { ...summaryOf(entry.request, view.isOpen), ...(!shown.has(entry) && { failed: false, ignored: true }) }
          : [],
      ),
      errors: [...shown].filter(({ track }) => track === 'errors').map((entry) => errorOf(entry, view.origin)),
      notices: recent.flatMap((event) => (event.type === 'notice' ? event.text : [])),
      ignored: fresh.filter((entry) => entry.level === 'error' && !shown.has(entry)).length,
      unlisted: (dropped.errors ?? 0) + Math.max(0, this.#evicted.faults - mark.faults),
    }
  }
}
