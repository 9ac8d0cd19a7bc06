import { toHtml } from '../../trace/dom/html.ts'
import { isElement, piercing, walk, type Page, type PageNode } from '../../trace/dom/node.ts'
import { clip } from '../../trace/text.ts'
import { isToggle, valueOf } from './fields.ts'
import { NOT_CONTENT } from './structure.ts'
import { labelOf, shortText } from './text.ts'

const MAX_VALUE = 60

export interface Change {
  kind:
    | 'loaded'
    | 'url'
    | 'title'
    | 'added'
    | 'removed'
    | 'replaced'
    | 'moved'
    | 'text'
    | 'attribute'
    | 'value'
    | 'shown'
    | 'hidden'
    | 'focus'
  /** In the later page, or for `removed` in the earlier one. */
  node: PageNode
  /** The siblings to which the same happened. */
  others?: PageNode[]
  /** In few words, such as `added 3 li in ul#rows: "Tea", …`. */
  text: string
}

const quote = (text: string) => JSON.stringify(clip(text, MAX_VALUE))
const ownText = ({ children }: PageNode) =>
  clip(children.map(({ kind, text }) => (kind === 'text' ? text : ' ')).join(''), Infinity)
const elementsIn = (node: PageNode) =>
  piercing(node).filter(
    (child) =>
      child.kind !== 'text' && child.kind !== 'comment' && child.kind !== 'doctype' && !NOT_CONTENT.test(child.name),
  )
const placeOf = (node: PageNode) => labelOf(isElement(node) ? node : (node.parent ?? node))

/** Both texts from shortly before they differ. */
function fromTo(from: string, to: string): string {
  let same = 0
  while (same < from.length && from[same] === to[same]) same++
  const show = (text: string) => quote(same > MAX_VALUE / 2 ? `…${text.slice(same - 15)}` : text)
  return `${show(from)} → ${show(to)}`
}

function* attributeChanges({ attributes: before }: PageNode, node: PageNode): Generator<string> {
  for (const name of new Set([...before.keys(), ...node.attributes.keys()])) {
    const [from, to] = [before.get(name), node.attributes.get(name)]
    // Frameworks copy a field's value into its attribute.
    if (from === to || (name === 'value' && node.name === 'input')) continue
    if (name === 'class') {
      const [old, now] = [new Set(from?.match(/\S+/g)), new Set(to?.match(/\S+/g))]
      yield* [...now.difference(old)].map((each) => `+.${each}`)
      yield* [...old.difference(now)].map((each) => `-.${each}`)
    } else if (to === undefined) yield `-${name}`
    else yield from === undefined ? `+${name}${to && `=${quote(to)}`}` : `${name} ${fromTo(from, to)}`
  }
}

function* ownChanges(before: Page, after: Page, old: PageNode, node: PageNode): Generator<[Change['kind'], string]> {
  const label = placeOf(node)
  if (
    before.document.cssMeasured &&
    after.document.cssMeasured &&
    !old.cssHidden !== !node.cssHidden &&
    !old.parent?.cssHidden === !node.parent?.cssHidden
  ) {
    const [kind, page, shown] = node.cssHidden ? (['hidden', before, old] as const) : (['shown', after, node] as const)
    yield [kind, `${kind} ${summary(page, [shown])}`]
  }
  const [oldText, text] = [ownText(old), ownText(node)]
  if (oldText !== text) yield ['text', `text of ${label} ${fromTo(oldText, text)}`]
  const [oldValue = '', value = ''] = [valueOf(old), valueOf(node)]
  if (oldValue !== value && node.name !== 'option') yield ['value', `value of ${label} ${fromTo(oldValue, value)}`]
  if (!old.checked !== !node.checked && isToggle(node))
    yield ['value', `${node.checked ? 'checked' : 'unchecked'} ${label}`]
  const attributes = old.attributes.size + node.attributes.size ? [...attributeChanges(old, node)] : []
  if (attributes.length) yield ['attribute', `changed ${label}: ${attributes.join(' ')}`]
}

