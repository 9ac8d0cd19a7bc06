import type { Protocol } from 'devtools-protocol'
import { optional, type CdpSession } from '../cdp/session.ts'
import { originOf } from '../steps/describe.ts'
import { isRiskyUrl, type Allowed } from './safety.ts'
import { isLocalHost, isOwn } from './urls.ts'

type Paused = Protocol.Fetch.RequestPausedEvent

export interface Held {
  method: string
  url: string
  /** `away` is a page of another origin, and `noise` a report to a third party. */
  why: 'away' | 'write' | 'risky' | 'noise'
}

/** GraphQL reads with POST too. */
function isQuery({ postData = '' }: Paused['request']): boolean {
  try {
    return [JSON.parse(postData)]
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

  #objection({ request, resourceType, frameId }: Paused): Held['why'] | undefined {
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
    const isCall = /^(?:Document|XHR|Fetch)$/.test(resourceType)
    const reads = /^(?:GET|HEAD|OPTIONS)$/.test(method) || isQuery(request)
    if (isCall && !this.isStarting && isRiskyUrl(url.split('?')[0]!, this.allowed)) return 'risky'
    if (reads) return undefined
    const deletes = method === 'DELETE' || /(?:^|&)_method=delete/i.test(request.postData ?? '')
    if (this.mode === 'careful' || (deletes && !this.allowed.destructive)) return 'risky'
    if (this.allowed.writes || (isLocalHost(hostname) && isLocalHost(new URL(this.origin).hostname))) return undefined
    return resourceType === 'Ping' && !isOwn(url, this.origin) ? 'noise' : 'write'
  }

  /** Whether the app is missing an answer because of the guard. */
  get isHolding(): boolean {
    return this.#held.some(({ why }) => why === 'write' || why === 'risky')
  }

  /** What was held back since the last call. */
  take(): Held[] {
    return this.#held.splice(0)
  }
}
