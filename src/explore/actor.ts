import { setTimeout as sleep } from 'node:timers/promises'
import { optional } from '../cdp/session.ts'
import { isApiCall } from '../steps/describe.ts'
import type { Activity, RequestSummary, Step } from '../steps/step.ts'
import type { Browser } from './browser.ts'
import { fieldsOf, usable, type Attempt, type Move } from './move.ts'
import type { Control, View } from './page/api.ts'
import { isDoubtful, isRiskyControl } from './safety.ts'
import { isOwn, routeOf } from './urls.ts'
import { isTyped, validValue } from './values.ts'

const MARK = 'move'
const SETTLE_MS = 1000
const LOAD_MS = 30_000
const POLL_MS = 100
const HURRY_ROUNDS = 4
const LONG_POLL = /poll|stream|events|subscribe|socket|sockjs|hmr|\bsse\b|\bwait\b|watch|listen/i
const NOTHING: Activity = { requests: [], errors: [], notices: [], ignored: 0, unlisted: 0 }

export const isHanging = (request: RequestSummary, origin: string) =>
  request.open && isApiCall(request) && isOwn(request.url, origin) && !LONG_POLL.test(request.url)

function stepFor({ field }: Control, target: string, value: string): Step {
  if (field!.type === 'select') return { verb: 'select', args: [target, value] }
  if (/^(?:checkbox|radio)$/.test(field!.type)) return { verb: value ? 'check' : 'uncheck', args: [target] }
  return { verb: 'fill', args: [target, value] }
}

/** Makes moves in the browser, and waits for all that they cause. */
export class Actor {
  /** The page as it was last seen. */
  view?: View
  /** How long a spinner or an open request is given. */
  patienceMs = 6000
  /** The slowest answer that came. */
  slowestMs = 0
  /** Whether timers are run early, or waited for. */
  hurries = true
  /** What has been waited for in vain once is not waited for again. */
  readonly #endless = new Set<string>()
  readonly #stamp = String(Date.now() % 1e5)

  constructor(readonly browser: Browser) {}

  async make(move: Move, waitMs = 0): Promise<Attempt> {
    const { browser } = this
    const { guard, driver } = browser
    const began = performance.now()
    const blank = { steps: [], views: [], held: [], popups: [], sent: [], hurriedMs: 0, waitedMs: 0, durationMs: 0 }
    const attempt: Attempt = { ...blank, move, before: this.view, activity: NOTHING, prompt: NOTHING }
    driver.mark(MARK)
    guard.take()
    if (move.control && isDoubtful(move.control, guard.allowed)) guard.mode = 'careful'
    try {
      if (move.control) await this.#use(move, attempt)
      else await this.#run(attempt, { verb: 'open', args: [move.open] })
      if (move.open && move.scrolls && !attempt.failure) await this.#run(attempt, { verb: 'scroll', args: ['bottom'] })
      if (waitMs) await sleep(waitMs, undefined, { signal: browser.options.signal })
      await this.#watch(attempt)
    } finally {
      if (guard.mode === 'careful') guard.mode = 'usual'
    }
    this.view = attempt.views.at(-1)
    return { ...attempt, held: guard.take(), durationMs: performance.now() - began }
  }

