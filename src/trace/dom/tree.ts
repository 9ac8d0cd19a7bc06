import {
  COMMENT,
  DOCTYPE,
  DOCUMENT,
  KEYWORDS,
  PROP_NAMES,
  SHADOW_ROOT,
  type AttributeList,
  type DomChanges,
  type NodeRecord,
} from './format.ts'
import { isRoot, piercing, walk, type PageNode } from './node.ts'

const KINDS: Record<number, PageNode['kind']> = {
  [DOCUMENT]: 'document',
  [SHADOW_ROOT]: 'shadow',
  [COMMENT]: 'comment',
  [DOCTYPE]: 'doctype',
}
const NO_ATTRIBUTES: PageNode['attributes'] = new Map()
const NO_CHILDREN: PageNode['children'] = []

const wordOf = (word: string | number) => (typeof word === 'number' ? KEYWORDS[word]! : word)

function readAttributes(list: AttributeList, start: number, names: string[]): PageNode['attributes'] {
  if (list.length <= start) return NO_ATTRIBUTES
  const attributes = new Map<string, string>()
  for (let at = start; at < list.length; at += 2) attributes.set(names[list[at] as number]!, wordOf(list[at + 1]!))
  return attributes
}

function createNode(id: number, record: Exclude<NodeRecord, number>, names: string[]): PageNode {
  const node: PageNode = {
    id,
    kind: 'text',
    name: '',
    text: '',
    attributes: NO_ATTRIBUTES,
    parent: undefined,
    children: NO_CHILDREN,
  }
  if (typeof record === 'string') {
    node.text = record
  } else if (record[0] < 0) {
    node.kind = KINDS[record[0]]!
    node.text = String(record[2] ?? '')
  } else {
    const name = names[record[0]]!
    const space = name.indexOf(' ')
    node.kind = 'element'
    node.name = name.slice(space + 1)
    if (space > 0) node.namespace = name.startsWith('svg') ? 'svg' : 'math'
    node.attributes = readAttributes(record, 2, names)
  }
  return node
}

/** A DOM that captures are applied to, one after another. */
export class Tree {
  document: PageNode | undefined
  readonly nodes = new Map<number, PageNode>()
  readonly sheets = new Map<number, string[]>()

  apply({
    names: words = [],
    removed = [],
    inserted = [],
    attributes = [],
    texts = [],
    props = [],
    sheets = [],
  }: DomChanges): void {
    const names = words.map(wordOf)
    this.#remove(removed)
    this.#insert(inserted, names)
    for (const list of attributes) this.#assign(list[0], { attributes: readAttributes(list, 1, names) })
    for (const [id, text] of texts) this.#assign(id, { text })
    for (const [id, prop, value] of props) this.#assign(id, { [PROP_NAMES[prop]!]: value })
    for (const [id, start, deleted, rules] of sheets) {
      const old = this.sheets.get(id) ?? []
      this.sheets.set(id, old.slice(0, start).concat(rules, old.slice(start + deleted)))
    }
  }

  #assign(id: number, values: Partial<PageNode>): void {
    const node = this.nodes.get(id)
    if (node) Object.assign(node, values)
  }

  #remove(ids: number[]): void {
    const parents = new Set<PageNode>()
    for (const id of ids) {
      const node = this.nodes.get(id)
      if (!node?.parent) continue
      if (isRoot(node)) node.parent.inner = undefined
      else parents.add(node.parent)
      // What is already gone is not walked again.
      for (const gone of walk(node, (each) => piercing(each).filter((child) => this.nodes.has(child.id))))
        this.nodes.delete(gone.id)
    }
    for (const parent of parents) parent.children = parent.children.filter(({ id }) => this.nodes.has(id))
  }

  #insert(inserted: NonNullable<DomChanges['inserted']>, names: string[]): void {
    // Each parent's children are rebuilt once, however many places they change in.
    const additions = new Map<PageNode, Map<number, PageNode[]>>()
    for (const [parentId, after, records] of inserted) {
      const parent = this.nodes.get(parentId)
      if (parentId && !parent) continue
      const siblings = this.#build(records, names)
      for (const node of siblings) node.parent = parent
      if (!parent) this.document = siblings[0]
      else if (siblings[0] && isRoot(siblings[0])) parent.inner = siblings[0]
      else additions.set(parent, (additions.get(parent) ?? new Map()).set(after, siblings))
    }
    for (const [parent, runs] of additions) {
      const children = runs.get(0) ?? []
      for (const child of parent.children) {
        children.push(child)
        for (const added of runs.get(child.id) ?? NO_CHILDREN) children.push(added)
      }
      parent.children = children
    }
  }

  #build(records: NodeRecord[], names: string[]): PageNode[] {
    const top: PageNode[] = []
    const open: { node: PageNode; children: PageNode[]; left: number }[] = []
    let id = 0
    for (const record of records) {
      if (typeof record === 'number') {
        id = record
        continue
      }
      const node = createNode(id++, record, names)
      this.nodes.set(node.id, node)
      const parent = open.at(-1)
      node.parent = parent?.node
      if (parent && isRoot(node)) parent.node.inner = node
      else (parent?.children ?? top).push(node)
      if (parent && --parent.left === 0) open.pop()
      if (typeof record !== 'string' && record[1]) {
        const children: PageNode[] = []
        node.children = children
        open.push({ node, children, left: record[1] })
      }
    }
    return top
  }
}
