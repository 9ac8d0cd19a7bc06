import { DISPLAY_NONE, VISIBILITY_HIDDEN } from '../../trace/dom/format.ts'
import type { Page, PageNode } from '../../trace/dom/node.ts'
import { nearest, slotsIn } from './structure.ts'

const NEVER_SHOWN = /^(?:head|script|style|template|noscript|title|meta|link|base|datalist)$/
const INLINE_HIDDEN = /(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)/i

function hiddenByMarkup({ name, attributes, topLayer }: PageNode): boolean {
  if (name === 'input' && attributes.get('type')?.toLowerCase() === 'hidden') return true
  if (name === 'dialog' ? !attributes.has('open') && !topLayer : attributes.has('popover') && !topLayer) return true
  return attributes.has('hidden') || INLINE_HIDDEN.test(attributes.get('style') ?? '')
}

/** Whether this node itself keeps all that is in it off the screen. */
export function hidesSubtree(page: Page, node: PageNode): boolean {
  const { parent, name, kind } = node
  if (kind === 'shadow' || kind === 'document') return false
  if (parent?.name === 'details' && name !== 'summary' && !parent.attributes.has('open')) return true
  if (parent?.inner?.kind === 'shadow' && !slotsIn(page, parent.inner).has(node.attributes.get('slot') ?? ''))
    return true
  if (kind !== 'element') return false
  return NEVER_SHOWN.test(name) || (page.document.cssMeasured ? node.cssHidden === DISPLAY_NONE : hiddenByMarkup(node))
}

const nearestHiding = nearest(hidesSubtree)

/** The element, itself or an ancestor, whose style or markup hides a node. */
export function hiddenBy(page: Page, node: PageNode): PageNode | undefined {
  const element = node.kind === 'text' ? node.parent : node
  return nearestHiding(page, node) ?? (element?.cssHidden === VISIBILITY_HIDDEN ? element : undefined)
}

/** The browser's own answer where the step has one, and else what the recorded CSS and the markup say. */
export const isVisible = (page: Page, node: PageNode): boolean =>
  page.visibility.get(node.id) ?? ((page.visibilityComplete && node.kind === 'element') || !hiddenBy(page, node))

/** What `isVisible` rests on at this step. `css` knows nothing of size and clipping, and `markup` nothing of stylesheets. */
export const visibilityBasis = (page: Page) =>
  page.visibilityComplete ? 'browser' : page.document.cssMeasured ? 'css' : 'markup'
