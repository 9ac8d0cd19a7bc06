import { contains, elementAt } from '../dom/layout.ts'
import type { Found, Miss, Need } from './api.ts'
import { describe } from './locate.ts'
import { ABLE, isOnScreen, labelsOf } from './match.ts'
import { isVisible } from './tree.ts'

const KIND = { edit: 'a text field', select: 'a <select>; click it, then its option', check: 'a checkbox or radio' }

/** A label stands for its field, and so does a wrapper that holds just one. */
export function controlFor(element: Element, need: Need): Element {
  const able = ABLE[need]
  if (!able || element.matches(able)) return element
  const inside = (element.shadowRoot ?? element).querySelectorAll(able)
  return element.closest('label')?.control ?? (inside.length === 1 ? inside[0]! : element)
}

/** Why the step cannot use the element yet. */
export function obstacle(element: Element, need: Need): Miss | undefined {
  const problem = (text: string, final = false) => ({ problem: `${describe(element)} is ${text}`, final })
  if (need === 'any' || need === 'value') return undefined
  if (need in KIND && !element.matches(ABLE[need]!)) return problem(`not ${KIND[need as keyof typeof KIND]}`)
  if (!isOnScreen(element, need)) return problem('hidden')
  if (need === 'visible' || need === 'hover') return undefined
  if (element.closest(':is(button,input,select,textarea,option):disabled,[aria-disabled=true]'))
    return problem('disabled')
  return need === 'edit' && (element as HTMLInputElement).readOnly ? problem('read-only') : undefined
}

function isMoving(element: Element): boolean {
  return element.ownerDocument.getAnimations().some(({ playState, effect }) => {
    const { target } = (effect ?? {}) as KeyframeEffect
    if (playState !== 'running' || !target || !contains(target, element)) return false
    const moves = (frame: Keyframe) =>
      Object.keys(frame).some((key) =>
        /^(transform|translate|scale|top|left|right|bottom|width|height|margin)/.test(key),
      )
    return effect!.getComputedTiming().endTime !== Infinity && (effect as KeyframeEffect).getKeyframes().some(moves)
  })
}

/** A point of the element that a pointer really reaches, after scrolling to it if need be. */
export function pointOn(element: Element): NonNullable<Found['point']> | Miss {
  if (isMoving(element)) return { problem: `${describe(element)} is still moving` }
  const doc = element.ownerDocument
  const view = doc.defaultView!
  const inTopFrame = view === view.top
  const surfaces = [element, ...labelsOf(element)].filter(isVisible)
  let cover: Element | null = null
  for (const block of [inTopFrame ? undefined : 'nearest', 'center', 'end', 'start'] as const) {
    for (const surface of surfaces) {
      if (block) surface.scrollIntoView({ block, inline: 'nearest', behavior: 'instant' })
      for (const rect of surface.getClientRects()) {
        const x = (Math.max(rect.left, 0) + Math.min(rect.right, view.innerWidth)) / 2
        const y = (Math.max(rect.top, 0) + Math.min(rect.bottom, view.innerHeight)) / 2
        const hit = elementAt(doc, x, y)
        // Text with `pointer-events: none` leaves the click to the button around it.
        if (surfaces.some((each) => contains(each, hit)) || (hit && hit === surface.closest('button,a'))) {
          const box = element.getBoundingClientRect()
          return {
            x,
            y,
            across: (x - box.left) / (box.width || 1),
            down: (y - box.top) / (box.height || 1),
            inTopFrame,
          }
        }
        cover = hit ?? cover
      }
    }
  }
  if (view.getComputedStyle(element).pointerEvents === 'none')
    return { problem: `${describe(element)} has pointer-events: none` }
  return { problem: `${describe(element)} is ${cover ? `covered by ${describe(cover)}` : 'outside the viewport'}` }
}
