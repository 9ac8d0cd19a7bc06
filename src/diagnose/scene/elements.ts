import { valueOf } from '../../store/dom/fields.ts'
import { select, type SelectOptions } from '../../store/dom/select.ts'
import { labelOf, shortText } from '../../store/dom/text.ts'
import { uniqueSelector } from '../../store/dom/unique-selector.ts'
import type { Step } from '../../store/timeline/steps.ts'
import { TEST_ATTRIBUTES } from '../../trace/dom/label.ts'
import { ancestors, isElement, piercing, walk, type Page, type PageNode } from '../../trace/dom/node.ts'
import { clip, joinWords } from '../../trace/text.ts'
import { quote } from '../words.ts'
import { textTest, type Sought } from './sought.ts'

/** A selector that cannot be read matches nothing. */
export function trySelect(page: Page, selector: string, options?: SelectOptions): PageNode[] {
  try {
    return select(page, selector, options)
  } catch {
    return []
  }
}

/** The first element that a step yielded or acted on, as it is in `page`. */
export const subjectOf = (page: Page | undefined, step: Step | undefined) =>
  page?.nodes.get(step?.subject?.elements[0]?.node ?? -1)

const NO_TEXT = new Set(['head', 'style', 'script'])
const MAX_LABEL = 300
const labelCaches = new WeakMap<Page, Map<PageNode, string>>()

/** The text of each element that has little enough to be a label, children before their parents. */
export const labelsIn = (page: Page) => labelCaches.getOrInsertComputed(page, readLabels)

function readLabels(page: Page): Map<PageNode, string> {
  const labels = new Map<PageNode, string>()
  const raw = new Map<PageNode, string | undefined>()
  const content = (node: PageNode) => (NO_TEXT.has(node.name) ? [] : piercing(node))
  for (const node of [...walk(page.document, content)].reverse()) {
    if (!isElement(node)) continue
    let text: string | undefined = ''
    for (const child of NO_TEXT.has(node.name) ? [] : node.children) {
      const piece = child.kind === 'text' ? child.text : isElement(child) ? raw.get(child) : ''
      text = piece === undefined || text.length > MAX_LABEL * 4 ? undefined : text + piece
      if (text === undefined) break
    }
    raw.set(node, text)
    const isButton = node.name === 'input' && /^(?:submit|button)$/.test(node.attributes.get('type') ?? '')
    const label = isButton ? node.attributes.get('value') : text?.replace(/\s{2,}|[^\S ]/g, ' ').trim()
    if (label && label.length <= MAX_LABEL) labels.set(node, label)
  }
  return labels
}

/** What a query matches anywhere in the page, shadow roots and frames included. For a text, the innermost elements. */
export function matchesOf(page: Page, { selector, text }: Pick<Sought, 'selector' | 'text'>): PageNode[] {
  const selected = selector ? trySelect(page, selector, { pierce: true }) : undefined
  if (text === undefined) return selected ?? []
  const [labels, fits] = [labelsIn(page), textTest(text)]
  const found = (selected ?? [...labels.keys()].reverse()).filter((node) => labels.has(node) && fits(labels.get(node)!))
  const parents = new Set(found.map(({ parent }) => parent))
  return found.filter((node) => !parents.has(node))
}

export const isInside = (node: PageNode, outer: PageNode) =>
  node === outer || ancestors(node).some((above) => above === outer)

const NAMES = new Set(['id', 'class', 'name', ...TEST_ATTRIBUTES])

/** The values by which a test or a stylesheet would name an element. Several rules ask it of every element. */
export function namesOf({ attributes }: PageNode): string {
  let names = ''
  for (const [name, value] of attributes) if (NAMES.has(name)) names += names ? ` ${value}` : value
  return names
}

export const hasOwnName = ({ attributes }: PageNode) =>
  attributes.has('id') || TEST_ATTRIBUTES.some((name) => attributes.has(name))

export const isControl = ({ name, attributes }: PageNode) =>
  /^(?:a|button|input|select|textarea|summary)$/.test(name) ||
  /^(?:button|link|tab|menuitem|option|checkbox|switch|combobox)$/.test(attributes.get('role') ?? '')

/** Such as `button#save "Save"`. */
export function describe(page: Page, node: PageNode, length = 50): string {
  const text = shortText(page, node, length) || node.attributes.get('aria-label')
  return joinWords(clip(labelOf(node), 80), text && quote(text, length))
}

/** As `describe`, with a selector that matches this element alone. */
export function pinpoint(page: Page, node: PageNode): string {
  const { selector, by } = uniqueSelector(page, node)
  const text = by !== 'text' && shortText(page, node, 50)
  return joinWords(clip(selector, 120), text && quote(text, 50))
}

/** The start tag, and the live value where there is one. */
export function startTag(node: PageNode): string {
  const attributes = [...node.attributes].map(([name, value]) => (value ? `${name}=${quote(value, 60)}` : name))
  const value = valueOf(node)
  return joinWords(
    `<${clip(joinWords(node.name, ...attributes), 200)}>`,
    value !== undefined && `value ${quote(value)}`,
  )
}

/** Such as `button.delete in li "Printer Delete"`: what tells one of several like elements from the others. */
export function inContext(page: Page, node: PageNode): string {
  const labels = labelsIn(page)
  const outer = [...ancestors(node)].find((each) => hasOwnName(each) || labels.get(each) !== labels.get(node))
  const context = outer && !/^(?:main|body)$/.test(outer.name) && isElement(outer)
  return joinWords(
    describe(page, node, 40),
    context && `in ${hasOwnName(outer) ? labelOf(outer) : describe(page, outer, 40)}`,
  )
}
