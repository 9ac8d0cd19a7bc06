import { optional } from '../cdp/session.ts'
import { isApiCall } from '../steps/describe.ts'
import type { RequestSummary } from '../steps/step.ts'
import type { Browser } from './browser.ts'
import { leadsToBarePage } from './judge/symptom.ts'
import type { Attempt } from './move.ts'
import { isOwn, routeOf } from './urls.ts'

export const MARK = 'move'
/** What a step waits. Slower answers are waited for here, where it is known which ones never come. */
export const SETTLE_MS = 1000
const POLL_MS = 100
const HURRY_ROUNDS = 4
const LONG_POLL = /poll|stream|subscribe|socket|sockjs|hmr|\bsse\b|\bwait\b|\bwatch\b|listen/i

export const isHanging = (request: RequestSummary, origin: string) =>
  request.open &&
  isApiCall(request) &&
  isOwn(request.url, origin) &&
  !(request.method === 'GET' && LONG_POLL.test(request.url))

/** A page or a frame of the app's own that has yet to arrive. */
export const isLoading = ({ kind, open, url }: RequestSummary, origin: string) =>
  open && kind === 'document' && isOwn(url, origin)

/** Waits for all that a move causes: its timers, its slow requests, and the spinner that it brought up. */
export class Watcher {
  /** How long a spinner or an open request is given. */
  patienceMs = 6000
  /** The slowest answer that came. */
  slowestMs = 0
  /** Whether timers are run early. */
  hurries = true
  /** What has been waited for in vain once is not waited for again. */
  readonly #endless = new Set<string>()

  constructor(readonly browser: Browser) {}

  async #read(attempt: Attempt, began: number) {
    const { browser } = this
    const { guard } = browser
    while (guard.mayLoop && Date.now() - began < this.patienceMs * 2) await browser.pause(POLL_MS)
    const view = await browser.look()
    attempt.activity = await browser.driver.activity(MARK)
    if (!attempt.hurriedMs) attempt.prompt = attempt.activity
    const open = attempt.activity.requests.filter(
      (request) => isHanging(request, guard.origin) || isLoading(request, guard.origin),
    )
    return { view, open: open.map(({ url }) => routeOf(url)) }
  }

  async watch(attempt: Attempt): Promise<void> {
    const { browser } = this
    attempt.popups = await browser.closePopups()
    const began = Date.now()
    let { view, open } = await this.#read(attempt, began)
    for (let round = 0; view; { view, open } = await this.#read(attempt, began)) {
      // A timer may be the limit on a request, so it runs early only when none is open.
      if (this.hurries && open.length === 0 && view.timers > 0 && round++ < HURRY_ROUNDS) {
        attempt.views.push(view)
        attempt.hurriedMs = (await browser.scout('hurry')) ?? attempt.hurriedMs
        await optional(browser.driver.settle(MARK, SETTLE_MS))
        continue
      }
      const { spinner, blank } = view.screen
      const isEmpty = view.isHtml && (blank || leadsToBarePage(attempt, view))
      const shown = spinner ? `${spinner.where} ${spinner.text}` : isEmpty && 'blank'
      const awaited = [...open, ...(shown && !browser.guard.isHolding ? [`${routeOf(view.url)} ${shown}`] : [])]
      if (awaited.length === 0) break
      const limit = open.length > 0 || spinner ? this.patienceMs : this.patienceMs / 4
      if (Date.now() - began > limit || awaited.every((each) => this.#endless.has(each))) {
        for (const each of awaited) this.#endless.add(each)
        attempt.waitedMs = limit
        break
      }
      await browser.scout('revealSpinner')
      await browser.pause(POLL_MS)
    }
    if (!attempt.waitedMs) this.slowestMs = Math.max(this.slowestMs, Date.now() - began)
    attempt.views = view ? [...attempt.views, view] : []
  }
}
