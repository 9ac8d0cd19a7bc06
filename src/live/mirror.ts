import type { AgentAnswer, Locator } from '../recorder/live/api.ts'
import { outline } from '../store/dom/outline.ts'
import { uniqueSelector, type UniqueSelector } from '../store/dom/unique-selector.ts'
import type { Page, PageNode } from '../trace/dom/node.ts'
import { Tree } from '../trace/dom/tree.ts'
import { without } from '../trace/multiset.ts'

const MAX_REFS = 50_000
const GETS_REF =
  /^(?:button|link|textbox|searchbox|combobox|listbox|checkbox|radio|switch|slider|spinbutton|tab|option|treeitem|menuitem\w*|dialog|form|table|iframe|canvas)$/

/** The current page as the captures rebuild it, for outlines and selectors, and the `@e5` refs into it. */
export class Mirror {
  /** Names the last capture, so that the page knows whether the next may build on it. */
  version = ''
  #tree = new Tree()
  #page?: Page
  #documentId = ''
  #lastOutline?: { documentId?: string; root?: number; lines: string[] }
  /** Refs are never reused, so one from an earlier document cannot reach an element of this one. */
  #lastRef = 0
  readonly #refs = new Map<string, number>()
  readonly #nodes = new Map<number, { documentId: string; node: number }>()

  apply({ documentId, captured }: AgentAnswer): void {
    this.#documentId = documentId
    if (!captured) return
    const { dom, version } = captured
    this.version = version
    if (dom.full) this.#tree = new Tree()
    this.#tree.apply(dom)
    const { document, nodes, sheets } = this.#tree
    const unmeasured = { visibility: new Map(), visibilityComplete: false }
    this.#page = document && {
      step: 0,
      url: dom.url,
      title: dom.title,
      document,
      documentKey: documentId,
      nodes,
      sheets,
      ...unmeasured,
    }
  }

  refOf(node: number): string {
    const key = `${this.#documentId} ${node}`
    if (!this.#refs.has(key)) {
      this.#refs.set(key, ++this.#lastRef)
      this.#nodes.set(this.#lastRef, { documentId: this.#documentId, node })
      for (const map of this.#refs.size > MAX_REFS ? [this.#refs, this.#nodes] : [])
        map.delete(map.keys().next().value as never)
    }
    return `@e${this.#refs.get(key)}`
  }

  /** The locator with its refs as the page knows them. */
  resolve(locator: Locator): Locator {
    const { ref, within } = locator
    return {
      ...locator,
      ...(ref !== undefined && { at: this.#nodes.get(ref) }),
      within: within && this.resolve(within),
    }
  }

  selectorOf(id: number | undefined): UniqueSelector | undefined {
    const node = this.#page?.nodes.get(id!)
    return node && uniqueSelector(this.#page!, node)
  }

  /** `hidden` is the browser's verdict, for a page too large to have had its CSS measured. */
  outline(options: { root?: number; diff: boolean; hidden?: number[]; redact(text: string): string }): string[] {
    if (!this.#page) return []
    const { root, diff, hidden, redact } = options
    const page = { ...this.#page, visibility: new Map(hidden?.map((id) => [id, false])), visibilityComplete: !!hidden }
    // Lines are cut short, and half of a secret would not be recognised.
    for (const node of page.nodes.values()) {
      if (node.text.length > 100) node.text = redact(node.text)
      if (node.value && node.value.length > 100) node.value = redact(node.value)
    }
    const mark = (node: PageNode, role: string) => (GETS_REF.test(role) ? this.refOf(node.id) : undefined)
    const lines = (from?: number, maxRepeats?: number) => outline(page, page.nodes.get(from!), maxRepeats, mark)
    // A diff without a target is of what the last snap showed, or all the rest of the page would seem new.
    const last = this.#lastOutline
    const isStillThere = last && last.documentId === this.#documentId && page.nodes.has(last.root!)
    const from = diff ? (root ?? (isStillThere ? last.root : undefined)) : root
    const now = lines(from, Infinity).map((line) => line.trim())
    this.#lastOutline = { documentId: this.#documentId, root: from, lines: now }
    if (!diff || !last || last.root !== from) return lines(from)
    const before = last.lines
    return [...without(before, now).map((line) => `- ${line}`), ...without(now, before).map((line) => `+ ${line}`)]
  }

  get needsVisibility(): boolean {
    return !this.#page?.document.cssMeasured
  }
}
