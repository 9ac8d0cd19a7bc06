import { CssHidden } from './css-hidden.ts'
import type { Draft } from './draft.ts'
import { writeEdits } from './edits.ts'
import type { Ids } from './ids.ts'
import { InnerRoots } from './inner-roots.ts'
import { focusedElement } from './layout.ts'
import { Mutations } from './mutations.ts'
import * as native from './native.ts'
import { Props } from './props.ts'
import type { Secrets } from './secrets.ts'
import { Serializer } from './serializer.ts'
import { Sheets } from './sheets.ts'

/** How many elements of a new page are asked whether they were scrolled before the recorder came. */
const SCROLL_PROBES = 1500
/** A page of fewer elements is pruned at each removal. */
const SMALL_PAGE = 2000
const EVENTS = ['scroll', 'input', 'change', 'submit']
const LISTENING = { capture: true, passive: true }

/** What is known of a page beyond one recording of it. */
export interface Memory {
  ids: Ids
  secrets: Secrets
  scrolled: WeakSet<Element>
  editedSheets: WeakSet<CSSStyleSheet>
}

/** One full capture of a document and the changes that follow it. */
export class Recording {
  readonly #mutations = new Mutations()
  readonly #innerRoots = new InnerRoots()
  readonly #frameOf = new WeakMap<Node, Element>()
  readonly #roots = new Set<Node>()
  readonly #props: Props
  readonly #sheets: Sheets
  readonly #cssHidden: CssHidden
  readonly #serializer: Serializer
  #focused: Element | null = null
  #scrollProbes = SCROLL_PROBES
  #elementsStored = 0
  #pruneAt = 0

  constructor(
    readonly doc: Document,
    private readonly memory: Memory,
  ) {
    const { ids, secrets, editedSheets } = memory
    this.#props = new Props(ids, secrets)
    this.#sheets = new Sheets(ids, editedSheets)
    this.#cssHidden = new CssHidden(ids)
    this.#serializer = new Serializer(ids, secrets, {
      element: (element, name, isHtml) => this.#watchElement(element, name, isHtml),
      popover: (element) => this.#props.addPopover(element),
      root: (root) => this.#watchRoot(root),
    })
  }

  writeAll(draft: Draft): void {
    draft.add('inserted', [0, 0, this.#serializer.subtrees([this.doc], draft)])
    this.#scrollProbes = 0
    this.#pruneAt = this.#elementsStored * 2 + 500
    this.#poll(draft)
  }

  /** Returns false when too much changed, and a new recording must take over. */
  writeChanges(draft: Draft): boolean {
    const mutated = this.#mutations.drain()
    if (this.#mutations.overflowed) return false
    for (const { host, gone, root } of this.#innerRoots.poll()) {
      if (gone) mutated.removed.add(gone)
      if (root) mutated.added.add(root)
      if (root && native.nodeType(root) === native.DOCUMENT_NODE) this.#frameOf.set(root, host)
    }
    writeEdits(this.doc, mutated, draft, { ids: this.memory.ids, serializer: this.#serializer, frameOf: this.#frameOf })
    for (const element of mutated.attributes) this.#props.recheck(element)
    // `document.open` drops a document's listeners.
    for (const node of mutated.added) {
      const parent = native.parentNode(node)
      if (parent && this.#roots.has(parent)) this.#listen(parent)
    }
    const isSmall = this.#innerRoots.size < SMALL_PAGE
    if (this.#elementsStored > this.#pruneAt || (isSmall && mutated.removed.size)) this.#prune()
    this.#poll(draft)
    return true
  }

  watchScroll(element: Element): void {
    this.memory.scrolled.add(element)
    this.#props.addScroller(element)
  }

  stop(): void {
    this.#mutations.stop()
    for (const root of this.#roots) this.#unlisten(root)
  }

  #poll(draft: Draft): void {
    const { ids } = this.memory
    this.#props.poll(draft)
    this.#sheets.poll(draft)
    this.#cssHidden.poll(this.doc, draft)
    const focused = focusedElement(this.doc)
    if (focused !== this.#focused) draft.prop(ids.of(this.doc), 'focused', focused ? ids.of(focused) : 0)
    this.#focused = focused
  }

  #watchElement(element: Element, name: string, isHtml: boolean): Node | null {
    this.#elementsStored++
    this.#cssHidden.forget(element)
    if (name === 'style' || name === 'link') this.#sheets.addOwner(element)
    if (!isHtml) return null
    this.#props.addElement(element, name)
    if (this.#scrollProbes > 0 && name !== 'html' && native.firstElementChild(element)) {
      this.#scrollProbes--
      if (native.scrollTop(element) || native.scrollLeft(element)) this.memory.scrolled.add(element)
    }
    if (this.memory.scrolled.has(element)) this.#props.addScroller(element, true)
    const inner = this.#innerRoots.add(element, name)
    if (inner && native.nodeType(inner) === native.DOCUMENT_NODE) this.#frameOf.set(inner, element)
    return inner
  }

  #watchRoot(root: Document | ShadowRoot): void {
    this.#roots.add(root)
    this.#mutations.observe(root)
    this.#listen(root)
    this.#sheets.addRoot(root)
    if (native.nodeType(root) === native.DOCUMENT_NODE) this.#props.addDocument(root as Document)
  }

  /** Lets go of nodes that left the page. On a large page it waits until as many new ones have come. */
  #prune(): void {
    for (const watcher of [this.#props, this.#sheets, this.#innerRoots]) watcher.prune()
    for (const root of this.#roots) if (!native.isLive(root) && this.#roots.delete(root)) this.#unlisten(root)
    this.#pruneAt = this.#elementsStored + this.#innerRoots.size + 500
  }

  #listen(root: Node): void {
    for (const type of EVENTS) native.listen(root, type, this.#onEvent, LISTENING)
  }

  #unlisten(root: Node): void {
    for (const type of EVENTS) native.unlisten(root, type, this.#onEvent, LISTENING)
  }

  readonly #onEvent = ({ type, target }: Event) => {
    try {
      if (native.nodeType(target as Node) !== native.ELEMENT_NODE) return
      if (type === 'scroll') this.watchScroll(target as Element)
      else if (type === 'input') this.memory.secrets.noteInput(target as Element)
      else this.memory.secrets.flush()
    } catch {
      // The page would see it as an uncaught error of its own.
    }
  }
}
