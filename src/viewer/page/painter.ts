import { ancestors, scriptedCss, type Page, type PageNode } from '../../trace/dom/node.ts'
import { FOCUS_WITHIN, FOCUSED, type Assets } from './assets.ts'
import { safeAttributes } from './attributes.ts'
import { AdoptedSheets, gutterCss, openDocument } from './frame-document.ts'
import { attempt, createElement, setAttribute, setChildren } from './native.ts'
import { inlineSprite, spriteUrl } from './sprites.ts'
import { applyState, hasState, isStylesheet, sheetText } from './state.ts'

/** Browsers lay out a deeper tree by recursion, and crash. */
const MAX_DEPTH = 1000

/** What was last drawn of a node. */
interface Drawn {
  dom: Node
  attributes?: PageNode['attributes']
  safe?: Map<string, string>
  children?: PageNode['children']
  /** A text's contents, or the source of a stylesheet or an icon. */
  text?: string
  hadState?: boolean
  /** On a frame. */
  inner?: Painter
  shadow?: ShadowRoot
}

export interface Scene {
  page: Page
  assets: Assets
  /** Told of each document that is made. */
  onDocument?(doc: Document): void
}

const sameEntries = (a: PageNode['attributes'], b: PageNode['attributes'] | undefined) =>
  a === b || (a.size === b?.size && [...a].every(([name, value]) => b.get(name) === value))

/** Draws one stored document in a frame. From step to step it changes only what differs. */
export class Painter {
  readonly doc: Document
  readonly #view: Window
  readonly #sheets: AdoptedSheets
  #drawn = new Map<number, Drawn>()
  #marked: Element[] = []
  #last?: { root: PageNode; stateful: PageNode[]; frames: PageNode[] }

  constructor(
    readonly frame: HTMLIFrameElement,
    readonly root: PageNode,
    scene: Scene,
  ) {
    this.doc = frame.contentDocument!
    this.#view = frame.contentWindow!
    this.#sheets = new AdoptedSheets(this.#view)
    openDocument(this.doc, root)
    scene.onDocument?.(this.doc)
  }

  /** The element that shows a node, and the frames around it, from the outside in. */
  locate(node: PageNode): { element: Element; frames: HTMLIFrameElement[] } | undefined {
    const hosts = [...ancestors(node)].filter(({ kind, parent }) => kind === 'document' && parent).reverse()
    const painters: Painter[] = [this]
    for (const { parent } of hosts) {
      const inner = painters.at(-1)!.#drawn.get(parent!.id)?.inner
      if (!inner) return undefined
      painters.push(inner)
    }
    const element = painters.at(-1)!.#drawn.get(node.id)?.dom as Element | undefined
    return element && { element, frames: painters.slice(1).map(({ frame }) => frame) }
  }

