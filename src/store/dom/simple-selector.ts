import { compile, type Options } from 'css-select'
import type { Selector } from 'css-what'
import { isElement, type Page, type PageNode } from '../../trace/dom/node.ts'
import { pseudosOf } from './pseudos.ts'
import { perNode } from './structure.ts'
import { rawText } from './text.ts'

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
    getText: (node) => rawText(node),
    removeSubsets: (nodes) => nodes,
  },
}))

/** `name` comes in lower case, and SVG has attributes such as `viewBox`. */
const attributeOf = ({ attributes, namespace }: PageNode, name: string) =>
  attributes.get(name) ?? (namespace && [...attributes].find(([key]) => key.toLowerCase() === name)?.[1])

/** The test for one tag, attribute or pseudo-class. */
export const simpleTest = (page: Page, token: Selector): ((node: PageNode) => boolean) =>
  compile([[token]], { ...engineOptions(page, page.document) })
