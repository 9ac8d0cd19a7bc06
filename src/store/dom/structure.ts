import { ancestors, isElement, isRoot, walk, type Page, type PageNode } from '../../trace/dom/node.ts'

/** Elements that hold nothing that a page shows. */
export const NOT_CONTENT = /^(?:head|script|style|template)$/

/** Remembers `compute` for each node of a page. A replay makes a new `Page` for each step, so nothing goes stale. */
export function perNode<T>(compute: (page: Page, node: PageNode) => T): (page: Page, node: PageNode) => T {
  const caches = new WeakMap<Page, Map<PageNode, T>>()
  return (page, node) =>
    caches.getOrInsertComputed(page, () => new Map()).getOrInsertComputed(node, () => compute(page, node))
}

/** Finds the nearest of a node and its ancestors that passes `test`, testing each node of a page once. */
export function nearest(
  test: (page: Page, node: PageNode) => unknown,
): (page: Page, node: PageNode) => PageNode | undefined {
  const cacheOf = perNode(() => new Map<PageNode, PageNode | undefined>())
  return (page, node) => {
    const cache = cacheOf(page, page.document)
    const path: PageNode[] = []
    let found: PageNode | undefined = node
    for (; found && !cache.has(found) && !test(page, found); found = found.parent) path.push(found)
    if (found && cache.has(found)) found = cache.get(found)
    for (const each of path) cache.set(each, found)
    return found
  }
}

/** As `Map.groupBy`, without the nodes that have no key, which are most. */
export function groupBy<K>(nodes: Iterable<PageNode>, keyOf: (node: PageNode) => K | undefined): Map<K, PageNode[]> {
  const groups = new Map<K, PageNode[]>()
  for (const node of nodes) {
    const key = keyOf(node)
    if (key !== undefined && !groups.get(key)?.push(node)) groups.set(key, [node])
  }
  return groups
}

const nearestRoot = nearest((_, node) => isRoot(node))

/** The document or shadow root that a node is in. */
export const rootOf = (page: Page, node: PageNode) => nearestRoot(page, node) ?? page.document

/** The shadow hosts and frame elements that a node lies in, from the outside in. */
export const hostsOf = (node: PageNode) =>
  [...ancestors(node)].flatMap((above) => (isRoot(above) && above.parent) || []).reverse()

const idsIn = perNode((_, root) => groupBy(walk(root), ({ attributes }) => attributes.get('id')))

/** The element with that `id` attribute in the same root as `near`. */
export const byId = (page: Page, near: PageNode, id: string) => idsIn(page, rootOf(page, near)).get(id)?.[0]

const slottedIn = perNode((_, host) => groupBy(host.children, ({ attributes }) => attributes.get('slot') ?? ''))
const slotName = ({ name, attributes }: PageNode) => (name === 'slot' ? (attributes.get('name') ?? '') : undefined)
export const slotsIn = perNode((_, root) => groupBy(walk(root), slotName))

/** The children as they are rendered: a shadow root's or frame's in place of the element's own, and slots filled. */
export function renderedChildren(page: Page, node: PageNode): readonly PageNode[] {
  if (node.inner) return node.inner.children
  const name = slotName(node)
  if (name === undefined) return node.children
  const root = rootOf(page, node)
  const filled = root.kind === 'shadow' && slotsIn(page, root).get(name)?.[0] === node
  return (filled && slottedIn(page, root.parent!).get(name)) || node.children
}

export const elementChildren = (node: PageNode) => node.children.filter(isElement)
