import type { Attempt } from '../move.ts'
import type { Control, View } from '../page/api.ts'
import { routeOf } from '../urls.ts'
import { isSearch, isToggle } from '../values.ts'
import { effectsOf } from './effects.ts'
import { expectChange, step, type Setting, type Symptom } from './symptom.ts'

const OF_ANY_FIELD = /^(?:moved the focus|changed a field|scrolled)$/
const APPLIES = /apply|search|filter|find|\bgo\b|sort|update|show|refresh|load|submit|\brun\b|generate/i

/** Whether the field's value may wait for a button. */
export const hasApplyButton = ({ controls }: View, { key }: Control) =>
  controls.some(({ kind, name, form }) => form?.fields.includes(key) || (kind === 'button' && APPLIES.test(name)))

/** A field need not do anything. It must take a value, though, and one that searches or sorts must be listened to. */
export function fieldSymptoms(attempt: Attempt, { origin }: Setting): Symptom[] {
  const { move, views, before, sent, failure, steps } = attempt
  const { field, key } = move.control ?? {}
  const now = views.at(-1)?.controls.find((each) => each.key === key)?.field
  const was = before?.controls.find((each) => each.key === key)?.field
  if (!field || !now || !was || failure) return []
  const beyond = views.map((view) => ({
    ...view,
    signals: view.signals.filter((signal) => !OF_ANY_FIELD.test(signal)),
  }))
  if (effectsOf({ ...attempt, views: beyond }, origin).length > 0) return []
  const dead = { kind: 'dead-control', signature: `dead ${routeOf(before!.url)} ${key}`, needsProof: true } as const
  const target = steps.findLast(({ verb }) => verb !== 'press')!.args[0]!
  // A box may have to stay ticked, and other fields may take only certain characters.
  const takesAny = isToggle(field)
    ? !was.value
    : (field.type === 'select' || isSearch(field)) && sent[0]!.value !== was.value
  if (takesAny && now.value === was.value) {
    const value = sent[0]?.value ?? ''
    const check = isSearch(field)
      ? step('expect value', target, value)
      : step(
          'expect eval',
          isToggle(field)
            ? 'document.activeElement.checked'
            : `document.activeElement.selectedOptions[0].label.trim() === ${JSON.stringify(value)}`,
        )
    return [
      {
        ...dead,
        evidence: `it goes back to ${isToggle(field) ? 'unticked' : JSON.stringify(was.value)}, and nothing else happens`,
        checks: [check],
      },
    ]
  }
  if (!field.unheard || hasApplyButton(before!, move.control!)) return []
  const { setup, checks } = expectChange(views.at(-1)!)
  return [{ ...dead, evidence: 'a change does nothing: it is in no form, and no script listens to it', setup, checks }]
}
