import { DISPLAY_NONE, VISIBILITY_HIDDEN } from '../../trace/dom/format.ts'
import type { Draft } from './draft.ts'
import type { Ids } from './ids.ts'
import { canCheckVisibility, checkVisibility, computedStyle, eachElement } from './native.ts'

/** A page with more rendered elements is too slow to measure at every step. */
const MAX_ELEMENTS = 2500
const OPTIONS = { checkVisibilityCSS: true }

/** Tracks which elements the page's CSS hides, since a reader has no layout to tell it. */
export class CssHidden {
  #hidden = new Map<Element, number>()
  #measured = false
  #tooLarge = !canCheckVisibility

  constructor(private readonly ids: Ids) {}

  /** Called when an element is stored afresh. */
  forget(element: Element): void {
    if (this.#hidden.size) this.#hidden.delete(element)
  }

  poll(doc: Document, draft: Draft): void {
    if (this.#tooLarge) return
    const hidden = new Map<Element, number>()
    let count = 0
    eachElement(doc, (element) => {
      if (++count > MAX_ELEMENTS) return false
      if (checkVisibility(element, OPTIONS)) return true
      const { display, visibility } = computedStyle(element)
      if (display === 'none') hidden.set(element, DISPLAY_NONE)
      else if (visibility && visibility !== 'visible') hidden.set(element, VISIBILITY_HIDDEN)
      return display !== 'none'
    })
    this.#tooLarge = count > MAX_ELEMENTS
    if (this.#tooLarge) hidden.clear()
    for (const element of this.#hidden.keys())
      if (!hidden.has(element)) draft.prop(this.ids.of(element), 'cssHidden', 0)
    for (const [element, how] of hidden)
      if (this.#hidden.get(element) !== how) draft.prop(this.ids.of(element), 'cssHidden', how)
    this.#hidden = hidden
    const measured = !this.#tooLarge
    if (measured !== this.#measured) draft.prop(this.ids.of(doc), 'cssMeasured', Number(measured))
    this.#measured = measured
  }
}
