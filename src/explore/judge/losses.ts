import { clip } from '../../trace/text.ts'
import type { Attempt } from '../move.ts'
import type { View } from '../page/api.ts'
import { routeOf } from '../urls.ts'
import { GOES_ON, isFreeText, isTyped } from '../values.ts'
import { fieldIn, successLine } from './forms.ts'
import { addedLines, hasLoaded, step, type Symptom } from './symptom.ts'

const GOES_BACK = /^\W*(?:back|previous)\b/i

const callsOf = ({ activity }: Attempt) => activity.requests.filter(({ kind }) => /fetch|xhr|document/.test(kind))
const firstWrite = (attempt: Attempt) => callsOf(attempt).findIndex(({ method, failed }) => method !== 'GET' && !failed)
const fillOf = ({ steps }: Attempt, value: string) =>
  steps.find(({ verb, args }) => verb === 'fill' && args[1] === value)?.args[0]

/** Whether a form sent an edit of what it held to the server, and the page says that it is saved. */
export function savesEdit(attempt: Attempt): boolean {
  const { move, sent, untouched } = attempt
  return (
    !!move.control?.form &&
    !move.wrong &&
    firstWrite(attempt) >= 0 &&
    /\b(?:saved|updated)\b/i.test(successLine(attempt) ?? '') &&
    sent.some(({ control }) => isFreeText(control.field!) && fieldIn(untouched, control)?.value)
  )
}

/** `view` shows the old value of an edit that was saved, and nowhere the new one. */
export function lostEdit(attempt: Attempt, view: View, when = ''): Symptom | undefined {
  const { move, sent, before, untouched } = attempt
  if (!savesEdit(attempt) || routeOf(view.url) !== routeOf(before!.url)) return
  const lost = sent.find(({ control, value }) => {
    const old = fieldIn(untouched, control)?.value
    const isBack = old && old !== value && old === fieldIn(view, control)?.value
    return (
      isBack &&
      isFreeText(control.field!) &&
      !addedLines({ ...attempt, views: [view] }).some((line) => line.includes(value))
    )
  })
  const target = lost && fillOf(attempt, lost.value)
  if (!target) return
  const [said, old] = [clip(successLine(attempt)!, 80), clip(fieldIn(view, lost.control)!.value, 60)]
  return {
    kind: 'lost-change',
    signature: `loses ${routeOf(view.url)} ${move.control!.key}`,
    evidence: `the page says ${JSON.stringify(said)}, and ${lost.control.label} is back at ${JSON.stringify(old)}${when}`,
    checks: [step('expect value', target, lost.value)],
    needsProof: true,
  }
}

/** Only a page that reads the record again by itself tells at once. */
function lostOnRead(attempt: Attempt): Symptom | undefined {
  const isReadAgain =
    hasLoaded(attempt) ||
    callsOf(attempt)
      .slice(firstWrite(attempt))
      .some(({ method }) => method === 'GET')
  return isReadAgain ? lostEdit(attempt, attempt.views.at(-1)!) : undefined
}

/** What was typed into a step of a form that has given way to the next. A password may rightly be asked for again. */
const entriesOf = ({ move, sent, views }: Attempt) =>
  move.control && !move.wrong && GOES_ON.test(move.control.name)
    ? sent.filter(
        ({ control, value }) =>
          value && isTyped(control.field!) && control.field!.type !== 'password' && !fieldIn(views.at(-1), control),
      )
    : []

/** The button that leads back to a step. One field alone, such as the address for a code, may be emptied on purpose. */
export const backButtonAfter = (attempt: Attempt) =>
  entriesOf(attempt).length > 1
    ? attempt.views.at(-1)?.controls.find(({ kind, name }) => kind === 'button' && GOES_BACK.test(name))
    : undefined

/** `view` shows the step again, with all its entries gone. */
export function lostEntries(attempt: Attempt, view: View): Symptom | undefined {
  const entries = entriesOf(attempt)
  if (!entries.every(({ control }) => fieldIn(view, control)?.value === '')) return
  const { control, value } = entries.find((each) => fillOf(attempt, each.value)) ?? {}
  if (!control || !value) return
  return {
    kind: 'lost-change',
    signature: `forgets ${routeOf(view.url)} ${control.key}`,
    evidence: `the step before is empty again: ${entries.map((each) => each.control.label).join(', ')}`,
    checks: [step('expect value', fillOf(attempt, value)!, value)],
  }
}

/** The browser ends the URL with a bare `?` when it sends a form whose fields have no names: no script took it over. */
function lostOnSend(attempt: Attempt): Symptom | undefined {
  const { move, sent, before, views, activity } = attempt
  const view = views.at(-1)!
  if (!move.control?.form || move.wrong || !hasLoaded(attempt)) return
  const page = (url: string) => url.split(/[?#]/)[0]
  const isOnlyLoaded = activity.requests[0]?.url === `${page(before!.url)}?` && firstWrite(attempt) < 0
  const typed = sent.filter(({ control, value }) => value && isTyped(control.field!))
  const isKept = typed.some(
    ({ control, value }) => fieldIn(view, control)?.value || view.lines.some((line) => line.includes(value)),
  )
  if (!isOnlyLoaded || typed.length === 0 || isKept || successLine(attempt)) return
  return {
    kind: 'lost-change',
    signature: `drops ${routeOf(before!.url)} ${move.control.key}`,
    evidence: 'the form only loads the page again, and what was entered is sent nowhere',
    checks: [step('expect eval', "!location.href.split('#')[0].endsWith('?')")],
    needsProof: true,
  }
}

/** What a person entered is gone. */
export const lossSymptom = (attempt: Attempt) => lostOnRead(attempt) ?? lostOnSend(attempt)
