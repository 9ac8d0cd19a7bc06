import { requestLine } from '../../steps/describe.ts'
import { without } from '../../trace/multiset.ts'
import { clip } from '../../trace/text.ts'
import type { Attempt } from '../move.ts'
import type { Control, View } from '../page/api.ts'
import { pathOf, routeOf } from '../urls.ts'
import { GOES_ON, isEmail } from '../values.ts'
import { addedLines, hasMoved, step, type Setting, type Symptom } from './symptom.ts'

const COMPLAINS =
  /invalid|required|\bmust\b|please (?:enter|fill|provide|choose|select|check|fix|correct|accept|use)|error|incorrect|wrong|fail|can(?:not|.t)|could(?: not|n.t)|does(?: not|n.t)|do(?: not|n.t)|\bnot\b|missing|too (?:short|long|low|high|many)|at (?:least|most)|\b(?:enter|needs?|between|should|valid|unknown|already|try again)\b/i
const SUCCEEDS =
  /thank|success|\b(?:saved|sent|created|added|subscribed|registered|submitted|received|booked|updated|confirmed|signed up|invited|reserved|welcome|done)\b|you.re (?:in|on|all set)|in touch/i

export const successLine = (attempt: Attempt) =>
  addedLines(attempt).find((line) => SUCCEEDS.test(line) && !COMPLAINS.test(line))

export const fieldIn = (view: View | undefined, { key }: Control) =>
  view?.controls.find((each) => each.key === key)?.field

/** What the page said against the values, if anything. */
export function complaintsOf(attempt: Attempt): string[] {
  const { views, before } = attempt
  const styled = views.flatMap(({ screen }) => without(screen.complaints, before?.screen.complaints ?? []))
  const alerts = attempt.activity.notices.filter((notice) => notice.startsWith('alert'))
  return [
    ...new Set([
      ...styled,
      ...[...addedLines(attempt), ...alerts].filter(
        (line) => line.length < 200 && COMPLAINS.test(line) && !SUCCEEDS.test(line),
      ),
    ]),
  ]
}

function acceptsInvalid(attempt: Attempt, { origin }: Setting): Symptom | undefined {
  const { move, activity, views, before, sent } = attempt
  if (
    !move.control ||
    !move.wrong?.declared ||
    activity.requests.some(({ failed, kind }) => failed && /fetch|xhr|document/.test(kind))
  )
    return
  const view = views.at(-1)!
  const write = activity.requests.find(
    ({ method, status = 0, kind }) => method !== 'GET' && kind !== 'ping' && kind !== 'preflight' && status >= 200,
  )
  const success = successLine(attempt)
  const filled = attempt.steps.find(({ verb }) => verb === 'fill')
  const hasGoneOn =
    filled &&
    GOES_ON.test(move.control.name) &&
    !view.screen.spinner &&
    !sent.some(({ control }) => fieldIn(view, control))
  // Another page or step has its own text, which may well have a "must" in it.
  const complaints = hasMoved(attempt) || hasGoneOn ? view.screen.complaints : complaintsOf(attempt)
  if (complaints.length > 0 || views[0]!.signals.includes('the browser refused the form')) return
  const isCleared =
    sent.some(({ value }) => value) &&
    sent.every(
      ({ control, value }) =>
        !value ||
        control.field!.type === 'select' ||
        control.field!.value === value ||
        view.controls.find(({ key }) => key === control.key)?.field?.value !== value,
    )
  const isGone = hasMoved(attempt) && !view.controls.some(({ key }) => key === move.control.key)
  const echo =
    move.wrong.value.length > 1 ? addedLines(attempt).find((line) => line.includes(move.wrong!.value)) : undefined
  // The app may have put the value right, as by raising a quantity to 1.
  const isCorrected = /^-?[\d.]+$/.test(move.wrong.value) && !echo && !write?.sent?.includes(move.wrong.value)
  const isTaken = success || hasGoneOn || (write && (write.status === 201 || isGone || echo)) || (echo && isCleared)
  if (!isTaken || isCorrected) return
  const shown = success ?? echo
  const check =
    shown && !hasGoneOn
      ? step('expect no-text', shown.split(/\d{3,}/)[0]!.trim() || shown)
      : isGone
        ? step('expect url', pathOf(before!.url))
        : hasGoneOn
          ? step('expect visible', filled!.args[0]!)
          : { ...step('expect net', pathOf(write!.url), '4xx'), flags: { method: write!.method } }
  const proof = [
    write && requestLine(write, origin),
    shown && `the page shows ${JSON.stringify(clip(shown, 100))}`,
    isGone ? `it went on to ${pathOf(view.url)}` : hasGoneOn && 'it went on to the next step',
  ]
  return {
    kind: 'accepts-invalid',
    signature: `accepts ${routeOf(before!.url)} ${move.control.key}`,
    evidence: `the form took ${move.wrong.what}: ${proof.filter(Boolean).join(', ')}`,
    checks: [check],
  }
}

/** Only a complaint that the values plainly belie: other rules are the app's to know. */
function rejectsValid(attempt: Attempt): Symptom | undefined {
  const { move, sent, before, activity } = attempt
  if (!move.control || move.wrong || hasMoved(attempt) || successLine(attempt)) return
  const answers = activity.requests.flatMap(({ failed, answer, status }) =>
    failed && answer && (status === 400 || status === 422) ? answer : [],
  )
  const complaints = complaintsOf({ ...attempt, before: attempt.untouched })
  for (const complaint of [...complaints, ...answers]) {
    const lower = complaint.toLowerCase()
    const belied = sent.find(({ control: { field, name }, value }) => {
      if (!value || /password|credential|domain|company|work|already|taken/.test(lower)) return false
      if (
        isEmail(field!) &&
        /(?:in|not a |a )valid e-?mail|e-?mail(?: address)? (?:is |looks )?(?:invalid|not valid)/.test(lower)
      )
        return true
      const subject = name
        .toLowerCase()
        .replace(/[^\p{L} ]|^your /gu, '')
        .trim()
      const isMissed = new RegExp(
        `(?:^|["\\W] ?)(?<![a-z] )${subject} (?:(?:is )?(?:required|missing)|can(?:not|.t) be (?:empty|blank))|missing (?:required )?(?:field:? )?${subject}\\W*$`,
      ).test(lower)
      const least = new RegExp(`^${subject} must be at least (\\d+) char`).exec(lower)?.[1]
      return subject.length > 2 && (isMissed || value.length >= Number(least))
    })
    if (!belied) continue
    return {
      kind: 'rejects-valid',
      signature: `rejects ${routeOf(before!.url)} ${move.control.key}`,
      evidence: `${belied.control.label} holds ${JSON.stringify(belied.value)}, and the app says ${clip(complaints.includes(complaint) ? JSON.stringify(complaint) : complaint, 200)}`,
      checks: [
        complaints.includes(complaint) && !complaint.startsWith('alert')
          ? step('expect no-text', complaint)
          : step('verify'),
      ],
      needsProof: true,
    }
  }
}

export const validationSymptom = (attempt: Attempt, setting: Setting) =>
  attempt.move.control?.form && (acceptsInvalid(attempt, setting) ?? rejectsValid(attempt))
