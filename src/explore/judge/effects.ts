import { grouped, isApiCall, requestLine } from '../../steps/describe.ts'
import type { RequestSummary, Step } from '../../steps/step.ts'
import { clip } from '../../trace/text.ts'
import type { Attempt } from '../move.ts'
import { barePathOf, isOwn, pageOf, pathOf } from '../urls.ts'
import { complaintsOf } from './forms.ts'
import { addedLines, expectAnswer, hasLoaded, hasMoved, step, wasHeld } from './symptom.ts'

/** A form that the browser sends counts too. */
const isCall = (request: RequestSummary) =>
  isApiCall(request) || (request.kind === 'document' && request.method !== 'GET')

/** What a move did, in a few words each. Empty when it did nothing at all. */
export function effectsOf(attempt: Attempt, origin: string): string[] {
  const { activity, views, before, held, popups } = attempt
  const view = views.at(-1)
  const calls = activity.requests.filter((request) => isCall(request) && request.error !== 'cancelled')
  const isLoaded = hasLoaded(attempt)
  const signals = [...new Set(views.flatMap((each) => each.signals))]
  // A menu that CSS opens changes no node.
  const isChanged =
    !isLoaded &&
    views.some(
      ({ controls, lines }) => controls.length !== before!.controls.length || lines.length !== before!.lines.length,
    )
  const added = isLoaded || hasMoved(attempt) || !(isChanged || signals.length > 0) ? [] : addedLines(attempt)
  const told = [
    ...(hasMoved(attempt) ? [`→ ${pathOf(view!.url)}`] : isLoaded ? ['loaded the page'] : []),
    ...grouped(
      calls.map((request) => requestLine(request, origin)),
      3,
    ),
    ...held.flatMap(({ why, method, url }) =>
      why === 'noise' ? [] : `held back ${method} ${clip(why === 'away' ? url : pathOf(url), 80)}`,
    ),
    ...activity.notices.map((notice) => clip(notice, 80)),
    ...activity.errors.slice(0, 2).map(({ text }) => `error ${clip(text, 80)}`),
    ...added.slice(0, 2).map((line) => `+${JSON.stringify(clip(line, 60))}`),
  ]
  if (told.length > 0) return told
  return popups.length > 0 ? ['opened a tab'] : isChanged ? ['changed the page'] : signals
}

/** Checks that held after the move and would not have held without it. None means that nothing can be verified. */
export function checksOf(attempt: Attempt, origin: string): Step[] {
  const { activity, views, move, before } = attempt
  const view = views.at(-1)
  if (!view || !move.control || wasHeld(attempt)) return []
  const call = activity.requests.find((request) => isCall(request) && request.status && isOwn(request.url, origin))
  const complaints = complaintsOf(attempt).filter((line) => view.lines.includes(line))
  // Numbers are the first thing to differ in the next run.
  const texts = (move.wrong ? complaints : addedLines(attempt)).filter(
    (line) => view.lines.includes(line) && line.length < 80,
  )
  const text = texts.find((line) => !/\d/.test(line) && !before?.lines.some((old) => old.includes(line)))
  return [
    ...(call ? [expectAnswer(call, String(call.status))] : []),
    ...(hasMoved(attempt) ? [step('expect url', barePathOf(pageOf(view.url)))] : []),
    ...(text ? [step('expect text', text)] : []),
  ]
}
