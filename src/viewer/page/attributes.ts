import type { PageNode } from '../../trace/dom/node.ts'
import type { Assets } from './assets.ts'

const DROPPED =
  /^(?:on.*|srcdoc|action|formaction|ping|target|data|code|codebase|archive|manifest|attributionsrc|autofocus|autoplay|http-equiv|sandbox|allow|csp|credentialless|integrity|crossorigin|loading|xml:base)$/i
const HTML_ADDRESS = /^(?:src|poster|background)$/
const IMAGE_HOLDER = /^(?:img|input|video|body|table|td|th)$/

/** Without scripts a canvas has no size, unless it is given content. */
function canvasContent({ attributes }: PageNode): string {
  const [width, height] = [parseInt(attributes.get('width')!) || 300, parseInt(attributes.get('height')!) || 150]
  const svg = `<svg xmlns='http://www.w3.org/2000/svg' width='${width}' height='${height}'/>`
  return `content:url("data:image/svg+xml,${svg}");`
}

function valueOf(node: PageNode, name: string, value: string, assets: Assets, base?: string): string | undefined {
  if (DROPPED.test(name)) return undefined
  if (name === 'style') return assets.css(value, base)
  if (name === 'srcset') return assets.srcset(value, base) || undefined
  if (HTML_ADDRESS.test(name))
    return IMAGE_HOLDER.test(node.name) && (name !== 'src' || node.name !== 'video') && value
      ? assets.url(value, base)
      : undefined
  if (!/(?:^|:)href$/.test(name)) return value
  if (node.name === 'use' && !value.startsWith('#')) return undefined
  // A browser connects to a link's host as soon as the pointer is pressed on it, which no CSP forbids.
  return node.namespace === 'svg' && node.name !== 'a' ? assets.url(value, base) : `about:blank#${value}`
}

/** An element's attributes without any that runs, loads or navigates. The sandbox and the CSP forbid those too. */
export function safeAttributes(node: PageNode, assets: Assets, base: string | undefined): Map<string, string> {
  const safe = new Map<string, string>()
  if (node.name === 'noscript') return safe.set('style', 'display:none')
  if (node.name === 'link') return safe.set('media', node.attributes.get('media') ?? 'all')
  if (/^(?:script|base)$/.test(node.name)) return safe
  for (const [name, value] of node.attributes) {
    const kept = valueOf(node, name.toLowerCase(), value, assets, base)
    if (kept !== undefined) safe.set(name, kept)
  }
  if (node.name === 'canvas') safe.set('style', canvasContent(node) + (safe.get('style') ?? ''))
  return safe
}
