import { optional } from '../cdp/session.ts'
import type { Activity, Step } from '../steps/step.ts'
import type { Browser } from './browser.ts'
import { fieldsOf, usable, type Attempt, type ControlMove, type Move } from './move.ts'
import type { Control, View } from './page/api.ts'
import { isDoubtful, isRiskyControl } from './safety.ts'
import { pageOf } from './urls.ts'
import { editedValue, isFreeText, isToggle, isTyped, MADE_UP_SECRET, validValue } from './values.ts'
import { MARK, SETTLE_MS, Watcher } from './watcher.ts'

const LOAD_MS = 30_000
const FILL_PASSES = 3
const NOTHING: Activity = { requests: [], errors: [], notices: [], ignored: 0, unlisted: 0 }

function stepFor({ field }: Control, target: string, value: string, secret = MADE_UP_SECRET): Step {
  if (field!.type === 'select') return { verb: 'select', args: [target, value] }
  if (isToggle(field!)) return { verb: value ? 'check' : 'uncheck', args: [target] }
  return { verb: 'fill', args: [target, value], env: { [secret.variable]: secret.value } }
}

/** Makes moves in the browser. */
export class Actor {
  /** The page as it was last seen. */
  view?: View
  readonly watcher: Watcher
  readonly #stamp = String(Date.now() % 1e5)
  /** What was last put into each field, and what the app itself had there. */
  readonly #typed = new Map<string, { value: string; own: string }>()
  /** The buttons that take away a banner which covers a fresh page. */
  readonly #dismissers: Control[] = []
  #isFresh = false
  #form?: { key: string; view?: View }

  constructor(readonly browser: Browser) {
    this.watcher = new Watcher(browser)
  }

  /** Gets a banner out of the way first, if it knows how. */
  async make(move: Move, waitMs = 0): Promise<Attempt> {
    const isCovered = move.control && usable(this.view, move.control, true)?.covered === 'layer'
    const dismisser = isCovered && this.#dismissers.find((control) => usable(this.view, control))
    const first = dismisser ? (await this.#make({ control: dismisser }, 0)).steps : []
    const attempt = await this.#make(move, waitMs)
    // A complaint about a wrong value may still stand when the next one is sent.
    if (move.control?.key !== this.#form?.key)
      this.#form = move.control?.form && { key: move.control.key, view: attempt.before }
    attempt.untouched = this.#form?.view
    const isFreed = (control: Control) => control.covered === 'layer' && usable(this.view, control)
    if (
      this.#isFresh &&
      move.control &&
      !dismisser &&
      !usable(this.view, move.control) &&
      attempt.before?.controls.some(isFreed)
    )
      this.#dismissers.push(move.control)
    this.#isFresh = !!move.open
    return { ...attempt, steps: [...first, ...attempt.steps] }
  }

  async #make(move: Move, waitMs: number): Promise<Attempt> {
    const { browser } = this
    const { guard, driver } = browser
    const began = performance.now()
    const blank = { steps: [], views: [], held: [], popups: [], sent: [], hurriedMs: 0, waitedMs: 0, durationMs: 0 }
    const attempt: Attempt = { ...blank, move, before: this.view, activity: NOTHING, prompt: NOTHING }
    driver.mark(MARK)
    guard.take()
    if (move.control && guard.mode === 'usual' && isDoubtful(move.control, guard.allowed)) guard.mode = 'careful'
    try {
      if (move.control) await this.#use(move, attempt)
      else await this.#open(move.open, attempt)
      if (move.open && move.scrolls && !attempt.failure) await this.#run(attempt, { verb: 'scroll', args: ['bottom'] })
      if (waitMs) await browser.pause(waitMs)
      await this.watcher.watch(attempt)
    } finally {
      if (guard.mode === 'careful') guard.mode = 'usual'
      // A yes that was not asked for must not answer a later question.
      if (move.control && move.accepts) await optional(driver.answerDialog({ accept: false }))
    }
    this.view = attempt.views.at(-1)
    return { ...attempt, held: guard.take(), durationMs: performance.now() - began }
  }

  async #run(attempt: Attempt, step: Step, shown = step, settleMs = SETTLE_MS): Promise<boolean> {
    const timed = /^(?:open|reload)$/.test(step.verb) ? { ...step, flags: { timeout: String(LOAD_MS) } } : step
    const [outcome] = await this.browser.run([timed], settleMs)
    attempt.steps.push(shown)
    attempt.step = outcome!.n
    attempt.failure = outcome!.failure?.message
    return !attempt.failure
  }

