import type { PageNode } from '../../trace/dom/node.ts'
import type { Assets } from './assets.ts'
import { createElement, setAttribute } from './native.ts'

const SHAPES =
  /^(?:svg|symbol|g|defs|path|rect|circle|ellipse|line|polyline|polygon|(?:linear|radial)Gradient|stop|clipPath|mask)$/
const MAX_DEPTH = 20
let copies = 0

function copyShapes(original: Element, doc: Document, assets: Assets, depth = 0): Element {
  const copy = createElement(doc, original.localName, 'svg')
  for (const { name, value } of original.attributes)
    if (!/^on|href$/i.test(name)) setAttribute(copy, name, name === 'style' ? assets.css(value, undefined) : value)
  for (const child of depth < MAX_DEPTH ? original.children : [])
    if (SHAPES.test(child.localName)) copy.append(copyShapes(child, doc, assets, depth + 1))
  return copy
}

export const spriteUrl = ({ name, attributes }: PageNode) =>
  name === 'use' ? (attributes.get('href') ?? attributes.get('xlink:href'))?.match(/^[^#]+#.+/)?.[0] : undefined

/** A page opened from a file may not `use` an icon of another document, so the icon is copied into its `use`. */
export function inlineSprite(use: Element, url: string, assets: Assets, base: string | undefined): void {
  const original = assets.svg(url, base)?.getElementById(url.slice(url.indexOf('#') + 1))
  if (!original || !SHAPES.test(original.localName)) return use.replaceChildren()
  const copy = copyShapes(original, use.ownerDocument, assets)
  copy.id = `cyscope-sprite-${++copies}`
  use.replaceChildren(copy)
  setAttribute(use, 'href', `#${copy.id}`)
}
