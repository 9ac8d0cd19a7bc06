import { isTraversal, parse, SelectorType, type Selector } from 'css-what'
import { messageOf, UserError } from '../../platform/errors.ts'
import { isElement, piercing, walk, type Page, type PageNode } from '../../trace/dom/node.ts'
import { positionFilter } from './positions.ts'
import { placeOf } from './pseudos.ts'
import { simpleTest } from './simple-selector.ts'
import { perNode } from './structure.ts'

// Combinators are worked out on whole sets of elements, as jQuery's filters by position need. It also keeps
// `~` and `:has` linear, where testing each element apart takes minutes on a long list.

const MAX_SELECTOR_LENGTH = 5000
const DESCENDANT: Selector = { type: SelectorType.Descendant }

export interface SelectOptions {
  /** Also look inside each shadow root and frame. A combinator never crosses their edge. */
  pierce?: boolean
  /** Look only below this node, as `.find` does. */
  within?: PageNode
}

const plainElements = perNode((_, root) => [...walk(root)].filter(isElement))
const piercedElements = perNode((_, root) => [...walk(root, piercing)].filter(isElement))

/** The element one step to the left of a combinator, and whether the steps can go on. */
function relation(page: Page, { type }: Selector): [back: (node: PageNode) => PageNode | undefined, repeats: boolean] {
  if (type === SelectorType.Descendant || type === SelectorType.Child) {
    return [({ parent }) => (parent && isElement(parent) ? parent : undefined), type === SelectorType.Descendant]
  }
  if (type !== SelectorType.Sibling && type !== SelectorType.Adjacent) throw new Error('It has an unknown combinator')
  return [(node) => placeOf(page, node).previous, type === SelectorType.Sibling]
}

/** Those of `all`, which is in document order, that stand to the right of the combinator from one of `left`. */
function rightOf(page: Page, left: PageNode[], combinator: Selector, all: PageNode[]): PageNode[] {
  const [back, repeats] = relation(page, combinator)
  const reached = new Set<PageNode | undefined>(left)
  return left.length ? all.filter((node) => reached.has(back(node)) && (!repeats || reached.add(node))) : []
}

function leftOf(page: Page, right: PageNode[], combinator: Selector): PageNode[] {
  const [back, repeats] = relation(page, combinator)
  const reached = new Set<PageNode>()
  for (const node of right) {
    for (let next = back(node); next && !reached.has(next); next = repeats ? back(next) : undefined) reached.add(next)
  }
  return [...reached]
}

/** The elements that `:has(chain)` matches. */
function having(page: Page, chain: Selector[]): PageNode[] {
  let nodes = piercedElements(page, page.document)
  for (const token of (isTraversal(chain[0]!) ? chain : [DESCENDANT, ...chain]).toReversed()) {
    if (positionFilter(token)) throw new Error('A filter by position cannot stand inside :has')
    nodes = isTraversal(token) ? leftOf(page, nodes, token) : narrow(page, nodes, token)
  }
  return nodes
}

function narrow(page: Page, nodes: PageNode[], token: Selector): PageNode[] {
  const keep = positionFilter(token)
  if (keep) return nodes.filter((_, index) => keep(index, nodes.length))
  if (token.type !== SelectorType.Pseudo || !Array.isArray(token.data) || !/^(?:has|not|is|where)$/.test(token.name)) {
    return nodes.filter(simpleTest(page, token))
  }
  const matchInner = (chain: Selector[]) =>
    token.name === 'has'
      ? having(page, chain)
      : matchChain(page, chain, chain.some(isTraversal) ? piercedElements(page, page.document) : nodes)
  const inner = new Set(token.data.flatMap(matchInner))
  return nodes.filter((node) => inner.has(node) !== (token.name === 'not'))
}

function matchChain(page: Page, chain: Selector[], all: PageNode[], within?: PageNode): PageNode[] {
  if (isTraversal(chain.at(-1)!)) throw new Error('It ends in a combinator')
  const isRelative = isTraversal(chain[0]!)
  if (isRelative && !within) throw new Error('It starts with a combinator')
  let nodes = isRelative ? [within!] : all
  // `+` and `~` lead out of `within`.
  const reach = isRelative ? piercedElements(page, page.document) : all
  for (const token of chain)
    nodes = isTraversal(token) ? rightOf(page, nodes, token, reach) : narrow(page, nodes, token)
  return nodes
}

/** The elements that match a CSS selector with jQuery's extensions, in document order. */
export function select(page: Page, selector: string, { pierce, within }: SelectOptions = {}): PageNode[] {
  if (selector.length > MAX_SELECTOR_LENGTH)
    throw new UserError(`A selector can have ${MAX_SELECTOR_LENGTH} characters at most.`)
  const below = (pierce ? piercedElements : plainElements)(page, within ?? page.document)
  const all = below.slice(below[0] === within ? 1 : 0)
  try {
    const chains = parse(selector.trim())
    if (!chains.length) throw new Error('It is empty')
    const found = chains.map((chain) => matchChain(page, chain, all, within))
    if (found.length === 1) return found[0]!
    const matches = new Set(found.flat())
    return piercedElements(page, page.document).filter((node) => matches.has(node))
  } catch (error) {
    throw new UserError(
      'That selector cannot be read. Use CSS, with jQuery’s extensions such as :visible, :eq(0) and :contains("text").',
      `${selector}\n${messageOf(error)}`,
    )
  }
}
