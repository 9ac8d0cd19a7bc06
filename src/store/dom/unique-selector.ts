import { stringify, SelectorType, AttributeAction } from 'css-what'
import { TEST_ATTRIBUTES } from '../../trace/dom/label.ts'
import { ancestors, isElement, walk, type Page, type PageNode } from '../../trace/dom/node.ts'
import { isToggle } from './fields.ts'
import { placeOf } from './pseudos.ts'
import { select } from './select.ts'
import { hostsOf, rootOf } from './structure.ts'

const MAX_TEXT = 50
const MAX_NAMED_BY_TEXT = 60
const MAX_ANCHORS = 8
const MAX_PATH = 50
/** Ids and classes that a framework or bundler makes up, and that differ in the next build or render. */
const GENERATED =
  /\d{3}|^[:_«]r|^(?:mui|radix|headlessui|react-select|mat|cdk|ember|rc|el-id|reka|v|css|sc|jsx|svelte|ng)[-_\d]|[a-z]\d+[a-z]+\d/i
const PLAIN_NAME = /^[a-z_][\w-]*$/i

export interface UniqueSelector {
  /** Matches only the node in its own document or shadow root. For `cy.get`, so it may use `:contains`. */
  selector: string
  by: 'test-id' | 'id' | 'attribute' | 'text' | 'class' | 'structure'
  /** The way there, from the outside in. */
  through: { kind: 'shadow' | 'frame'; selector: string }[]
}

type Candidate = Pick<UniqueSelector, 'selector' | 'by'>

const tagOf = ({ name }: PageNode) => stringify([[{ type: SelectorType.Tag, name, namespace: null }]])
const isUsable = (text: string | undefined): text is string => !!text && !/\[redacted|[\0-\x1f]/.test(text)

function attributeSelector({ attributes }: PageNode, name: string): string | undefined {
  const value = attributes.get(name)
  if (!isUsable(value) || value.length > 100) return undefined
  if (PLAIN_NAME.test(value)) return `[${name}=${value}]`
  return stringify([
    [{ type: SelectorType.Attribute, name, value, action: AttributeAction.Equals, namespace: null, ignoreCase: null }],
  ])
}

/** By the first text in it, which is what names a button, a row or a card, but not a whole list. */
function containsSelector(node: PageNode): string | undefined {
  let text = ''
  let size = 0
  for (const each of walk(node, ({ name, children }) => (name === 'style' ? [] : children))) {
    if (++size > MAX_NAMED_BY_TEXT) return undefined
    if (each.kind === 'text') text ||= each.text.trim()
  }
  return isUsable(text) && text.length <= MAX_TEXT && !/["\\()]/.test(text) ? `:contains("${text}")` : undefined
}

/** Best first. */
function candidatesFor(node: PageNode): Candidate[] {
  const tag = tagOf(node)
  const list: Candidate[] = []
  const add = (by: Candidate['by'], ...parts: (string | undefined)[]) =>
    parts.includes(undefined) || list.push({ by, selector: parts.join('') })
  const attribute = (name: string) => attributeSelector(node, name)
  const contains = containsSelector(node)
  for (const name of TEST_ATTRIBUTES) add('test-id', attribute(name))
  const id = node.attributes.get('id')
  if (id && !GENERATED.test(id)) add('id', PLAIN_NAME.test(id) ? `#${id}` : attribute('id'))
  add('attribute', tag, attribute('name'))
  if (isToggle(node)) add('attribute', tag, attribute('name'), attribute('value'))
  for (const name of TEST_ATTRIBUTES) add('text', attribute(name), contains)
  for (const name of ['aria-label', 'placeholder', 'alt', 'title', 'for']) add('attribute', tag, attribute(name))
  add('text', attribute('role') ?? tag, contains)
  add('attribute', attribute('role'))
  for (const name of ['href', 'type']) add('attribute', tag, attribute(name))
  const classes = node.attributes.get('class')?.match(/\S+/g) ?? []
  for (const name of classes.filter((each) => PLAIN_NAME.test(each) && !GENERATED.test(each)).slice(0, 2))
    add('class', `${tag}.${name}`)
  add('structure', tag)
  return list
}

function withinRoot(page: Page, node: PageNode, avoids?: (selector: string) => boolean): Candidate {
  const within = rootOf(page, node)
  const matches = (selector: string) => select(page, selector, { within })
  const picks = (target: PageNode) => (candidate: Candidate) => {
    const found = avoids?.(candidate.selector) ? [] : matches(candidate.selector)
    return found.length === 1 && found[0] === target
  }
  const own = candidatesFor(node)
  const direct = own.find(picks(node))
  if (direct && direct.by !== 'structure' && direct.by !== 'class') return direct

  const above: PageNode[] = []
  for (const each of ancestors(node)) if (!isElement(each) || above.push(each) >= MAX_PATH) break
  const step = (each: PageNode) => {
    const [index, following] = placeOf(page, each)['of-type']
    return tagOf(each) + (index || following ? `:nth-of-type(${index + 1})` : '')
  }
  let path = step(node)
  let byPosition: string | undefined
  for (const [distance, each] of above.entries()) {
    const anchor =
      distance < MAX_ANCHORS &&
      candidatesFor(each).find((candidate) => candidate.by !== 'structure' && picks(each)(candidate))
    if (anchor) {
      const scoped = own
        .map(({ by, selector }) => ({
          by: by === 'structure' ? anchor.by : by,
          selector: `${anchor.selector} ${selector}`,
        }))
        .find(picks(node))
      if (scoped) return scoped
      byPosition ??= `${anchor.selector} > ${path}`
    }
    path = `${step(each)} > ${path}`
  }
  if (direct) return direct
  const structural: Candidate = { by: 'structure', selector: byPosition ?? path.replace(/^html > (?=body)/, '') }
  return picks(node)(structural)
    ? structural
    : { by: 'structure', selector: `${tagOf(node)}:eq(${matches(tagOf(node)).indexOf(node)})` }
}

/** A selector for an element that is likely to last: test ids, id, name, role and text come before structure. */
export function uniqueSelector(page: Page, node: PageNode, avoids?: (selector: string) => boolean): UniqueSelector {
  const through = hostsOf(node).map((host) => ({
    kind: host.inner?.kind === 'shadow' ? ('shadow' as const) : ('frame' as const),
    selector: withinRoot(page, host).selector,
  }))
  return { ...withinRoot(page, node, avoids), through }
}
