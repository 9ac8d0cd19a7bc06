// Where an element is drawn, across slots, open shadow roots and frames.
import * as native from './native.ts'

/** The element and those that it is rendered in, from the inside out, within its document. */
export function* lineage(element: Element): Generator<Element> {
  for (let node: Node | null = element; node;) {
    const isElement: boolean = native.nodeType(node) === native.ELEMENT_NODE
    if (isElement) yield node as Element
    node = (isElement && native.assignedSlot(node as Element)) || native.parentOrHost(node)
  }
}

/** The rule where no other is given: rendered, with a size. An option is as visible as its list. */
export function isRendered(element: Element): boolean {
  if (/^opt(?:ion|group)$/.test(native.htmlName(element))) {
    const list = [...lineage(element)].find((each) => native.htmlName(each) === 'select')
    return !!list && native.computedStyle(element).display !== 'none' && isRendered(list)
  }
  if (!native.checkVisibility(element, { checkVisibilityCSS: true })) return false
  const { width, height } = native.boundingBox(element)
  return width > 0 && height > 0
}

export function contains(outer: Element, inner: Element | null | undefined): boolean {
  if (inner) for (const each of lineage(inner)) if (each === outer) return true
  return false
}

/** The innermost element that a pointer reaches at a point of the document. */
export function elementAt(doc: Document, x: number, y: number): Element | null {
  let hit = native.elementFromPoint(doc, x, y)
  while (hit) {
    const inner = native.shadowRoot(hit)?.elementFromPoint(x, y)
    if (!inner || inner === hit || !contains(hit, inner)) break
    hit = inner
  }
  return hit
}

/** Null when no element but a `body` has the focus. */
export function focusedElement(doc: Document): Element | null {
  let focused: Element | null = null
  for (let next = native.activeElement(doc); next;) {
    focused = next
    const frame = native.contentDocument(next)
    next = frame ? native.activeElement(frame) : (native.shadowRoot(next)?.activeElement ?? null)
  }
  return focused && native.htmlName(focused) === 'body' ? null : focused
}
