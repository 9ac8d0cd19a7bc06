import { now } from '../dom/native.ts'
import { labelsOf } from './match.ts'

const EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu']
/** Should the host never come back for it, a person's own clicks must get through again. */
const GUARD_MS = 2000

/**
 * The page can shift between aiming and clicking, as when the pointer's move closes a menu. A click that
 * would reach another element is kept from the app. The result ends the guard, and tells whether it missed.
 */
export function guardClick(element: Element): () => boolean {
  const view = element.ownerDocument.defaultView!
  const surfaces: EventTarget[] = [element, element.closest('button,a') ?? element, ...labelsOf(element)]
  const until = now() + GUARD_MS
  let missed: boolean | undefined
  function check(event: Event) {
    if (!event.isTrusted || now() > until) return
    missed ??= !event.composedPath().some((each) => surfaces.includes(each))
    if (!missed) return
    event.preventDefault()
    event.stopImmediatePropagation()
  }
  for (const type of EVENTS) view.addEventListener(type, check, true)
  return () => {
    for (const type of EVENTS) view.removeEventListener(type, check, true)
    return !!missed
  }
}
