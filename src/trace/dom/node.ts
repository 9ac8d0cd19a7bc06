import type { NodeProps } from './format.ts'

/** A node of a rebuilt page. */
export interface PageNode extends NodeProps {
  /** The same in every step, and in `ElementFacts.node`. */
  id: number
  kind: 'element' | 'text' | 'comment' | 'doctype' | 'document' | 'shadow'
  /** An element's local name, and '' for other nodes. */
  name: string
  namespace?: 'svg' | 'math'
  /** Of a text or comment node. Of a doctype, what stands between `<!DOCTYPE ` and `>`. */
  text: string
  attributes: ReadonlyMap<string, string>
  /** For a shadow root its host, and for a frame's document the frame element. */
  parent: PageNode | undefined
  children: readonly PageNode[]
  /** An element's open shadow root, or a same-origin frame's document. */
  inner?: PageNode
}

export interface Page {
  step: number
  url: string
  title: string
  document: PageNode
  /** Tells one loaded document from the next. Node ids mean the same in two pages with the same key. */
  documentKey: string
  nodes: ReadonlyMap<number, PageNode>
  /** Rules by the ids in `PageNode.sheet` and `PageNode.adopted`. */
  sheets: ReadonlyMap<number, readonly string[]>
  /** What the browser said of single elements at this step: true when visible. */
  visibility: ReadonlyMap<number, boolean>
  /** Whether it was asked of every element, so that one missing from `visibility` is visible. */
  visibilityComplete: boolean
}

export const isRoot = ({ kind }: PageNode) => kind === 'document' || kind === 'shadow'
export const isElement = (node: PageNode) => node.kind === 'element'

/** `node` and all below it in document order. `childrenOf` chooses the tree, and can prune it. */
export function* walk(
  node: PageNode,
  childrenOf: (node: PageNode) => readonly PageNode[] = ({ children }) => children,
): Generator<PageNode> {
  const stack = [node]
  for (let next = stack.pop(); next; next = stack.pop()) {
    yield next
    const children = childrenOf(next)
    for (let index = children.length; index--;) stack.push(children[index]!)
  }
}

/** For `walk`: enters shadow roots and frames. */
export const piercing = ({ inner, children }: PageNode) => (inner ? [inner, ...children] : children)

/** From the parent up, through shadow hosts and frame elements. */
export function* ancestors(node: PageNode): Generator<PageNode> {
  for (let above = node.parent; above; above = above.parent) yield above
}

/** The CSS that scripts gave a node: a `style` or `link`'s edited rules, or a root's adopted stylesheets. */
export function scriptedCss(page: Page, node: PageNode): string | undefined {
  const ids = node.sheet ? [node.sheet] : node.adopted
  return ids?.length ? ids.flatMap((id) => page.sheets.get(id) ?? []).join('\n') : undefined
}
