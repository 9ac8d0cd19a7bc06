// What a page shows that its markup does not say.
import { scriptedCss, type PageNode } from '../../trace/dom/node.ts'
import { resolveUrl } from './assets.ts'
import { attempt, matches } from './native.ts'
import type { Scene } from './painter.ts'

const FIELD = /^(?:input|textarea|option)$/

export const isStylesheet = ({ name }: PageNode) => name === 'style' || name === 'link'

/** `source` changes whenever the result of `css` would, and costs less. */
export function sheetText(node: PageNode, { page, assets }: Scene, base: string | undefined) {
  const { attributes, name, sheetDisabled } = node
  const rel = attributes.get('rel') ?? ''
  const href = name === 'link' ? resolveUrl(attributes.get('href') ?? '', base) : undefined
  const isOff =
    name === 'link' && (!/\bstylesheet\b/i.test(rel) || /alternate/i.test(rel) || attributes.has('disabled'))
  if (isOff || sheetDisabled) return { source: '', css: () => '' }
  const scripted = scriptedCss(page, node)
  if (href && scripted === undefined) return { source: href, css: () => assets.sheet(href, base) }
  const source = scripted ?? node.children.map(({ text }) => text).join('')
  return { source, css: () => assets.css(source, href ?? base) }
}

export const hasState = (node: PageNode) =>
  node.kind === 'element' && !!(node.scrollLeft || node.scrollTop || node.topLayer || FIELD.test(node.name))

function setTopLayer({ name, topLayer, attributes }: PageNode, element: HTMLDialogElement): void {
  if (!!topLayer === matches(element, ':is(:modal, :popover-open)')) return
  if (attributes.has('popover')) return void element.togglePopover(!!topLayer)
  if (name !== 'dialog') return
  // Each of these needs the attribute to say the opposite first.
  element.open = !topLayer
  if (topLayer) element.showModal()
  else element.close()
  element.open = attributes.has('open')
}

/** Returns whether there is anything to undo at another step. */
export function applyState(node: PageNode, dom: Node): boolean {
  const { name, value = '', scrollLeft = 0, scrollTop = 0 } = node
  const field = dom as HTMLInputElement
  if (name === 'option') (dom as HTMLOptionElement).selected = !!node.selected
  else if (name === 'input' && /^(?:checkbox|radio)$/.test(field.type)) {
    field.checked = !!node.checked
    field.indeterminate = !!node.indeterminate
  } else if (FIELD.test(name) && field.value !== value) attempt(() => (field.value = value))
  if (node.topLayer !== undefined || name === 'dialog' || node.attributes.has('popover'))
    attempt(() => setTopLayer(node, dom as HTMLDialogElement))
  if (scrollLeft || scrollTop || !FIELD.test(name))
    Reflect.apply(Element.prototype.scrollTo, dom, [scrollLeft, scrollTop])
  return hasState(node)
}