function summary(page: Page, nodes: PageNode[]): string {
  const first = nodes[0]!
  const label = nodes.every((node) => labelOf(node) === labelOf(first)) ? labelOf(first) : first.name
  const texts = nodes
    .slice(0, 3)
    .map((node) => shortText(page, node))
    .filter(Boolean)
    .map(quote)
  return [nodes.length > 1 && nodes.length, label, texts.join(', ') + (texts.length && nodes.length > 3 ? ', …' : '')]
    .filter(Boolean)
    .join(' ')
}

function* childChanges(before: Page, after: Page, old: PageNode, node: PageNode): Generator<Change> {
  const [oldChildren, children] = [elementsIn(old), elementsIn(node)]
  const gone = new Set(oldChildren.filter(({ id }) => !after.nodes.has(id)))
  const fresh = children.filter(({ id }) => !before.nodes.has(id))
  // A framework that renders again replaces elements with identical ones.
  const twins = Map.groupBy(fresh.length ? gone : [], (each) => toHtml(each))
  const arrived = Map.groupBy(fresh, (each) =>
    twins.size && gone.delete(twins.get(toHtml(each))?.pop() as PageNode) ? 'replaced' : 'added',
  )
  const moved = children.filter(({ id }) => (before.nodes.get(id)?.parent?.id ?? node.id) !== node.id)
  const kinds = [
    ['removed', before, gone, 'removed', 'from'],
    ['added', after, arrived.get('added'), 'added', 'in'],
    ['replaced', after, arrived.get('replaced'), 're-rendered', 'in'],
    ['moved', after, moved, 'moved', 'to'],
  ] as const
  for (const [kind, page, nodes = [], verb, where] of kinds) {
    for (const same of Map.groupBy(nodes, ({ name }) => name).values()) {
      yield {
        kind,
        node: same[0]!,
        others: same.slice(1),
        text: `${verb} ${summary(page, same)} ${where} ${placeOf(node)}`,
      }
    }
  }
  const stayed = (list: PageNode[], other: Page) => list.filter(({ id }) => other.nodes.get(id)?.parent?.id === node.id)
  const order = stayed(oldChildren, after)
  if (stayed(children, before).some(({ id }, index) => id !== order[index]?.id)) {
    yield { kind: 'moved', node, text: `reordered the children of ${placeOf(node)}` }
  }
}

/** The quick answer for nearly all nodes. */
function isUntouched(old: PageNode, node: PageNode): boolean {
  if (old.value !== node.value || old.checked !== node.checked || old.cssHidden !== node.cssHidden) return false
  if (node.name === 'select' || old.inner?.id !== node.inner?.id) return false
  if (old.children.length !== node.children.length || old.attributes.size !== node.attributes.size) return false
  for (const [name, value] of node.attributes) if (old.attributes.get(name) !== value) return false
  return node.children.every(
    ({ id, text }, index) => id === old.children[index]!.id && text === old.children[index]!.text,
  )
}

/** What changed from one page to another, in document order. Take each from `pageAt`, not both from one replay. */
export function diffPages(before: Page, after: Page): Change[] {
  const { document } = after
  if (before.documentKey !== after.documentKey) return [{ kind: 'loaded', node: document, text: `loaded ${after.url}` }]
  const changes: Change[] = []
  if (before.url !== after.url) changes.push({ kind: 'url', node: document, text: `url ${after.url}` })
  if (before.title !== after.title)
    changes.push({ kind: 'title', node: document, text: `title ${fromTo(before.title, after.title)}` })
  for (const node of walk(document, elementsIn)) {
    const old = before.nodes.get(node.id)
    if (!old || isUntouched(old, node)) continue
    for (const [kind, text] of ownChanges(before, after, old, node)) changes.push({ kind, node, text })
    for (const change of childChanges(before, after, old, node)) changes.push(change)
  }
  const focused = document.focused !== before.document.focused && after.nodes.get(document.focused ?? 0)
  if (focused) changes.push({ kind: 'focus', node: focused, text: `focused ${labelOf(focused)}` })
  return changes
}