  paint(root: PageNode, scene: Scene): void {
    const base = root.baseUrl ?? root.url
    const before = this.#drawn
    const now = (this.#drawn = new Map<number, Drawn>([[root.id, before.get(root.id) ?? { dom: this.doc }]]))
    const stateful: PageNode[] = []
    const frames: PageNode[] = []
    const queue: [PageNode, number][] = [[root, 0]]
    const placements: [Node, Node[]][] = []

    for (let next = queue.pop(); next; next = queue.pop()) {
      const [node, depth] = next
      const drawn = now.get(node.id)!
      if (node.kind === 'text') {
        if (drawn.text !== node.text) drawn.dom.nodeValue = drawn.text = node.text
        continue
      }
      if (node.kind === 'element') this.#setAttributes(node, drawn, scene, base)
      else this.#adopt(node, drawn, scene, base)
      if (drawn.hadState || hasState(node)) stateful.push(node)
      if (isStylesheet(node)) {
        const { source, css } = sheetText(node, scene, base)
        if (drawn.text !== source) drawn.dom.textContent = css()
        drawn.text = source
        continue
      }
      if (node.name === 'use') {
        const sprite = spriteUrl(node)
        if (sprite && drawn.text !== sprite) inlineSprite(drawn.dom as Element, sprite, scene.assets, base)
        drawn.text = sprite
        continue
      }
      if (depth > MAX_DEPTH || /^(?:script|noscript)$/.test(node.name)) continue

      const { inner } = node
      if (inner?.kind === 'document' && /^i?frame$/.test(node.name)) frames.push(node)
      else if (inner?.kind === 'shadow') {
        drawn.shadow ??= attempt(() => (drawn.dom as Element).attachShadow({ mode: 'open' }))
        if (drawn.shadow) {
          now.set(inner.id, before.get(inner.id) ?? { dom: drawn.shadow })
          queue.push([inner, depth + 1])
        }
      } else if (drawn.shadow) {
        // A shadow root cannot be taken away, as a step back may need.
        drawn.shadow.replaceChildren(createElement(this.doc, 'slot'))
      }

      const children: Node[] = []
      let isSame = drawn.children?.length === node.children.length
      for (const [index, child] of node.children.entries()) {
        isSame &&= drawn.children![index]!.id === child.id
        if (child.kind !== 'element' && child.kind !== 'text') continue
        if (!before.has(child.id)) isSame = false
        const kept = before.get(child.id) ?? { dom: this.#create(child) }
        now.set(child.id, kept)
        children.push(kept.dom)
        queue.push([child, depth + 1])
      }
      drawn.children = node.children
      if (!isSame) placements.push([drawn.dom, children])
    }
    // From the top down, so that a node can move into what was its own child.
    for (const [parent, children] of placements) setChildren(parent, children)
    this.#markFocus(scene.page)
    for (const node of frames) this.#paintFrame(node, scene)
    this.#last = { root, stateful, frames }
  }

  /** Sets field values and scroll positions, which need a layout and so come after all else. */
  settle(): void {
    const { root, stateful, frames } = this.#last!
    for (const node of stateful) {
      const drawn = this.#drawn.get(node.id)!
      drawn.hadState = applyState(node, drawn.dom)
    }
    for (const { id } of frames) this.#drawn.get(id)!.inner?.settle()
    this.#view.scrollTo(root.scrollLeft ?? 0, root.scrollTop ?? 0)
  }

  #create({ kind, name, namespace }: PageNode): Node {
    if (kind === 'text') return Document.prototype.createTextNode.call(this.doc, '')
    // A style applies at once, where a link would load its file first.
    return createElement(this.doc, name === 'link' ? 'style' : name, namespace)
  }

  #setAttributes(node: PageNode, drawn: Drawn, { assets }: Scene, base: string | undefined): void {
    if (!sameEntries(node.attributes, drawn.attributes)) {
      const safe = safeAttributes(node, assets, base)
      for (const name of drawn.safe?.keys() ?? [])
        if (!safe.has(name)) setAttribute(drawn.dom as Element, name, undefined)
      for (const [name, value] of safe)
        if (drawn.safe?.get(name) !== value) setAttribute(drawn.dom as Element, name, value)
      drawn.safe = safe
    }
    drawn.attributes = node.attributes
  }

  #adopt(node: PageNode, drawn: Drawn, { page, assets }: Scene, base: string | undefined): void {
    const css = gutterCss(node) + (scriptedCss(page, node) ?? '')
    if (drawn.text === css) return
    drawn.text = css
    ;(drawn.dom as ShadowRoot).adoptedStyleSheets = this.#sheets.of(css, assets, base)
  }

  #markFocus({ document, nodes }: Page): void {
    for (const element of this.#marked)
      for (const name of [FOCUSED, FOCUS_WITHIN]) setAttribute(element, name, undefined)
    const focused = nodes.get(document.focused ?? 0)
    const line = focused && focused.name !== 'body' ? [focused, ...ancestors(focused)] : []
    this.#marked = line.flatMap(({ id, kind }) => (kind === 'element' && (this.#drawn.get(id)?.dom as Element)) || [])
    for (const element of this.#marked) setAttribute(element, FOCUS_WITHIN, '')
    if (focused && this.#marked[0] && this.#drawn.has(focused.id)) setAttribute(this.#marked[0], FOCUSED, '')
  }

  #paintFrame({ id, inner }: PageNode, scene: Scene): void {
    const drawn = this.#drawn.get(id)!
    const frame = drawn.dom as HTMLIFrameElement
    if (!frame.contentDocument) return
    if (drawn.inner?.doc !== frame.contentDocument || drawn.inner.root.id !== inner!.id)
      drawn.inner = new Painter(frame, inner!, scene)
    drawn.inner.paint(inner!, scene)
  }
}
