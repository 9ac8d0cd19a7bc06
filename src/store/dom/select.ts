import { compile, type Options } from 'css-select'
import { parse, SelectorType, type Selector } from 'css-what'
import { messageOf, UserError } from '../../platform/errors.ts'
import { isElement, piercing, walk, type Page, type PageNode } from '../../trace/dom/node.ts'
import { placeOf, pseudosOf } from './pseudos.ts'
import { perNode } from './structure.ts'
import { rawText } from './text.ts'

const MAX_SELECTOR_LENGTH = 5000

export interface SelectOptions {
  /** Also look inside each shadow root and frame. A combinator never crosses their edge. */
  pierce?: boolean
  /** Look only below this node, as `.find` does. */
  within?: PageNode
}

type Keep = (index: number, count: number) => boolean

const fromEnd = (n: number, count: number) => (n < 0 ? count + n : n)

/** jQuery's filters by position among the matches so far. */
const POSITIONS = new Map<string, (n: number) => Keep>([
  ['first', () => (index) => index === 0],
  ['last', () => (index, count) => index === count - 1],
  ['even', () => (index) => index % 2 === 0],
  ['odd', () => (index) => index % 2 === 1],
  ['eq', (n) => (index, count) => index === fromEnd(n, count)],
  ['nth', (n) => (index, count) => index === fromEnd(n, count)],
  ['lt', (n) => (index, count) => index < fromEnd(n, count)],
  ['gt', (n) => (index, count) => index > fromEnd(n, count)],
])

function positionFilter(token: Selector | undefined): Keep | undefined {
  if (token?.type !== SelectorType.Pseudo) return undefined
  const { name, data } = token
  if (!Array.isArray(data)) {
    const needsNumber = /^(?:eq|nth|lt|gt)$/.test(name)
    if (needsNumber && !/^\s*-?\d+\s*$/.test(data ?? '')) throw new Error(`:${name} needs a whole number`)
    return POSITIONS.get(name)?.(Number(data))
  }
  const inner = name === 'not' && data.flat().length === 1 ? positionFilter(data[0]![0]) : undefined
  return inner && ((index, count) => !inner(index, count))
}

const engineOptions = perNode((page): Options<PageNode, PageNode> => ({
  relativeSelector: false,
  pseudos: pseudosOf(page),
  adapter: {
    isTag: (node): node is PageNode => isElement(node),
    getName: ({ name, namespace }) => (namespace ? name.toLowerCase() : name),
    getAttributeValue: attributeOf,
    hasAttrib: (node, name) => attributeOf(node, name) !== undefined,
    getChildren: ({ children }) => children as PageNode[],
    getParent: (node) => (isElement(node) && node.parent) || null,
    getSiblings: (node) => (node.parent?.children ?? [node]) as PageNode[],
    prevElementSibling: (node) => placeOf(page, node).previous ?? null,
    getText: (node) => rawText(node),
    removeSubsets: (nodes) => nodes,
  },
}))

/** `name` comes in lower case, and SVG has attributes such as `viewBox`. */
const attributeOf = ({ attributes, namespace }: PageNode, name: string) =>
  attributes.get(name) ?? (namespace && [...attributes].find(([key]) => key.toLowerCase() === name)?.[1])

function matchChain(page: Page, chain: Selector[], candidates: PageNode[], within?: PageNode): PageNode[] {
  const options = engineOptions(page, page.document)
  // What is matched so far stands in the rest of the chain as a pseudo-class.
  const soFar: Selector = { type: SelectorType.Pseudo, name: '-so-far', data: null }
  let matched = new Set(within ? [within] : [])
  let tokens: Selector[] = []
  if (within && isElement(within)) {
    const startsWithCombinator = /^(?:child|adjacent|sibling)$/.test(chain[0]!.type)
    tokens = startsWithCombinator ? [soFar] : [soFar, { type: SelectorType.Descendant }]
  }
  const run = () => {
    const before = matched
    const pseudos = { ...options.pseudos, '-so-far': (node: PageNode) => before.has(node) }
    return candidates.filter(
      compile([[...tokens, { type: SelectorType.Universal, namespace: null }]], { ...options, pseudos }),
    )
  }
  for (const token of chain) {
    const keep = positionFilter(token)
    if (keep) matched = new Set(run().filter((_, index, { length }) => keep(index, length)))
    tokens = keep ? [soFar] : [...tokens, token]
  }
  return run()
}

/** The elements that match a CSS selector with jQuery's extensions, in document order. */
export function select(page: Page, selector: string, { pierce, within }: SelectOptions = {}): PageNode[] {
  if (selector.length > MAX_SELECTOR_LENGTH)
    throw new UserError(`A selector can have ${MAX_SELECTOR_LENGTH} characters at most.`)
  const candidates = [...walk(within ?? page.document, pierce ? piercing : undefined)].filter(
    (node) => isElement(node) && node !== within,
  )
  try {
    const chains = parse(selector.trim())
    if (!chains.length) throw new Error('It is empty')
    const matches = new Set(chains.flatMap((chain) => matchChain(page, chain, candidates, within)))
    return candidates.filter((node) => matches.has(node))
  } catch (error) {
    throw new UserError(
      'That selector cannot be read. Use CSS, with jQuery’s extensions such as :visible, :eq(0) and :contains("text").',
      `${selector}\n${messageOf(error)}`,
    )
  }
}
