import { clip, TEST_ATTRIBUTES } from '../../trace/dom/label.ts'
import type { Page, PageNode } from '../../trace/dom/node.ts'
import { controlOf, nameOf, roleOf } from './aria.ts'
import { isDisabled, isToggle, selectedOptions, valueOf } from './fields.ts'
import { renderedChildren } from './structure.ts'
import { isInline, textOf } from './text.ts'
import { hiddenBy, hidesSubtree, isVisible } from './visibility.ts'

const MAX_TEXT = 160
const MAX_INDENT = 20
const CELL = /^(?:cell|gridcell|columnheader|rowheader)$/
/** Roles that say nothing that their content does not. */
const SILENT = /^(?:rowgroup|paragraph|caption)$/
const ARIA_STATES = ['checked', 'selected', 'pressed', 'expanded', 'invalid', 'busy', 'current']

interface Entry {
  role: string
  name: string
  details: string[]
  children: (Entry | string)[]
}

function statesOf(page: Page, node: PageNode): string[] {
  const { attributes } = node
  const states = {
    checked: node.checked && isToggle(node),
    selected: node.selected,
    disabled: isDisabled(page, node) || attributes.get('aria-disabled') === 'true',
    readonly: attributes.has('readonly'),
    required: attributes.has('required'),
    modal: node.topLayer && node.name === 'dialog',
    focused: page.document.focused === node.id,
    'not visible': !isVisible(page, node),
  }
  const aria = ARIA_STATES.filter((state) => !/^(?:false|)$/.test(attributes.get(`aria-${state}`) ?? ''))
  return [...new Set([...Object.entries(states).flatMap(([state, on]) => (on ? state : [])), ...aria])]
}

function entryOf(page: Page, node: PageNode): Entry | undefined {
  const { attributes } = node
  const testId = TEST_ATTRIBUTES.find((name) => attributes.has(name))
  const given = roleOf(page, node)
  const role =
    given && !SILENT.test(given) ? given : (testId || /^(?:i?frame|canvas|video)$/.test(node.name)) && node.name
  if (!role) return undefined
  const isField = valueOf(node) !== undefined && !isToggle(node) && role !== 'button' && role !== 'option'
  const value = isField && (node.name === 'select' ? selectedOptions(node).map(textOf).join(', ') : valueOf(node))
  const states = statesOf(page, node)
  const details = [
    value && `= ${JSON.stringify(value.length > MAX_TEXT ? `${value.slice(0, MAX_TEXT)}…` : value)}`,
    states.length > 0 && `(${states.join(', ')})`,
    testId ? `[${testId}=${attributes.get(testId)}]` : attributes.get('id') && `#${attributes.get('id')}`,
  ]
  const name = role === 'row' || CELL.test(role) ? (attributes.get('aria-label') ?? '') : nameOf(page, node)
  return { role, name, details: details.filter((detail): detail is string => !!detail), children: [] }
}

/** A label's text is shown as the name of its control. */
function labelsShownControl(page: Page, node: PageNode): boolean {
  const control = node.name === 'label' && controlOf(page, node)
  return !!control && !hiddenBy(page, control)
}

function collect(page: Page, root: PageNode): Entry {
  const top: Entry = { role: '', name: '', details: [], children: [] }
  const all = !!hiddenBy(page, root)
  const stack: [node: PageNode | undefined, into: Entry, muted: boolean][] = [[root, top, false]]
  const append = ({ children }: Entry, text: string) =>
    typeof children.at(-1) === 'string' ? (children[children.length - 1] += text) : children.push(text)
  for (let next = stack.pop(); next; next = stack.pop()) {
    const [node, into, muted] = next
    if (!node) append(into, '\n')
    if (!node || (all ? node.name === 'style' : hidesSubtree(page, node))) continue
    // Without measured CSS, only the browser's verdict at a failure tells of what a stylesheet hides.
    const element = node.kind === 'text' ? node.parent! : node
    const shown = all || (page.document.cssMeasured ? !hiddenBy(page, node) : isVisible(page, element))
    if (node.kind === 'text') {
      if (shown && !muted) append(into, node.text.replace(/\s+/g, ' '))
      continue
    }
    const entry = shown && node.kind === 'element' ? entryOf(page, node) : undefined
    if (entry) into.children.push(entry)
    else if (!isInline(node)) {
      append(into, '\n')
      stack.push([undefined, into, muted])
    }
    if (node.name === 'select' || node.name === 'textarea') continue
    const mutes = muted || labelsShownControl(page, node)
    const children = renderedChildren(page, node)
    for (let index = children.length; index--;) stack.push([children[index], entry ?? into, mutes])
  }
  return top
}

const isText = (child: Entry | string) => typeof child === 'string'
const squeezed = (text: string) => text.replace(/\s+/g, '')

/** An entry's children without blank text, and a row of plain cells as one text. */
function contentOf({ role, name, children }: Entry): Entry['children'] {
  const content = children.flatMap<Entry | string>((child) =>
    isText(child) ? child.split('\n').filter((line) => line.trim()) : child,
  )
  if (content.every(isText) && squeezed(content.join('')) === squeezed(name)) return []
  const isPlainCell = (cell: Entry | string) =>
    !isText(cell) && CELL.test(cell.role) && !cell.details.length && cell.children.every(isText)
  if (role !== 'row' || !content.every(isPlainCell)) return content
  return [(content as Entry[]).map((cell) => clip(cell.children.join(''), MAX_TEXT)).join(' | ')]
}

/** Keeps the first `max` of each run of siblings with one role. */
function shorten(children: Entry['children'], max: number): Entry['children'] {
  const kept: Entry['children'] = []
  const roleAt = (index: number) =>
    ((child) => (child === undefined || isText(child) ? typeof child : child.role))(children[index])
  for (let start = 0, end = 0; start < children.length; start = end) {
    while (roleAt(end) === roleAt(start) && end < children.length) end++
    const shown = end - start > max + 2 ? max : end - start
    for (let index = start; index < start + shown; index++) kept.push(children[index]!)
    if (shown < end - start)
      kept.push(`… ${end - start - shown} more of ${isText(children[start]!) ? 'text' : roleAt(start)}`)
  }
  return kept
}

/** What is shown of the page or of `root`, a line for each role or text. Long lists end after `maxRepeats`. */
export function outline(page: Page, root = page.document, maxRepeats = 20): string[] {
  const lines: string[] = []
  const stack: [Entry | string, number][] = []
  const queue = (content: Entry['children'], depth: number) => {
    for (const child of shorten(content, maxRepeats).reverse()) stack.push([child, depth])
  }
  queue(contentOf(collect(page, root)), 0)
  for (let next = stack.pop(); next; next = stack.pop()) {
    const [entry, depth] = next
    const indent = '  '.repeat(Math.min(depth, MAX_INDENT))
    if (isText(entry)) {
      lines.push(indent + clip(entry, MAX_TEXT))
      continue
    }
    const content = contentOf(entry)
    const [only] = content
    const inline = content.length === 1 && isText(only!) ? `: ${clip(only, MAX_TEXT)}` : ''
    lines.push(
      indent + [entry.role, ...(entry.name ? [JSON.stringify(entry.name)] : []), ...entry.details].join(' ') + inline,
    )
    if (!inline) queue(content, depth + 1)
  }
  return lines
}
