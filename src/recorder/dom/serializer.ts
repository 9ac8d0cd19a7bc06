import {
  COMMENT,
  DOCTYPE,
  DOCUMENT,
  SHADOW_ROOT,
  type AttributeList,
  type BranchRecord,
  type NodeRecord,
} from '../../trace/dom/format.ts'
import { keywordOr, type Draft } from './draft.ts'
import type { Ids } from './ids.ts'
import * as native from './native.ts'
import type { Secrets } from './secrets.ts'

/** Longer texts and attribute values are cut. */
const MAX_LENGTH = 1_000_000
const CYPRESS_SCRIPT = /parent\.Cypress|Cypress\.action\(|findCypress/

const cut = (text: string) => (text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH)}…` : text)
export const textOf = (node: Node) => cut(native.nodeValue(node) ?? '')

const doctypeText = ({ name, publicId, systemId }: DocumentType) =>
  name + (publicId ? ` PUBLIC "${publicId}"` : systemId ? ' SYSTEM' : '') + (systemId ? ` "${systemId}"` : '')

/** Told of each node that is stored, to watch it from then on. */
export interface Visitor {
  /** Returns the shadow root or frame document to store inside it. */
  element(element: Element, name: string, isHtml: boolean): Node | null
  popover(element: Element): void
  root(root: Document | ShadowRoot): void
}

/** Turns live nodes into records. */
export class Serializer {
  readonly #omitted = new WeakSet<Node>()

  constructor(
    private readonly ids: Ids,
    private readonly secrets: Secrets,
    private readonly visitor: Visitor,
  ) {}

  /** Whether the node was met and left out. */
  omits(node: Node): boolean {
    return this.#omitted.has(node)
  }

  subtrees(siblings: Node[], draft: Draft): NodeRecord[] {
    const records: NodeRecord[] = []
    const nodes = [...siblings].reverse()
    const parents: (BranchRecord | undefined)[] = nodes.map(() => undefined)
    const push = (node: Node | null, parent: BranchRecord) => node && nodes.push(node) && parents.push(parent)
    let nextId = 0
    for (let node = nodes.pop(); node; node = nodes.pop()) {
      const parent = parents.pop()
      if (parent) push(native.nextSibling(node), parent)
      const type = native.nodeType(node)
      let record: string | BranchRecord
      if (type === native.ELEMENT_NODE) {
        const element = node as Element
        const name = native.localName(element)
        if (name === 'script' && this.#omitIfCypress(element)) continue
        const namespace = native.namespaceUri(element)
        const isHtml = namespace === native.HTML
        record = [draft.name(isHtml ? name : `${namespace?.endsWith('MathML') ? 'math' : 'svg'} ${name}`), 0]
        this.attributes(element, record, draft)
        if (name !== 'script') push(native.firstChild(element), record)
        push(this.visitor.element(element, name, isHtml), record)
      } else if (type === native.TEXT_NODE || type === native.CDATA_NODE) {
        record = textOf(node)
      } else if (type === native.DOCUMENT_NODE || type === native.FRAGMENT_NODE) {
        record = [type === native.DOCUMENT_NODE ? DOCUMENT : SHADOW_ROOT, 0]
        this.visitor.root(node as Document | ShadowRoot)
        push(native.firstChild(node), record)
      } else {
        record =
          type === native.DOCTYPE_NODE ? [DOCTYPE, 0, doctypeText(node as DocumentType)] : [COMMENT, 0, textOf(node)]
      }
      const id = this.ids.of(node)
      if (id !== nextId) records.push(id)
      nextId = id + 1
      records.push(record)
      if (parent) parent[1]++
    }
    return records
  }

  attributes(element: Element, into: AttributeList, draft: Draft): void {
    if (!native.hasAttributes(element)) return
    for (const name of native.attributeNames(element)) {
      const value = native.attribute(element, name) ?? ''
      if (name === 'popover') this.visitor.popover(element)
      into.push(
        draft.name(name),
        name === 'type' ? keywordOr(value) : cut(this.secrets.maskAttribute(element, name, value)),
      )
    }
  }

  #omitIfCypress(script: Element): boolean {
    const parent = native.parentNode(script)
    const injected =
      !!parent && native.htmlName(parent) === 'head' && CYPRESS_SCRIPT.test(native.textContent(script) ?? '')
    if (injected) this.#omitted.add(script)
    else this.#omitted.delete(script)
    return injected
  }
}
