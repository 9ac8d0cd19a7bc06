import type { Page } from '../../trace/dom/node.ts'
import { viewportOf } from '../viewport.ts'
import type { Assets } from './assets.ts'
import { boxOf, listen } from './native.ts'
import { Painter } from './painter.ts'

export type Box = [x: number, y: number, width: number, height: number]

const LULL_MS = 50
/** Drawing a document anew costs several times what a change to it does, so those seen last stay, out of sight. */
const KEPT_DOCUMENTS = 4
/** A larger page would hold up the viewer for a step that may never be taken. */
const MAX_PREPARED_NODES = 10_000

function bringForward(frame: HTMLIFrameElement, page: Page): void {
  const { width, height } = viewportOf(page)
  // A frame's page prefers the colour scheme of its element.
  const scheme = page.document.dark ? 'dark' : 'light'
  frame.style.cssText = `display:block;border:0;background:Canvas;color-scheme:${scheme};width:${width}px;height:${height}px`
  frame.ariaHidden = null
}

/** With `display: none` it would lose its layout. */
function putAside(frame: HTMLIFrameElement): void {
  Object.assign(frame.style, { position: 'absolute', visibility: 'hidden' })
  frame.ariaHidden = 'true'
}

/** Shows stored pages in a frame that can run no script, submit no form and open no window. */
export class Stage {
  /** By document, the one seen last at the end. */
  readonly #painters = new Map<string, Painter>()
  #painter?: Painter
  #loads = 0
  #shown?: { page: Page; assets: Assets }

  /** `onChange` is called when something in the page scrolled or loaded. */
  constructor(
    private readonly parent: HTMLElement,
    private readonly onChange: () => void = () => {},
  ) {}

  show(page: Page, assets: Assets): void {
    if (this.#shown?.assets !== assets) this.#keepOnly(0)
    if (this.#painter && this.#painter !== this.#painters.get(page.documentKey)) putAside(this.#painter.frame)
    this.#painter = this.#draw(page, assets)
    this.#shown = { page, assets }
    this.#keepOnly(KEPT_DOCUMENTS)
  }

  /** Draws a page out of sight, unless its document is kept, so that showing it later costs only a change. */
  prepare(page: Page): void {
    if (!this.#shown || this.#painters.has(page.documentKey) || page.nodes.size > MAX_PREPARED_NODES) return
    putAside(this.#draw(page, this.#shown.assets).frame)
    this.#keepOnly(KEPT_DOCUMENTS)
  }

  #draw(page: Page, assets: Assets): Painter {
    const scene = { page, assets, onDocument: (doc: Document) => this.#watch(doc) }
    const focused = document.activeElement as HTMLElement | null
    const kept = this.#painters.get(page.documentKey)
    const frame = kept?.frame ?? this.#newFrame()
    bringForward(frame, page)
    const painter = kept ?? new Painter(frame, page.document, scene)
    if (!kept || page !== this.#shown?.page) painter.paint(page.document, scene)
    this.#painters.delete(page.documentKey)
    this.#painters.set(page.documentKey, painter)
    painter.settle()
    // Opening a dialog takes the focus.
    if (document.activeElement === frame && focused !== frame) {
      frame.blur()
      focused?.focus()
    }
    return painter
  }

  /** Resolves when imported stylesheets, images and fonts have come, with whether there were any. */
  async loaded(): Promise<boolean> {
    const before = this.#loads
    // Nothing announces the last of them, so it waits for a lull.
    for (let seen = -1; seen !== this.#loads; await new Promise((resolve) => setTimeout(resolve, LULL_MS))) {
      seen = this.#loads
      await Reflect.get(Document.prototype, 'fonts', this.#painter!.doc).ready
    }
    return this.#loads > before
  }

  /** Where a node is drawn in the viewport. Undefined when the page does not have it. */
  boxOf(id: number): Box | undefined {
    const node = this.#shown?.page.nodes.get(id)
    const found = node?.kind === 'element' && this.#painter!.locate(node)
    if (!found) return undefined
    const { x, y, width, height } = boxOf(found.element)
    const box: Box = [x, y, width, height]
    for (const frame of found.frames) {
      box[0] += boxOf(frame).x + frame.clientLeft
      box[1] += boxOf(frame).y + frame.clientTop
    }
    return box
  }

  /** Scrolls to a node that lies wholly above or below the viewport. */
  reveal(id: number): void {
    const [, y = 0, , height = 0] = this.boxOf(id) ?? []
    const view = this.#painter?.frame.contentWindow
    if (view && height && (y + height <= 0 || y >= view.innerHeight)) view.scrollBy(0, y - view.innerHeight / 3)
  }

  #newFrame(): HTMLIFrameElement {
    const frame = Object.assign(document.createElement('iframe'), { title: 'The stored page', tabIndex: -1 })
    // The same origin lets the viewer build the page. Without `allow-scripts`, the page cannot use it.
    frame.sandbox.add('allow-same-origin')
    this.parent.prepend(frame)
    return frame
  }

  #keepOnly(count: number): void {
    for (const [key, { frame }] of this.#painters) {
      if (this.#painters.size <= count) return
      this.#painters.delete(key)
      frame.remove()
    }
  }

  #watch(doc: Document): void {
    for (const type of ['click', 'auxclick', 'submit']) listen(doc, type, (event) => event.preventDefault())
    for (const type of ['scroll', 'load']) listen(doc, type, this.onChange)
    listen(doc, 'load', () => this.#loads++)
    listen(doc, 'keydown', (event) => {
      const copy = new KeyboardEvent('keydown', event)
      if (!this.parent.dispatchEvent(copy)) event.preventDefault()
    })
  }
}
