import type { RequestSummary, Step } from '../../steps/step.ts'
import { without } from '../../trace/multiset.ts'
import type { Attempt } from '../move.ts'
import type { View } from '../page/api.ts'
import { barePathOf, pageOf } from '../urls.ts'

export type Kind =
  | 'exception'
  | 'rejection'
  | 'console-error'
  | 'failed-request'
  | 'hanging-request'
  | 'repeated-request'
  | 'broken-link'
  | 'broken-anchor'
  | 'broken-image'
  | 'broken-resource'
  | 'redirect-loop'
  | 'frozen-page'
  | 'blank-page'
  | 'error-page'
  | 'endless-spinner'
  | 'bad-text'
  | 'dead-control'
  | 'covered-control'
  | 'stuck-control'
  | 'accepts-invalid'
  | 'rejects-valid'
  | 'lost-change'

export interface Symptom {
  kind: Kind
  /** The same whenever this fault shows again. */
  signature: string
  /** What was seen, in the app's own words. */
  evidence: string
  /** What else went wrong because of it. */
  also?: string[]
  /** Steps to put before the last one of the flow, and after it. The checks fail while the fault is there. */
  setup?: Step[]
  checks: Step[]
  /** What stands in the flow for each click on the control. */
  click?: Step
  /** A judgement, or seen with timers run early: it counts only if it shows again on a fresh page. */
  needsProof?: boolean
}

export interface Setting {
  origin: string
  isLoggedIn: boolean
  /** Set once a request has failed through no fault of the app's. `verify` would then fail on a repaired app too. */
  isNoisy?: boolean
}

export const step = (verb: string, ...args: string[]): Step => ({ verb, args })

export const expectAnswer = ({ url, method }: RequestSummary, status?: string): Step => ({
  ...step('expect net', barePathOf(url), ...(status ? [status] : [])),
  flags: { method },
})

/** For a check that something has not come, which would pass if it came before the move's timers have run. */
export const waitForTimers = ({ hurriedMs }: Attempt) => step('wait', String(Math.ceil(hurriedMs / 100) * 100 + 300))

/** Steps that fail unless the flow's last action changes something, outside of what changes by itself. */
export function expectChange({ restless }: View): Pick<Symptom, 'setup' | 'checks'> {
  const all = 'document.body.outerHTML'
  const steady = `[...document.querySelectorAll(${JSON.stringify(restless.join())})].reduce((html, each) => html.replace(each.outerHTML, ''), ${all})`
  const state = `location.href + ${restless.length > 0 ? steady : all} + JSON.stringify(localStorage)`
  return {
    setup: [step('eval', `window.stateBefore = ${state}, true`)],
    checks: [step('expect eval', `window.stateBefore !== ${state}`)],
  }
}

/** For a check of what happened before the last step. The flow sets the mark. */
export const SINCE_START = { since: 'start' }

export const withoutNumbers = (text: string) => text.slice(0, 300).replace(/\d+/g, '0')

/** The lines of text that the move brought up, also those that a timer took away again. */
export const addedLines = ({ before, views }: Attempt) => [
  ...new Set(views.flatMap(({ lines }) => without(lines, before?.lines ?? []))),
]

/** The request for the page that the move ended on. Other documents are its frames. */
export const pageRequest = ({ activity, views }: Attempt) =>
  activity.requests.findLast(
    ({ kind, url }) => kind === 'document' && (!views[0] || url === views[0].url.split('#')[0]),
  )

export const hasMoved = ({ before, views }: Attempt) =>
  !!before && !!views[0] && pageOf(views.at(-1)!.url) !== pageOf(before.url)

export const hasLoaded = ({ before, views }: Attempt) => views.at(-1)?.documentId !== before?.documentId

/** Whether a link took the content away, and brought nothing in its place. */
export function leadsToBarePage(attempt: Attempt, view: View): boolean {
  const { isBare, blank, spinner } = view.screen
  if (!isBare || blank || spinner || !attempt.move.control?.href || attempt.before?.screen.isBare) return false
  const arrived = { ...attempt, views: [view] }
  return hasMoved(arrived) && addedLines(arrived).length === 0
}

/** A fault of the page that a link leads to is that page's. A link that leads nowhere is a fault where it stands. */
export const isOfLinkTarget = ({ kind }: Symptom, attempt: Attempt) =>
  !!attempt.move.control?.href && hasMoved(attempt) && !/^broken-(?:link|anchor)|redirect/.test(kind)

/** The app went without an answer because of the guard, so what it did next says nothing about it. */
export const wasHeld = ({ held, views }: Attempt) =>
  held.some(({ why }) => why === 'write' || why === 'risky') ||
  views.some(({ signals }) => signals.includes('held a message'))
