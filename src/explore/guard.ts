import type { Protocol } from 'devtools-protocol'
import { sentBytes } from '../cdp/bodies.ts'
import { optional, type CdpSession } from '../cdp/session.ts'
import { originOf } from '../steps/describe.ts'
import { isRiskyUrl, type Allowed } from './safety.ts'
import { isLocalHost, isOwn, routeOf } from './urls.ts'

const MAX_SAME_LOADS = 6
const LOOP_PAUSE_MS = 1500

type Paused = Protocol.Fetch.RequestPausedEvent

export interface Held {
  method: string
  url: string
  /** `away` is a page of another origin, `noise` a report to a third party, and `loop` a page that keeps loading. */
  why: 'away' | 'write' | 'risky' | 'noise' | 'loop'
}

/** GraphQL reads with POST too. */
function isQuery(request: Paused['request']): boolean {
  try {
    return [JSON.parse(sentBytes(request).toString())]
      .flat()
      .every(({ query }) => /^\s*(?:query\b[^{]*|fragment\b[^{]*)?\{/.test(query) && !/\bmutation\b/.test(query))
  } catch {
    return false
  }
}

/** Stands between the whole browser and the network, so that no tab, frame or worker gets around it. */
export class Guard {
  /** `login` lets all through, since the caller asked for it. `careful` holds back local writes too. */
  mode: 'usual' | 'careful' | 'login' = 'usual'
  /** Until the first page is there, it may move to HTTPS or to `www`. */
  isStarting = true
  #held: Held[] = []
  /** The pages that were asked for since the last `take`. */
  #loads: { url: string; at: number }[] = []

  constructor(
    public origin: string,
    readonly allowed: Allowed,
    readonly isSubframe: (frameId: string) => boolean,
  ) {}

  async install(browser: CdpSession): Promise<void> {
    browser.on('Fetch.requestPaused', (event) => {
      const { requestId, request, resourceType } = event
      const why = this.#objection(event)
      if (!why) return void optional(browser.send('Fetch.continueRequest', { requestId }))
      this.#held.push({ method: request.method, url: request.url, why })
      // A page stays as it is when the next one is "no content".
      void optional(
        resourceType === 'Document'
          ? browser.send('Fetch.fulfillRequest', { requestId, responseCode: 204 })
          : browser.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' }),
      )
    })
    await browser.send('Fetch.enable', {})
  }

  #objection({ request, resourceType, frameId, redirectedRequestId }: Paused): Held['why'] | undefined {
    const { url, method } = request
    if (this.mode === 'login' || !/^https?:/.test(url)) return undefined
    const { hostname } = new URL(url)
    if (resourceType === 'Document' && originOf(url) !== this.origin && !this.isSubframe(frameId)) {
      const bare = (name: string) => name.replace(/^www\./, '')
      const isSecured = url.startsWith('https:') && this.origin.startsWith('http:')
      const before = new URL(this.origin).hostname
      if (!this.isStarting || bare(hostname) !== bare(before) || (hostname === before && !isSecured)) return 'away'
      this.origin = originOf(url)
    }
    // The browser ends a loop of HTTP redirects, but not one of scripts.
    if (resourceType === 'Document' && !redirectedRequestId && !this.isSubframe(frameId)) {
      this.#loads.push({ url: routeOf(url), at: Date.now() })
      if (this.#repeats() > MAX_SAME_LOADS) return 'loop'
    }
    const isCall = /^(?:Document|XHR|Fetch)$/.test(resourceType)
    const reads = /^(?:GET|HEAD|OPTIONS)$/.test(method) || isQuery(request)
    if (isCall && !this.isStarting && isRiskyUrl(url.split('?')[0]!, this.allowed)) return 'risky'
    if (reads) return undefined
    const deletes = method === 'DELETE' || /(?:^|&)_method=delete/i.test(sentBytes(request).toString())
    if (this.mode === 'careful' || (deletes && !this.allowed.destructive)) return 'risky'
    if (this.allowed.writes || (isLocalHost(hostname) && isLocalHost(new URL(this.origin).hostname))) return undefined
    return resourceType === 'Ping' && !isOwn(url, this.origin) ? 'noise' : 'write'
  }

  #repeats = () => this.#loads.filter(({ url }) => url === this.#loads.at(-1)!.url).length

  /** Whether pages are loading one another, and it is too early to tell whether that ends. */
  get mayLoop(): boolean {
    return (
      this.#loads.length > 2 && this.#repeats() <= MAX_SAME_LOADS && Date.now() - this.#loads.at(-1)!.at < LOOP_PAUSE_MS
    )
  }

  /** Whether the app is missing an answer because of the guard. */
  get isHolding(): boolean {
    return this.#held.some(({ why }) => why === 'write' || why === 'risky' || why === 'loop')
  }

  /** What was held back since the last call. */
  take(): Held[] {
    this.#loads = []
    return this.#held.splice(0)
  }
}
