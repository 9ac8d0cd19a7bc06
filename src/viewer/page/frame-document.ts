import type { PageNode } from '../../trace/dom/node.ts'
import type { Assets } from './assets.ts'

/** Shows each animation at its end. */
const STILL = `*,::before,::after,::backdrop{animation-duration:0s!important;animation-delay:0s!important;
  transition:none!important;scroll-behavior:auto!important;overflow-anchor:none!important}`

/** A scrollbar is as wide here as where the page was recorded, whatever this browser's own are. */
export function gutterCss({ kind, gutter }: PageNode): string {
  const width = Math.min(Number(gutter) || 0, 40)
  const narrowed = width > 0 ? `;max-width:calc(100% - ${width}px)` : ''
  return kind === 'document' ? `:root{scrollbar-width:none!important${narrowed}}` : ''
}

/** Starts a frame's document afresh. Only the parser can choose between quirks and standards mode. */
export function openDocument(doc: Document, root: PageNode): void {
  const declared = root.children.find(({ kind }) => kind === 'doctype')?.text.replace(/[<>]/g, '')
  const doctype = root.url === 'about:srcdoc' ? 'html' : declared
  const { open, write, close } = Document.prototype
  Reflect.apply(open, doc, [])
  write.call(doc, doctype ? `<!DOCTYPE ${doctype}>` : '')
  close.call(doc)
}

/** The constructed stylesheets of one frame, which many shadow roots share. */
export class AdoptedSheets {
  readonly #byText = new Map<string, CSSStyleSheet>()

  constructor(private readonly view: Window) {}

  of(css: string, assets: Assets, base: string | undefined): CSSStyleSheet[] {
    return [css, STILL].map((text) => {
      if (!this.#byText.has(text)) {
        const sheet = new (this.view as Window & typeof globalThis).CSSStyleSheet()
        sheet.replaceSync(assets.css(text, base))
        this.#byText.set(text, sheet)
      }
      return this.#byText.get(text)!
    })
  }
}
