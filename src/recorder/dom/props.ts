import type { NodeProps, PropValue } from '../../trace/dom/format.ts'
import type { Draft } from './draft.ts'
import type { Ids } from './ids.ts'
import * as native from './native.ts'
import type { Secrets } from './secrets.ts'

type Reading = string | number | boolean
type Readers<T> = [name: keyof NodeProps, read: (node: T) => Reading][]

const ofWindow = (read: (view: Window) => number) => (doc: Document) => Math.round(read(native.defaultView(doc)!))

function gutterOf(view: Window): number {
  const seen = native.visualViewport(view)
  return seen?.scale === 1 ? native.innerWidth(view) - seen.width : 0
}

/** Differs from every reading, so that the next one is stored. */
const STALE = NaN

const FIELD: Readers<Element> = [['invalid', (field) => native.matches(field, ':invalid')]]
const INPUT: Readers<HTMLInputElement> = [
  ['value', native.inputValue],
  ['checked', native.inputChecked],
  ['indeterminate', native.inputIndeterminate],
  ...FIELD,
]
const TEXTAREA: Readers<HTMLTextAreaElement> = [['value', native.textareaValue], ...FIELD]
const OPTION: Readers<HTMLOptionElement> = [['selected', native.optionSelected]]
// `:is` forgives a browser that lacks one of them.
const TOP_LAYER: Readers<Element> = [['topLayer', (element) => native.matches(element, ':is(:modal, :popover-open)')]]
const SCROLLER: Readers<Element> = [
  ['scrollLeft', (element) => Math.round(native.scrollLeft(element))],
  ['scrollTop', (element) => Math.round(native.scrollTop(element))],
]
const DOCUMENT: Readers<Document> = [
  ['url', native.documentUrl],
  ['baseUrl', native.baseUri],
  ['width', ofWindow(native.innerWidth)],
  ['height', ofWindow(native.innerHeight)],
  ['gutter', ofWindow(gutterOf)],
  ['dark', ofWindow((view) => Number(native.matchMedia(view, '(prefers-color-scheme: dark)').matches))],
  ['scrollLeft', ofWindow(native.scrollX)],
  ['scrollTop', ofWindow(native.scrollY)],
]
const BY_TAG = new Map<string, Readers<never>>([
  ['input', INPUT],
  ['textarea', TEXTAREA],
  ['select', FIELD],
  ['option', OPTION],
  ['dialog', TOP_LAYER],
])

/** Polls the properties that change without a mutation record. */
export class Props {
  /** For each kind of node, those watched and what was last stored of them. */
  readonly #watched = new Map<Readers<never>, Map<Node, Reading[]>>()

  constructor(
    private readonly ids: Ids,
    private readonly secrets: Secrets,
  ) {}

  /** Called when a node is stored afresh, so without any property. */
  addElement(element: Element, name: string): void {
    const readers = BY_TAG.get(name)
    if (readers) this.#group(readers).set(element, [])
  }

  addDocument(doc: Document): void {
    this.#group(DOCUMENT).set(doc, [])
  }

  addPopover(element: Element): void {
    const group = this.#group(TOP_LAYER)
    group.set(element, group.get(element)?.map(() => STALE) ?? [])
  }

  /** `fresh` when the element was just stored afresh. */
  addScroller(element: Element, fresh = false): void {
    const group = this.#group(SCROLLER)
    if (fresh || !group.has(element)) group.set(element, [])
  }

  /** Stores a field's value again, as its new attributes may have made it a secret. */
  recheck(field: Node): void {
    const last = this.#watched.get(INPUT)?.get(field) ?? this.#watched.get(TEXTAREA)?.get(field)
    if (last?.[0]) last[0] = STALE
  }

  prune(): void {
    for (const group of this.#watched.values())
      for (const node of group.keys()) if (!native.isLive(node)) group.delete(node)
  }

  poll(draft: Draft): void {
    for (const [readers, group] of this.#watched) {
      for (const [node, last] of group) {
        if (readers === DOCUMENT && !native.isLive(node)) continue
        for (let index = 0; index < readers.length; index++) {
          const [name, read] = readers[index]!
          const value = read(node as never)
          if (value === last[index] || (!value && last[index] === undefined)) continue
          last[index] = value
          draft.prop(this.ids.of(node), name, this.#stored(node, name, value))
        }
      }
    }
  }

  #stored(node: Node, name: keyof NodeProps, value: Reading): PropValue {
    if (typeof value !== 'string') return Number(value)
    return name === 'value' ? this.secrets.maskValue(node as Element, value) : value
  }

  #group(readers: Readers<never>): Map<Node, Reading[]> {
    let group = this.#watched.get(readers)
    if (!group) this.#watched.set(readers, (group = new Map()))
    return group
  }
}
