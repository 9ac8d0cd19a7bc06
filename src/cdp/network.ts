import type { Protocol } from 'devtools-protocol'
import { LRUCache } from 'lru-cache'
import { headersOf, requestBody } from './bodies.ts'
import { Exchange, failureOf } from './exchange.ts'
import { capText } from './format.ts'
import { roundTime, type Recording } from './recording.ts'
import { ResponseBodies, type Transfer } from './response-bodies.ts'
import { optional } from './session.ts'
import type { Stacks } from './stacks.ts'

/** How long a part of a request waits for its wire headers. */
const WIRE_HEADERS_MS = 500

interface Wire {
  requests: Protocol.Network.Headers[]
  responses: NonNullable<Exchange['wireResponse']>[]
}

/** A request of the browser's, which is one exchange for each hop of a redirect. */
interface Load extends Transfer {
  hops: Exchange[]
  clockOffset: number
  frameId?: string
  loaderId: string
}

/** Records requests. All events of one go to the trace that it began in. */
export class Network {
  readonly #open = new Map<string, Load>()
  /** Wire headers and log entries can come after a request's end. */
  readonly #recent = new LRUCache<string, Load | false>({ max: 1000 })
  readonly #wire = new LRUCache<string, Wire>({ max: 5000 })
  readonly #waiting = new Map<Exchange, NodeJS.Timeout>()
  readonly #bodies: ResponseBodies

