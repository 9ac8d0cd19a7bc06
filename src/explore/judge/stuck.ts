import { fieldsOf, type Attempt, type ControlMove } from '../move.ts'
import type { Control } from '../page/api.ts'
import { isEmail } from '../values.ts'
import { complaintsOf } from './forms.ts'
import { addedLines, hasLoaded, hasMoved, wasHeld } from './symptom.ts'

/** What people do again and again. Any other button may be meant for one use. */
const REPEATS = /^\W*(?:refresh|reload|shuffle)\b/i
/** The same, each time with other values in its form. */
const SENDS_AGAIN = /^\W*(?:search|find|look ?up|filter|(?:re)?calculate|convert|add(?! to))\b/i
const SAYS_NO_MORE = /too many|locked|already|limit|maximum|no more|later|sold out|closed|expired/i

export const isRefused = (attempt: Attempt) =>
  complaintsOf(attempt).length > 0 || attempt.activity.requests.some(({ failed, method }) => failed && method !== 'GET')

/** Whether a button that is needed again is disabled after its click, with nothing under way that could enable it. */
export function isLeftDisabled(attempt: Attempt): boolean {
  const { move, views, activity, failure } = attempt
  const view = views.at(-1)
  if (!view || move.control?.kind !== 'button' || failure) return false
  if (hasLoaded(attempt) || hasMoved(attempt) || wasHeld(attempt)) return false
  const { key, name, form } = move.control
  const now = view.controls.find((each) => each.key === key)
  if (!now?.disabled || now.covered || now.active || now.name !== name) return false
  const mayComeBack =
    view.timers > 0 ||
    view.hasLaterTimers ||
    view.signals.includes('sent a message') ||
    activity.requests.some(({ open, status }) => open || status === 202 || status === 429)
  if (mayComeBack || addedLines(attempt).some((line) => SAYS_NO_MORE.test(line))) return false
  if (!form) return REPEATS.test(name)
  return fieldsOf(now, view).length > 0 && (REPEATS.test(name) || SENDS_AGAIN.test(name) || isRefused(attempt))
}

function otherValue({ field }: Control, value: string): string | undefined {
  const { type, rules } = field!
  if (type === 'number') return rules.max || rules.step ? undefined : String(Number(value) + 1)
  const isOpen = /^(?:text|search|textarea)$/.test(type) && !rules.pattern && !rules.maxlength && !isEmail(field!)
  // A letter would make a number wrong.
  return isOpen && !/^[\d.]*$/.test(value) ? `${value}x` : undefined
}

/** The next use of a button. A form gets other values, since it may wait for a change. Undefined when none is known. */
export function nextUse({ control, wrong }: ControlMove, { sent }: Attempt): ControlMove | undefined {
  if (!control.form || wrong) return { control, fillsAll: true }
  for (const each of sent) {
    const value = otherValue(each.control, each.value)
    if (value) return { control, wrong: { field: each.control.key, value, what: 'another value', declared: false } }
  }
}
