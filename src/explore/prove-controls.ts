import type { Task } from './frontier.ts'
import { effectsOf } from './judge/effects.ts'
import { backButtonAfter, lostEdit, lostEntries } from './judge/losses.ts'
import { isLeftDisabled, isRefused, nextUse } from './judge/stuck.ts'
import { expectChange, step, type Symptom } from './judge/symptom.ts'
import { usable, type Attempt, type Move } from './move.ts'
import type { Control, View } from './page/api.ts'
import type { Proof, Prover } from './prove.ts'
import { pageOf, routeOf } from './urls.ts'
import { PAGE_NUMBER } from './values.ts'

const MAX_NEIGHBOURS = 6
/** With nothing to clear, undo or go back to, these rightly do nothing. */
const NEEDS_STATE =
  /^\W*(?:clear|reset|undo|redo|prev|back|next|first|last|cancel|close|stop|pause|dismiss|collapse|all\b|decre|less|zoom|move)|^[-−–‹›«»<>←→↑↓]$/i
/** A framework changes nothing on the page when the state comes out the same. */
const MAY_CHANGE_NOTHING = /^(?:(?:expand|mark|select|show) all|sort|apply|refresh)/i
/** In a dialog, there is always something to close. */
const CLOSES_DIALOG = /^\W*(?:cancel|close|dismiss)\b/i
/** Long enough for a clock on the page to tick. */
const TICK_MS = 1100

/** Whether a control that does nothing may have nothing to do. */
function mayBeIdle({ name, handler, form, context }: Control, { lines, controls }: View): boolean {
  if (/\btop\b/i.test(name)) return true
  const [, page, pages] = PAGE_NUMBER.exec(lines.join('\n')) ?? []
  // A dialog need not be marked as one. It is one if it covers the page's other controls.
  const isInDialog = context || controls.filter(({ covered }) => covered === 'layer').length > controls.length / 2
  if (form || (isInDialog && CLOSES_DIALOG.test(name)) || (/^next\b/i.test(name) && Number(page) < Number(pages)))
    return false
  return handler === 'own'
    ? NEEDS_STATE.test(name) || MAY_CHANGE_NOTHING.test(name)
    : handler === 'above' && NEEDS_STATE.test(name)
}

/** A control is dead if it does nothing on a fresh page, with the fields filled, and after each of its neighbours. */
export async function proveDead(
  prover: Prover,
  { path, chain, move, url }: Task,
  neighbours: Move[],
  before: View,
): Promise<Proof | undefined> {
  const { walker } = prover
  if (mayBeIdle(move.control, before)) return undefined
  const isSilent = (attempt: Attempt) => !attempt.failure && effectsOf(attempt, prover.setting.origin).length === 0
  const attempts = (await prover.replay([[...path, move]])) ?? (await prover.replay([[...chain, move]]))
  if (!attempts || !isSilent(attempts.at(-1)!)) return undefined
  const now = () => usable(walker.actor.view, move.control)
  const { handler, key, form, href } = now() ?? move.control
  const mayAct = handler === 'own' || handler === 'above'
  let isActive = !!now()?.active
  if (
    mayAct &&
    walker.actor.view?.controls.some(({ field }) => field) &&
    !isSilent(await walker.make({ ...move, fillsAll: true }))
  )
    return undefined
  for (const neighbour of mayAct ? neighbours.slice(0, MAX_NEIGHBOURS) : []) {
    if (!usable(walker.actor.view, neighbour.control!)) continue
    await walker.make(neighbour)
    if (!now() || walker.page !== pageOf(url)) await walker.follow(path)
    isActive &&= !!now()?.active
    if (now() && !isSilent(await walker.make(move))) return undefined
  }
  if (isActive) return undefined
  const { browser } = walker.actor
  await browser.pause(TICK_MS)
  const view = await browser.look()
  if (!view) return undefined
  const what = form
    ? 'sending the filled form'
    : href
      ? `a click does not go to ${href.replace(prover.setting.origin, '')}: it`
      : 'a click'
  const why = { none: '; it has no click handler', empty: '; its handler is empty', own: '', above: '' }[handler]
  const symptom: Symptom = {
    kind: 'dead-control',
    signature: `dead ${routeOf(url)} ${key.replace(/ \d+$/, '')}`,
    evidence: `${what} does nothing (no request, navigation or change on the page)${form ? '' : why}`,
    ...expectChange(view),
  }
  return { symptom, attempts }
}