  constructor(
    readonly recording: Recording,
    readonly stacks: Stacks,
  ) {
    const { on } = recording
    this.#bodies = new ResponseBodies(recording, (exchange) => this.#write(exchange))
    on('Network.requestWillBeSent', (event) => this.#begin(event))
    on('Network.requestWillBeSentExtraInfo', ({ requestId, headers }) =>
      this.#addWire(requestId, (wire) => wire.requests.push(headers)),
    )
    on('Network.responseReceivedExtraInfo', (event) =>
      this.#addWire(event.requestId, (wire) => wire.responses.push({ ...event, t: Date.now() })),
    )
    on('Network.responseReceived', ({ requestId, timestamp, response, hasExtraInfo }) => {
      const load = this.#open.get(requestId)
      if (!load) return
      this.#respond(load, timestamp, response, hasExtraInfo)
      this.#bodies.began(load)
    })
    on('Network.dataReceived', ({ requestId, timestamp, dataLength, data }) => {
      const load = this.#open.get(requestId)
      if (load) this.#bodies.received(load, this.#time(load, timestamp), dataLength, data)
    })
    on('Network.loadingFinished', ({ requestId, timestamp }) => {
      const load = this.#close(requestId)
      if (load) this.#bodies.finished(load, this.#time(load, timestamp))
    })
    on('Network.loadingFailed', (event) => {
      const load = this.#close(event.requestId)
      if (load) this.#fail(load, this.#time(load, event.timestamp), failureOf(event), event.canceled)
    })
    // The browser says no more about the requests of a document that is gone.
    on('Page.frameNavigated', ({ frame }) => this.#abandon(frame.id, frame.loaderId))
    on('Page.frameDetached', ({ frameId }) => this.#abandon(frameId))
  }

  isIgnored(requestId: string | undefined): boolean {
    return !!requestId && this.#recent.get(requestId) === false
  }

  /** The id that the trace has for the request's last hop. */
  idOf(requestId: string): string {
    return this.#find(requestId)?.exchange.request.id ?? requestId
  }

  /** Asks for the bodies that the page has not read. */
  readUnread(): void {
    for (const load of this.#open.values()) this.#bodies.readUnread(load)
  }

  /** Writes all that is known, without waiting for more. */
  flush(): void {
    for (const exchange of this.#waiting.keys()) this.#write(exchange, true)
  }

  #find = (requestId: string) => this.#open.get(requestId) ?? (this.#recent.get(requestId) || undefined)
  #time = (load: Load, timestamp: number) => roundTime((timestamp + load.clockOffset) * 1000)

  #begin(event: Protocol.Network.RequestWillBeSentEvent) {
    const { requestId, request, redirectResponse, timestamp, wallTime, frameId, loaderId } = event
    const earlier = this.#open.get(requestId)
    if (earlier && !redirectResponse) return
    if (earlier) {
      earlier.exchange.end({ t: this.#time(earlier, timestamp) })
      this.#respond(earlier, timestamp, redirectResponse!, event.redirectHasExtraInfo)
      this.#open.delete(requestId)
    }
    const to = earlier
      ? { budget: earlier.exchange.budget, from: earlier.exchange.request.from }
      : this.recording.destination(frameId)
    if (!to || /^(data|blob|about):/.test(request.url) || this.recording.ignores(request.url)) {
      return void this.#recent.set(requestId, false)
    }
    const kind = event.initiator.type === 'preflight' ? 'preflight' : (event.type ?? 'other').toLowerCase()
    const hops = earlier?.hops ?? []
    const exchange = new Exchange(to.budget, {
      type: 'request',
      t: roundTime(wallTime * 1000),
      id: earlier ? `${requestId}:${hops.length + 1}` : requestId,
      method: request.method,
      url: capText(request.url),
      kind,
      headers: request.headers,
      initiator: kind === 'fetch' || kind === 'xhr' ? this.stacks.fromTrace(event.initiator.stack, 3) : undefined,
      redirectedFrom: earlier?.exchange.request.id,
      from: to.from,
    })
    hops.push(exchange)
    const firstUrl = hops[0]!.request.url
    const load = { requestId, firstUrl, exchange, hops, clockOffset: wallTime - timestamp, frameId, loaderId, size: 0 }
    this.#open.set(requestId, load)
    if (request.hasPostData && exchange.kept) this.recording.track(this.#readRequestBody(load, request))
    this.#update(load)
  }

  async #readRequestBody({ exchange, requestId }: Load, request: Protocol.Network.Request) {
    exchange.awaitsBody = true
    exchange.request.body = await optional(requestBody(this.recording.session, requestId, request))
    exchange.awaitsBody = false
    this.#write(exchange)
  }

  #respond(load: Load, timestamp: number, response: Protocol.Network.Response, onWire: boolean) {
    const { exchange } = load
    exchange.onWire = onWire
    exchange.response = {
      type: 'response',
      t: this.#time(load, timestamp),
      id: exchange.request.id,
      status: response.status,
      headers: headersOf(response.headers),
      mimeType: response.mimeType || undefined,
      cached: response.fromDiskCache || response.fromPrefetchCache || undefined,
      byServiceWorker: response.fromServiceWorker || undefined,
    }
    this.#update(load)
  }

  #addWire(requestId: string, add: (wire: Wire) => void) {
    const load = this.#find(requestId)
    if (!load && (this.isIgnored(requestId) || !this.recording.options.sink())) return
    const wire = this.#wire.get(requestId) ?? { requests: [], responses: [] }
    add(wire)
    this.#wire.set(requestId, wire)
    if (load) this.#update(load)
  }

  /** Hands out wire headers, which come in the order of the hops, and writes what is whole. */
  #update({ requestId, hops }: Load) {
    const wire = this.#wire.get(requestId)
    for (const hop of hops) {
      if (hop.onWire) {
        hop.wireRequest ??= wire?.requests.shift()
        hop.wireResponse ??= wire?.responses.shift()
      }
      this.#write(hop)
    }
  }

  #write(exchange: Exchange, force = false) {
    exchange.write(force)
    if (!exchange.waiting) {
      clearTimeout(this.#waiting.get(exchange))
      this.#waiting.delete(exchange)
    } else if (!this.#waiting.has(exchange)) {
      this.#waiting.set(exchange, setTimeout(() => this.#write(exchange, true), WIRE_HEADERS_MS).unref())
    }
  }

  #close(requestId: string): Load | undefined {
    const load = this.#open.get(requestId)
    this.#open.delete(requestId)
    if (load) this.#recent.set(requestId, load)
    return load
  }

  #fail(load: Load, t: number, error: string, cancelled?: boolean) {
    // Dropping an answer that has come, as Chrome does with a 204 or an unread body, is no failure.
    if (cancelled && load.exchange.response) return this.#bodies.dropped(load)
    load.ended = true
    load.exchange.end({ t, error, cancelled: cancelled || undefined })
    this.#write(load.exchange)
  }

  #abandon(frameId: string, newLoader?: string) {
    for (const load of this.#open.values()) {
      if (load.frameId !== frameId || load.loaderId === newLoader) continue
      this.#close(load.requestId)
      if (load.exchange.wireResponse) this.#bodies.dropped(load)
      else this.#fail(load, Date.now(), 'the page was left', true)
    }
  }
}