  async #run(attempt: Attempt, step: Step, shown = step, settleMs = SETTLE_MS): Promise<boolean> {
    const timed = step.verb === 'open' ? { ...step, flags: { timeout: String(LOAD_MS) } } : step
    const [outcome] = await this.browser.run([timed], settleMs)
    attempt.steps.push(shown)
    attempt.step = outcome!.n
    attempt.failure = outcome!.failure?.message
    return !attempt.failure
  }

  async #on(attempt: Attempt, control: Control, step: (target: string) => Step, settleMs?: number) {
    const { stable, now } = await this.browser.targetOf(control)
    return this.#run(attempt, step(now), step(stable), settleMs)
  }

  async #use(move: Move & { control: Control }, attempt: Attempt): Promise<unknown> {
    const { browser } = this
    let control = usable(this.view, move.control, true)
    if (control && (control.form || move.fillsAll)) control = await this.#fill(move, attempt)
    if (!control || control.disabled) return (attempt.failure = control ? 'it is disabled' : 'it is not on the page')
    await browser.scout('begin')
    const { field, href, opensApart } = control
    if (opensApart) return this.#run(attempt, { verb: 'open', args: [href!] })
    if (!field || /^(?:checkbox|radio)$/.test(field.type))
      return this.#on(attempt, control, (target) => ({ verb: 'click', args: [target] }))
    const value = move.value ?? validValue(field, this.#stamp)
    attempt.sent.push({ control, value })
    const isFilled = await this.#on(attempt, control, (target) => stepFor(control, target, value))
    if (isFilled && isTyped(field) && field.type !== 'textarea')
      await this.#run(attempt, { verb: 'press', args: ['Enter'] })
  }

  /** Gives the button as it is afterwards. A choice can bring up more fields, so it looks again. */
  async #fill({ control: button, wrong, fillsAll, credentials }: Move & { control: Control }, attempt: Attempt) {
    const done = new Set<string>()
    for (let pass = 0; pass < 3; pass++) {
      const { view } = this
      const now = usable(view, button, true)
      if (!now) return undefined
      const all = fillsAll
        ? view!.controls.filter(({ field, disabled, covered }) => field && !disabled && !covered)
        : fieldsOf(now, view)
      const left = all.filter(({ key, field }) => !done.has(field!.group || key))
      if (left.length === 0) return now
      for (const control of left) {
        const field = control.field!
        if (done.has(field.group || control.key)) continue
        done.add(field.group || control.key)
        const isChosen = field.group && all.some((each) => each.field!.group === field.group && each.field!.value)
        if ((isChosen && !fillsAll) || isRiskyControl(control, [], this.browser.guard.allowed)) continue
        const isWrong = wrong && (wrong.field ? wrong.field === control.key : isTyped(field))
        const keeps = !fillsAll && field.value && field.valid && !this.#typed.has(`${control.key} ${field.value}`)
        const secret = isTyped(field) ? credentials?.[field.type === 'password' ? 'password' : 'user'] : undefined
        const value = secret?.value ?? (isWrong ? wrong.value : keeps ? field.value : validValue(field, this.#stamp))
        const env = secret && { [secret.variable]: value }
        if (isWrong) this.#typed.add(`${control.key} ${value}`)
        attempt.sent.push({ control, value })
        const step = (target: string) => ({ ...stepFor(control, target, value), env })
        if (value !== field.value) await this.#on(attempt, control, step, isTyped(field) ? 0 : undefined)
        // It is there from an earlier try, and the flow needs it all the same.
        else if (this.#typed.has(`${control.key}=${value}`))
          attempt.steps.push(step((await this.browser.targetOf(control)).stable))
        if (value !== field.value) this.#typed.add(`${control.key}=${value}`)
      }
      await optional(this.browser.driver.settle(MARK, SETTLE_MS))
      this.view = await this.browser.look()
    }
    return usable(this.view, button, true)
  }
  /** Wrong values, which must not be taken for the app's own when they are still in their fields. */
  readonly #typed = new Set<string>()

  async #watch(attempt: Attempt): Promise<void> {
    const { browser } = this
    const { driver, guard } = browser
    attempt.popups = await browser.closePopups()
    const read = async () => {
      const view = await browser.look()
      attempt.activity = await driver.activity(MARK)
      const open = attempt.activity.requests.filter((request) => isHanging(request, guard.origin))
      return { view, open: open.map(({ url }) => routeOf(url)) }
    }
    const began = Date.now()
    let { view, open } = await read()
    attempt.prompt = attempt.activity
    for (let round = 0; view;) {
      // A timer may be the limit on a request, so it runs early only when none is open.
      if (this.hurries && open.length === 0 && view.timers > 0 && round++ < HURRY_ROUNDS) {
        attempt.views.push(view)
        attempt.hurriedMs = (await browser.scout('hurry')) ?? attempt.hurriedMs
        await optional(driver.settle(MARK, SETTLE_MS))
      } else {
        const { spinner, blank } = view.screen
        const shown = spinner ? `${spinner.where} ${spinner.text}` : blank && view.isHtml && 'blank'
        const awaited = [...open, ...(shown && !guard.isHolding ? [`${routeOf(view.url)} ${shown}`] : [])]
        if (awaited.length === 0) break
        const limit = open.length > 0 || spinner ? this.patienceMs : this.patienceMs / 4
        if (Date.now() - began > limit || awaited.every((each) => this.#endless.has(each))) {
          for (const each of awaited) this.#endless.add(each)
          attempt.waitedMs = limit
          break
        }
        await browser.scout('revealSpinner')
        await sleep(POLL_MS, undefined, { signal: browser.options.signal })
      }
      ;({ view, open } = await read())
      if (!attempt.hurriedMs) attempt.prompt = attempt.activity
    }
    if (!attempt.waitedMs) this.slowestMs = Math.max(this.slowestMs, Date.now() - began)
    if (view) attempt.views.push(view)
    else attempt.views.length = 0
  }
}
