import { walk, type Page, type PageNode } from '../../trace/dom/node.ts'
import { clip } from '../../trace/text.ts'
import { inputType } from './fields.ts'
import { byId, groupBy, nearest, perNode, rootOf } from './structure.ts'
import { shownText, textOf } from './text.ts'

const MAX_NAME = 200

/** From `role: names`. */
const table = (roles: Record<string, string>) =>
  new Map(Object.entries(roles).flatMap(([role, names]) => names.split(' ').map((name) => [name, role] as const)))

const TAG_ROLES = table({
  article: 'article',
  blockquote: 'blockquote',
  button: 'button summary',
  caption: 'caption',
  cell: 'td',
  complementary: 'aside',
  definition: 'dd',
  dialog: 'dialog',
  figure: 'figure',
  form: 'form',
  group: 'details fieldset optgroup',
  heading: 'h1 h2 h3 h4 h5 h6',
  list: 'ul ol menu',
  listitem: 'li',
  main: 'main',
  meter: 'meter',
  navigation: 'nav',
  option: 'option',
  paragraph: 'p',
  progressbar: 'progress',
  row: 'tr',
  rowgroup: 'thead tbody tfoot',
  search: 'search',
  separator: 'hr',
  status: 'output',
  table: 'table',
  term: 'dt',
  textbox: 'textarea',
})
const INPUT_ROLES = table({
  button: 'button submit reset image file',
  checkbox: 'checkbox',
  radio: 'radio',
  searchbox: 'search',
  slider: 'range',
  spinbutton: 'number',
})
const NAMED_BY_CONTENT =
  /^(?:button|cell|checkbox|columnheader|gridcell|heading|link|menuitem\w*|option|radio|row|rowheader|switch|tab|tooltip|treeitem)$/
const CAPTIONS = new Map([
  ['fieldset', 'legend'],
  ['table', 'caption'],
  ['figure', 'figcaption'],
  ['svg', 'title'],
])

const sectionAround = nearest((_, { name }) => /^(?:article|aside|main|nav|section)$/.test(name))

/** The ARIA role, given or implied. Undefined for an element that has none, such as a `div`. */
export function roleOf(page: Page, node: PageNode): string | undefined {
  const { name, attributes } = node
  const given = attributes.get('role')?.match(/\S+/)?.[0].toLowerCase()
  if (given) return /^(?:none|presentation|generic)$/.test(given) ? undefined : given
  switch (name) {
    case 'a':
    case 'area':
      return attributes.has('href') ? 'link' : undefined
    case 'input':
      if (inputType(node) === 'hidden') return undefined
      return INPUT_ROLES.get(inputType(node)) ?? (attributes.has('list') ? 'combobox' : 'textbox')
    case 'select':
      return attributes.has('multiple') || Number(attributes.get('size')) > 1 ? 'listbox' : 'combobox'
    case 'img':
      return attributes.get('alt') === '' ? undefined : 'img'
    case 'th':
      return attributes.get('scope') === 'row' ? 'rowheader' : 'columnheader'
    case 'section':
      return attributes.has('aria-label') || attributes.has('aria-labelledby') ? 'region' : undefined
    case 'header':
    case 'footer':
      return sectionAround(page, node) ? undefined : name === 'header' ? 'banner' : 'contentinfo'
  }
  return (
    TAG_ROLES.get(name) ??
    (/^(?:|true|plaintext-only)$/.test(attributes.get('contenteditable') ?? 'false') ? 'textbox' : undefined)
  )
}

const isLabelable = (node: PageNode) =>
  /^(?:button|input|meter|output|progress|select|textarea)$/.test(node.name) && inputType(node) !== 'hidden'

/** The control that a `label` is for. */
export function controlOf(page: Page, label: PageNode): PageNode | undefined {
  const id = label.attributes.get('for')
  if (id !== undefined) return byId(page, label, id)
  return walk(label).find(isLabelable)
}

const labelsIn = perNode((page, root) =>
  groupBy(walk(root), (node) => (node.name === 'label' ? controlOf(page, node) : undefined)),
)

const contentOf = (page: Page, node: PageNode) =>
  shownText(page, node, MAX_NAME, ({ name, attributes, children }) => {
    if (attributes.get('aria-hidden') === 'true' || name === 'select' || name === 'textarea') return ''
    const title = name === 'svg' ? children.find((child) => child.name === 'title') : undefined
    return attributes.get('aria-label')?.trim() || (name === 'img' ? attributes.get('alt') : title && textOf(title))
  })

function nativeName(page: Page, node: PageNode): string | undefined {
  const { name, attributes, children } = node
  const labels = isLabelable(node) ? labelsIn(page, rootOf(page, node)).get(node) : undefined
  if (labels) return labels.map((label) => contentOf(page, label)).join(' ')
  const type = inputType(node)
  if (name === 'img' || name === 'area' || type === 'image') return attributes.get('alt')
  if (/^(?:button|submit|reset)$/.test(type))
    return attributes.get('value') ?? { submit: 'Submit', reset: 'Reset' }[type]
  if (name === 'option' || name === 'optgroup') return attributes.get('label')
  const caption = CAPTIONS.has(name) ? children.find((child) => child.name === CAPTIONS.get(name)) : undefined
  return caption && contentOf(page, caption)
}

/** The accessible name, without text that CSS generates. '' when it has none. */
export function nameOf(page: Page, node: PageNode): string {
  const { attributes } = node
  const labelledBy = (attributes.get('aria-labelledby')?.match(/\S+/g) ?? []).flatMap(
    (id) => byId(page, node, id) ?? [],
  )
  const name =
    labelledBy
      .map((label) => label.attributes.get('aria-label') ?? contentOf(page, label))
      .join(' ')
      .trim() ||
    attributes.get('aria-label')?.trim() ||
    nativeName(page, node)?.trim() ||
    (NAMED_BY_CONTENT.test(roleOf(page, node) ?? '') && contentOf(page, node)) ||
    attributes.get('title') ||
    attributes.get('placeholder')
  return clip(name ?? '', MAX_NAME)
}
