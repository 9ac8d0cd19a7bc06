import { sentBytes } from '../cdp/bodies.ts'
import type { CdpSession } from '../cdp/session.ts'
import type { Changes } from './changes.ts'

/** A body that the page never reads never finishes, so an answer counts as done when it has been quiet this long. */
const QUIET_MS = 60
const KEPT = 5000
const ENDLESS = /^(?:EventSource|WebSocket|Media|Prefetch|Preflight|Other)$/

export interface Flight {
  /** The same for a repeat of the request. */
  key: string
  startedAt: number
  open: boolean
  frameId?: string
  loaderId: string
  quiet?: NodeJS.Timeout
}

/** Which requests are under way, across all of a session's targets: one may start in a page and end in a worker. */
export class Traffic {
  readonly #flights = new Map<string, Flight>()

  constructor(
    readonly changes: Changes,
    readonly ignores: (request: { method: string; url: string }, frameId?: string) => boolean,
  ) {}

  watch({ on }: CdpSession): void {
    on('Network.requestWillBeSent', ({ requestId, request, type, frameId, loaderId }) => {
      if (ENDLESS.test(type ?? '') || !/^(?:https?|file):/.test(request.url) || this.ignores(request, frameId)) return
      const key = `${request.method} ${request.url.slice(0, 500)} ${sentBytes(request).toString('latin1', 0, 500)}`
      if (!this.#flights.has(requestId))
        this.#flights.set(requestId, { key, startedAt: Date.now(), open: true, frameId, loaderId })
      if (this.#flights.size > KEPT) this.#flights.delete(this.#flights.keys().next().value!)
    })
    on('Network.responseReceived', ({ requestId, response }) => {
      const flight = this.#flights.get(requestId)
      if (response.mimeType === 'text/event-stream') this.#end(flight)
      else if (flight) flight.quiet = setTimeout(() => this.#end(flight), QUIET_MS).unref()
    })
    on('Network.dataReceived', ({ requestId }) => this.#flights.get(requestId)?.quiet?.refresh())
    on('Network.loadingFinished', ({ requestId }) => this.#end(this.#flights.get(requestId)))
    on('Network.loadingFailed', ({ requestId }) => this.#end(this.#flights.get(requestId)))
    // The browser says no more about the requests of a document that is gone.
    on('Page.frameNavigated', ({ frame }) => this.abandon(frame.id, frame.loaderId))
    on('Page.frameDetached', ({ frameId }) => this.abandon(frameId))
  }

  since(time: number): Flight[] {
    return [...this.#flights.values()].filter(({ startedAt }) => startedAt >= time)
  }

  /** `id` is the trace's, which numbers the hops of a redirect. */
  isOpen(id: string): boolean {
    return !!this.#flights.get(id.split(':')[0]!)?.open
  }

  abandon(frameId: string, newLoader?: string): void {
    for (const flight of this.#flights.values())
      if (flight.frameId === frameId && flight.loaderId !== newLoader) this.#end(flight)
  }

  #end(flight: Flight | undefined): void {
    if (!flight?.open) return
    clearTimeout(flight.quiet)
    flight.open = false
    this.changes.notify()
  }
}