/** A control is covered if nothing that could be closed lies over it on a fresh page. */
export async function proveCovered(prover: Prover, { path, move, url }: Task): Promise<Proof | undefined> {
  const attempts = await prover.replay([[...path, move]])
  const { failure = '' } = attempts?.at(-1) ?? {}
  const isBare = usable(prover.walker.actor.view, move.control, true)?.covered === 'bare'
  const cover = /(?:covered by|has pointer-events).*/.exec(failure)?.[0]
  if (!cover || !isBare) return undefined
  // No field needs filling to show that a click does not arrive.
  const last = attempts!.at(-1)!
  if (move.control.form && !move.control.disabled) last.steps = last.steps.filter(({ verb }) => verb === 'click')
  const signature = `covered ${routeOf(url)} ${cover}`
  return {
    attempts: attempts!,
    symptom: {
      kind: 'covered-control',
      signature,
      evidence: `a click cannot reach it: ${failure}`,
      checks: [step('expect no-errors')],
    },
  }
}

/** A button is stuck if it is left disabled on a fresh page too, and neither time nor new values bring it back. */
export async function proveStuck(prover: Prover, { path, move, url }: Task): Promise<Proof | undefined> {
  const { walker } = prover
  const { control } = move
  if (move.wrong) {
    // Values that the app does not take would rightly leave it disabled.
    const right = (await prover.replay([[...path, { control, fillsAll: true }]]))?.at(-1)
    if (!right || right.failure || isRefused(right)) return undefined
  }
  const attempts = await prover.replay([[...path, move]], TICK_MS)
  const attempt = attempts?.at(-1)
  const next = attempt && isLeftDisabled(attempt) && nextUse(move, attempt)
  if (!next) return undefined
  const again = await walker.make(next)
  const now = walker.actor.view?.controls.find(({ key }) => key === control.key)
  if (!again.failure || !now?.disabled) return undefined
  const symptom: Symptom = {
    kind: 'stuck-control',
    signature: `stuck ${routeOf(url)} ${control.family}`,
    evidence: `it stays disabled after a click${control.form ? ', also with other values in its form' : ''}`,
    checks: [...again.steps, attempt.steps.at(-1)!],
  }
  return { symptom, attempts: attempts! }
}

/** An edit is lost if the page calls it saved, and shows the old value when it is opened anew. */
export async function proveLost(prover: Prover, { path, move }: Task): Promise<Proof | undefined> {
  const { walker } = prover
  const attempts = await prover.replay([[...path, move]])
  // A way that sends a form would store more.
  const again = attempts && !path.some(({ control }) => control?.form) && (await walker.follow(path))
  const symptom = again && walker.actor.view && lostEdit(attempts.at(-1)!, walker.actor.view, ' after a reload')
  if (!symptom) return undefined
  return { attempts, symptom: { ...symptom, checks: [...again.flatMap(({ steps }) => steps), ...symptom.checks] } }
}

/** A step of a form is forgotten if its Back button leads to empty fields. */
export async function proveForgotten(prover: Prover, { path, move }: Task): Promise<Proof | undefined> {
  const attempts = await prover.replay([[...path, move]])
  const control = attempts && backButtonAfter(attempts.at(-1)!)
  const back = control && (await prover.walker.make({ control }))
  const view = back?.views.at(-1)
  const symptom = view && lostEntries(attempts!.at(-1)!, view)
  return symptom && { symptom, attempts: [...attempts!, back!] }
}
