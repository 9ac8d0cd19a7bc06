import { elementLabel } from '../../trace/dom/label.ts'
import type { ElementFacts } from '../../trace/page.ts'
import type { Ids } from './ids.ts'
import { contains, elementAt, lineage } from './layout.ts'
import * as native from './native.ts'

export const labelOf = (element: Element) =>
  elementLabel(native.localName(element), (name) => native.attribute(element, name))

const apart = (a: DOMRect, b: Pick<DOMRect, 'left' | 'top' | 'right' | 'bottom'>) =>
  a.right <= b.left || a.left >= b.right || a.bottom <= b.top || a.top >= b.bottom

function whatHides(
  element: Element,
  box: DOMRect,
  view: Window,
): [culprit: Element | undefined, reason: string] | undefined {
  const line = [...lineage(element)].map((each) => ({ each, style: native.computedStyle(each) }))
  const undisplayed = line.findLast(({ style }) => style.display === 'none')
  if (undisplayed) {
    return [
      undisplayed.each,
      native.attribute(undisplayed.each, 'hidden') === null ? 'display: none' : 'display: none (the hidden attribute)',
    ]
  }
  const { visibility } = line[0]!.style
  if (visibility && visibility !== 'visible') {
    const inherits = line.findIndex(({ style }) => style.visibility !== visibility)
    return [line.at(inherits < 0 ? -1 : inherits - 1)!.each, `visibility: ${visibility}`]
  }
  const closed = line
    .slice(1)
    .find(({ each }) => native.htmlName(each) === 'details' && native.attribute(each, 'open') === null)
  if (closed && !native.checkVisibility(element)) return [closed.each, 'closed details']
  const transparent = line.find(({ style }) => style.opacity === '0')
  if (transparent) return [transparent.each, 'opacity: 0']
  if (!box.width || !box.height) return [element, `size ${Math.round(box.width)}x${Math.round(box.height)}`]
  for (const { each, style } of line.slice(1)) {
    if (style.overflow === 'visible' || /^(?:html|body)$/.test(native.htmlName(each))) continue
    const frame = native.boundingBox(each)
    if (!frame.width || !frame.height || apart(box, frame)) return [each, `clipped by overflow: ${style.overflow}`]
  }
  const [right, bottom] = [native.innerWidth(view), native.innerHeight(view)]
  return apart(box, { left: 0, top: 0, right, bottom })
    ? [undefined, `outside the viewport of ${right}x${bottom}`]
    : undefined
}

/** Cypress scrolls to get an element out from under a fixed one, and gives up with it off the screen. */
function fixedCover(doc: Document, x: number, y: number): Element | null {
  const view = native.defaultView(doc)!
  const inside = (at: number, size: number) => (at >= 0 && at < size ? at : size / 2)
  const top = elementAt(doc, inside(x, native.innerWidth(view)), inside(y, native.innerHeight(view)))
  return top && [...lineage(top)].some((each) => native.computedStyle(each).position === 'fixed') ? top : null
}

function whatCovers(element: Element, box: DOMRect): Element | undefined {
  if (!box.width || !box.height) return undefined
  const [x, y] = [box.left + box.width / 2, box.top + box.height / 2]
  const doc = native.ownerDocument(element)!
  const top = elementAt(doc, x, y) ?? fixedCover(doc, x, y)
  return top && !contains(element, top) ? top : undefined
}

export function factsOf(element: Element, visible: boolean, explain: boolean, ids: Ids): ElementFacts {
  const box = native.boundingBox(element)
  const facts: ElementFacts = {
    node: ids.of(element),
    label: labelOf(element),
    visible,
    box: [Math.round(box.x), Math.round(box.y), Math.round(box.width), Math.round(box.height)],
  }
  if (!native.isLive(element)) return { ...facts, detached: true }
  if (!explain) return facts
  const hides = visible ? undefined : whatHides(element, box, native.defaultView(native.ownerDocument(element)!)!)
  if (hides) facts.hiddenBy = { node: hides[0] && ids.of(hides[0]), reason: hides[1] }
  const cover = hides ? undefined : whatCovers(element, box)
  if (cover) facts.coveredBy = { node: ids.of(cover), label: labelOf(cover) }
  return facts
}