  /** The browser keeps the document for a URL that differs only in its fragment, and with it all that the app holds. */
  async #open(url: string, attempt: Attempt): Promise<void> {
    const { driver } = this.browser
    const loadsBefore = driver.channel.frame.loads
    const isOpen = await this.#run(attempt, { verb: 'open', args: [url] })
    if (isOpen && url.includes('#') && driver.channel.frame.loads === loadsBefore)
      await this.#run(attempt, { verb: 'reload', args: [] })
  }

  async #on(attempt: Attempt, control: Control, step: (target: string) => Step, settleMs?: number) {
    const { stable, now } = await this.browser.targetOf(control)
    return this.#run(attempt, step(now), step(stable), settleMs)
  }

  async #use(move: ControlMove, attempt: Attempt): Promise<unknown> {
    let control = usable(this.view, move.control, true)
    if (control && (control.form || move.fillsAll)) control = await this.#fill(move, attempt)
    if (!control || control.disabled) return (attempt.failure = control ? 'it is disabled' : 'it is not on the page')
    if (attempt.steps.length > 0) attempt.filled = await this.browser.driver.activity(MARK)
    await this.browser.scout('begin')
    const { field, href, opensApart } = control
    if (opensApart) return this.#run(attempt, { verb: 'open', args: [href!] })
    if (move.accepts) await this.#run(attempt, { verb: 'dialog accept', args: move.accepts })
    const verb = control.isDouble ? 'dblclick' : 'click'
    if (!field || isToggle(field)) return this.#on(attempt, control, (target) => ({ verb, args: [target] }))
    const value = move.value ?? validValue(field, this.#stamp)
    attempt.sent.push({ control, value })
    const isFilled = await this.#on(attempt, control, (target) => stepFor(control, target, value))
    if (!isFilled || !isTyped(field) || (field.type === 'textarea' && !field.hearsKeys)) return
    attempt.filled = await this.browser.driver.activity(MARK)
    await this.#run(attempt, { verb: 'press', args: [field.type === 'textarea' ? 'End' : 'Enter'] })
  }

  /** Gives the button as it is afterwards. A choice can bring up more fields, so it looks again. */
  async #fill(move: ControlMove, attempt: Attempt) {
    const done = new Set<string>()
    for (let pass = 0; pass < FILL_PASSES; pass++) {
      const { view } = this
      const button = usable(view, move.control, true)
      if (!button) return undefined
      const all = move.fillsAll
        ? view!.controls.filter(({ field, disabled, covered }) => field && !disabled && !covered)
        : fieldsOf(button, view)
      const before = done.size
      for (const control of all) {
        const { group } = control.field!
        if (done.has(group || control.key)) continue
        done.add(group || control.key)
        const chosen = group && all.find(({ field }) => field!.group === group && field!.value)
        if (!isRiskyControl(control, [], this.browser.guard.allowed))
          await this.#fillOne(chosen || control, move, attempt)
      }
      if (done.size === before) break
      if (attempt.steps.length > 0) await this.browser.scout('blur')
      await optional(this.browser.driver.settle(MARK, SETTLE_MS))
      this.view = await this.browser.look()
    }
    return usable(this.view, move.control, true)
  }

  async #fillOne(control: Control, { wrong, fillsAll, credentials }: ControlMove, attempt: Attempt): Promise<void> {
    const field = control.field!
    const id = `${pageOf(this.view!.url)} ${control.key}`
    const last = this.#typed.get(id)
    const isOurs = isTyped(field) && last?.value === field.value
    const isWrong = wrong && (wrong.field ? wrong.field === control.key : isTyped(field))
    // What the app had there comes back after a wrong value: it may be the account's address.
    const own = isOurs ? last.own : field.valid ? field.value : ''
    const secret = isTyped(field) ? credentials?.[field.type === 'password' ? 'password' : 'user'] : undefined
    // A form that comes filled in may have nothing to do until something in it has changed.
    const edits = !wrong && isFreeText(field) && !attempt.sent.some((each) => isFreeText(each.control.field!))
    const right =
      !own || fillsAll ? validValue(field, this.#stamp) : edits ? editedValue({ ...field, value: own }) : own
    const value = secret?.value ?? (isWrong ? wrong.value : right)
    const step = (target: string) => stepFor(control, target, value, secret)
    attempt.sent.push({ control, value })
    if (value !== field.value) {
      this.#typed.set(id, { value, own })
      const isFilled = await this.#on(attempt, control, step, isTyped(field) ? 0 : undefined)
      // Filling presses no key.
      if (isFilled && field.hearsKeys && !secret)
        await this.#run(attempt, { verb: 'press', args: ['End'] }, undefined, 0)
    }
    // It is there from an earlier try, and the flow needs it all the same.
    else if (last?.value === value && value) attempt.steps.push(step((await this.browser.targetOf(control)).stable))
  }
}
