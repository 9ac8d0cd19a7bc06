import type { Protocol } from 'devtools-protocol'
import type { TraceEvent } from '../trace/events.ts'
import { headersOf } from './bodies.ts'
import type { Budget, Lane } from './limits.ts'

type Ending = Omit<TraceEvent<'request-end'>, 'type' | 'id'>

export function failureOf({ errorText, blockedReason, corsErrorStatus }: Protocol.Network.LoadingFailedEvent): string {
  if (corsErrorStatus) return `CORS: ${corsErrorStatus.corsError} ${corsErrorStatus.failedParameter}`.trim()
  // A step's `block`, or the same in DevTools.
  if (blockedReason === 'inspector') return 'blocked: by a rule'
  if (blockedReason && blockedReason !== 'other') return `blocked: ${blockedReason}`
  return errorText || 'failed'
}

/**
 * One request and its answer. The browser reports the headers that really crossed the wire, cookies
 * among them, in events of their own and in no fixed order, so each part waits here until it is whole.
 */
export class Exchange {
  response?: TraceEvent<'response'>
  wireRequest?: Protocol.Network.Headers
  wireResponse?: Protocol.Network.ResponseReceivedExtraInfoEvent & { t: number }
  /** False when no wire headers will come, as for an answer from the cache. */
  onWire = true
  /** Set while the request's body is being fetched. */
  awaitsBody = false
  #ending?: Ending
  #written = 0
  /** Undefined when the trace had no room for it. It is then kept only if it fails. */
  #lane?: Lane
  #dropped = false

  constructor(
    readonly budget: Budget,
    readonly request: TraceEvent<'request'>,
  ) {
    if (budget.admit('net', request.t)) this.#lane = 'net'
  }

  get kept(): boolean {
    return !!this.#lane
  }

  /** Whether something is known that is not written yet. */
  get waiting(): boolean {
    return !this.#dropped && this.#written < (this.#ending ? 3 : this.response || this.wireResponse ? 2 : 1)
  }

  /** An end that is `open` may be followed by the real one. */
  end(ending: Ending): void {
    this.#ending = { ...ending, t: Math.max(ending.t, (this.response ?? this.request).t) }
    this.#written = Math.min(this.#written, 2)
  }

  /** Writes the parts that are whole or, with `force`, all that is known. */
  write(force = false): void {
    if (!this.#lane && !this.#admitFailure(force)) return
    const { request, wireResponse } = this
    const { id } = request
    if (this.#written === 0) {
      if (!force && (this.awaitsBody || (this.onWire && !this.wireRequest))) return
      this.#put({ ...request, headers: headersOf(request.headers, this.wireRequest) })
    }
    if (this.#written === 1) {
      if (!force && (this.response ? this.onWire && !wireResponse : !this.#ending)) return
      // An answer that CORS kept from the page is known from the wire alone.
      const response =
        this.response ?? (wireResponse && { t: wireResponse.t, status: wireResponse.statusCode, headers: {} })
      if (response) {
        const t = Math.min(response.t, this.#ending?.t ?? Infinity)
        this.#put({ ...response, type: 'response', t, id, headers: headersOf(response.headers, wireResponse?.headers) })
      } else if (this.#ending) this.#written++
    }
    if (this.#written === 2 && this.#ending) this.#put({ type: 'request-end', id, ...this.#ending })
  }

  #admitFailure(force: boolean): boolean {
    const { budget, request } = this
    const failed = (this.response?.status ?? 0) >= 400 || (!!this.#ending?.error && !this.#ending.cancelled)
    if (this.#dropped || !(failed || force || this.#ending)) return false
    const lane = failed ? budget.laneOfError(request.url) : undefined
    if (lane && budget.admit(lane, request.t)) this.#lane = lane
    else budget.drop('net', request.t)
    this.#dropped = !this.#lane
    return !this.#dropped
  }

  #put(event: TraceEvent<'request' | 'response' | 'request-end'>) {
    this.#written++
    if (event.type !== 'request-end') this.budget.spend(this.#lane!, JSON.stringify(event).length)
    this.budget.trace.write(event)
  }
}
