import { elementLabel } from '../../trace/dom/label.ts'
import { ancestors, walk, type Page, type PageNode } from '../../trace/dom/node.ts'
import { clip } from '../../trace/text.ts'
import { renderedChildren } from './structure.ts'
import { hiddenBy } from './visibility.ts'

const INLINE =
  /^(?:a|abbr|b|bdi|bdo|cite|code|data|del|dfn|em|font|i|ins|kbd|label|mark|q|s|samp|slot|small|span|strong|sub|sup|time|u|var|wbr|tspan)$/
const BREADCRUMB_LENGTH = 5

export const isInline = ({ kind, name }: PageNode) => kind !== 'element' || INLINE.test(name)

/** As the DOM's `textContent`. */
export function rawText(node: PageNode, childrenOf?: Parameters<typeof walk>[1]): string {
  let text = ''
  for (const each of walk(node, childrenOf)) if (each.kind === 'text') text += each.text
  return text
}

/** `textContent` without styles and with its white space collapsed, which is what `cy.contains` matches. */
export const textOf = (node: PageNode) =>
  clip(
    rawText(node, ({ name, children }) => (name === 'style' ? [] : children)),
    Infinity,
  )

/**
 * The text as a reader sees it: through shadow roots and frames, a line for each block, without what is
 * hidden. If `node` itself is hidden, all of its text. `replace` can give an element's text in its place.
 */
export function shownText(
  page: Page,
  node: PageNode,
  limit = Infinity,
  replace?: (node: PageNode) => string | undefined,
): string {
  const all = !!hiddenBy(page, node)
  const stack: (PageNode | '\n')[] = [node]
  let text = ''
  let length = 0
  for (let next = stack.pop(); next && length <= limit; next = stack.pop()) {
    if (next === '\n') {
      text += next
    } else if (next.kind === 'text') {
      if (!all && hiddenBy(page, next)) continue
      text += next.text.replace(/\s+/g, ' ')
      length += next.text.trim().length
    } else if (next.name !== 'style' || next === node) {
      const given = next === node || (!all && hiddenBy(page, next)) ? undefined : replace?.(next)
      if (given !== undefined) text += ` ${given} `
      if (given !== undefined) continue
      const block = !isInline(next)
      if (block) text += '\n'
      if (block) stack.push('\n')
      const children = renderedChildren(page, next)
      for (let index = children.length; index--;) stack.push(children[index]!)
    }
  }
  return text.replace(/\s+/g, (gap) => (gap.includes('\n') ? '\n' : ' ')).trim()
}

/** The start of `shownText`, on one line. */
export const shortText = (page: Page, node: PageNode, length = 60) => clip(shownText(page, node, length), length)

/** Such as `button#save.primary`. */
export const labelOf = (node: PageNode) =>
  node.kind === 'element' ? elementLabel(node.name, (name) => node.attributes.get(name)) : `#${node.kind}`

/** Such as `main > ul#rows > li`. Of distant ancestors it keeps those that have a name. */
export function breadcrumb(node: PageNode): string {
  const path = [node, ...ancestors(node)].filter(({ name, parent }) => parent && name !== 'html')
  const kept = path.filter(
    (each, index) => index < 2 || path.length <= BREADCRUMB_LENGTH || !/^(?:div|span|body)$/.test(labelOf(each)),
  )
  const shown = kept.slice(0, BREADCRUMB_LENGTH).reverse()
  return shown
    .map((each, index) => (index === 0 ? '' : each.parent === shown[index - 1] ? ' > ' : ' ') + labelOf(each))
    .join('')
}
