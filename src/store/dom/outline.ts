import type { Page, PageNode } from '../../trace/dom/node.ts'
import { clip } from '../../trace/text.ts'
import { controlOf, nameOf } from './aria.ts'
import { detailsOf, headingOf, MAX_TEXT } from './outline-entry.ts'
import { renderedChildren } from './structure.ts'
import { isInline } from './text.ts'
import { hiddenBy, hidesSubtree, isVisible } from './visibility.ts'

const MAX_INDENT = 20
/** A name is made of all that is inside its element, so each level can cost as much as the page. */
const MAX_DEPTH = 100
const CELL = /^(?:cell|gridcell|columnheader|rowheader)$/

type Item = string | { node: PageNode; role: string }

const isText = (item: Item) => typeof item === 'string'
const squeezed = (text: string) => text.replace(/\s+/g, '')

/** A label's text is shown as the name of its control. */
function labelsShownControl(page: Page, node: PageNode): boolean {
  const control = node.name === 'label' && controlOf(page, node)
  return !!control && !hiddenBy(page, control)
}

/** The lines of text and the outermost elements with a role in `nodes`. `all` includes what is hidden. */
function itemsIn(page: Page, nodes: readonly PageNode[], all: boolean): Item[] {
  const items: Item[] = []
  let line = ''
  const endLine = () => {
    if (line.trim()) items.push(line)
    line = ''
  }
  const stack: [node?: PageNode, muted?: boolean][] = nodes.map((node): [PageNode] => [node]).reverse()
  for (let next = stack.pop(); next; next = stack.pop()) {
    const [node, muted] = next
    if (!node) endLine()
    if (!node || (all ? node.name === 'style' : hidesSubtree(page, node))) continue
    // Without measured CSS, only the browser's verdict at a failure tells of what a stylesheet hides.
    const element = node.kind === 'text' ? node.parent! : node
    const shown = all || (page.document.cssMeasured ? !hiddenBy(page, node) : isVisible(page, element))
    if (node.kind === 'text' && shown && !muted) line += node.text
    const role = shown && node.kind === 'element' && headingOf(page, node)
    if (role || !isInline(node)) endLine()
    if (role) {
      items.push({ node, role })
      continue
    }
    if (!isInline(node)) stack.push([])
    const mutes = muted || labelsShownControl(page, node)
    const children = renderedChildren(page, node)
    for (let index = children.length; index--;) stack.push([children[index]!, mutes])
  }
  endLine()
  return items
}

/** What stands under an element's line. In a row, plain cells give only their content, and their texts are joined. */
function contentOf(page: Page, node: PageNode, role: string, all: boolean): Item[] {
  if (node.name === 'select' || node.name === 'textarea') return []
  const items = itemsIn(page, renderedChildren(page, node), all)
  if (role !== 'row') return items
  const row: Item[] = []
  for (const item of items) {
    const isPlainCell = !isText(item) && CELL.test(item.role) && !detailsOf(page, item.node, item.role).length
    const content = isPlainCell ? contentOf(page, item.node, item.role, all) : [item]
    if (!content.every(isText)) for (const each of content) row.push(each)
    else if (typeof row.at(-1) === 'string') row.push(`${row.pop()} | ${content.join(' ')}`)
    else row.push(content.join(' '))
  }
  return row.filter((item) => !isText(item) || item.trim())
}

/** Keeps the first `max` of each run of siblings with one role. */
function shorten(items: Item[], max: number): Item[] {
  const kept: Item[] = []
  const roles = items.map((item) => (isText(item) ? 'text' : item.role))
  for (let start = 0, end = 0; start < items.length; start = end) {
    while (roles[end] === roles[start]) end++
    const shown = end - start > max + 2 ? max : end - start
    for (let index = start; index < start + shown; index++) kept.push(items[index]!)
    if (shown < end - start) kept.push(`… ${end - start - shown} more of ${roles[start]}`)
  }
  return kept
}

/** What is shown of the page or of `root`, a line for each role or text. Long lists end after `maxRepeats`. */
export function outline(
  page: Page,
  root = page.document,
  maxRepeats = 20,
  refOf?: (node: PageNode, role: string) => string | undefined,
): string[] {
  const all = !!hiddenBy(page, root)
  const lines: string[] = []
  const stack: [Item, number][] = []
  const queue = (items: Item[], depth: number) => {
    for (const item of shorten(items, maxRepeats).reverse()) stack.push([item, depth])
  }
  queue(itemsIn(page, [root], all), 0)
  for (let next = stack.pop(); next; next = stack.pop()) {
    const [item, depth] = next
    const indent = '  '.repeat(Math.min(depth, MAX_INDENT))
    if (isText(item)) {
      lines.push(indent + clip(item, MAX_TEXT))
      continue
    }
    const { node, role } = item
    const name = role === 'row' || CELL.test(role) ? (node.attributes.get('aria-label') ?? '') : nameOf(page, node)
    let content = contentOf(page, node, role, all)
    if (content.every(isText) && squeezed(content.join('')) === squeezed(name)) content = []
    const [only] = content
    const inline = content.length === 1 && isText(only!) ? `: ${clip(only, MAX_TEXT)}` : ''
    const words = [role, ...(name ? [JSON.stringify(name)] : []), ...detailsOf(page, node, role)]
    const ref = refOf?.(node, role)
    lines.push(indent + (ref ? [...words, ref] : words).join(' ') + inline)
    if (!inline) queue(depth < MAX_DEPTH || !content.length ? content : ['… nested deeper: use --selector'], depth + 1)
  }
  return lines
}
