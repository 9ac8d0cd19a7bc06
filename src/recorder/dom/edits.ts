import type { Draft } from './draft.ts'
import type { Ids } from './ids.ts'
import type { Mutated } from './mutations.ts'
import * as native from './native.ts'
import { textOf, type Serializer } from './serializer.ts'

interface Tools {
  ids: Ids
  serializer: Serializer
  /** The frame element that shows each stored document. */
  frameOf: WeakMap<Node, Element>
}

/**
 * Writes what the mutations amount to. A node that was added or moved is stored whole, under its old
 * ids, because nobody watched it while it was out of the page.
 */
export function writeEdits(doc: Document, mutated: Mutated, draft: Draft, { ids, serializer, frameOf }: Tools): void {
  const { added, removed, attributes, texts } = mutated
  const parentOf = (node: Node) => {
    const frame = frameOf.get(node)
    return frame ? (native.contentDocument(frame) === node ? frame : null) : native.parentOrHost(node)
  }

  const stays = new Map<Node | null, boolean>([
    [doc, true],
    [null, false],
  ])
  /** Whether the node is in the stored page, and stays there as it is not in anything added. */
  function staysInPlace(node: Node | null): boolean {
    const path: Node[] = []
    let above = node
    while (above && !stays.has(above)) {
      if (added.has(above) || !ids.known(above) || serializer.omits(above)) stays.set(above, false)
      else {
        path.push(above)
        above = parentOf(above)
      }
    }
    const answer = stays.get(above)!
    for (const each of path) stays.set(each, answer)
    return answer
  }
  const isScript = (node: Node) =>
    native.nodeType(node) === native.ELEMENT_NODE && native.localName(node as Element) === 'script'

  for (const node of removed) if (ids.known(node)) draft.add('removed', ids.of(node))

  for (const node of attributes) {
    if (!staysInPlace(node)) continue
    const list: [number] = [ids.of(node)]
    serializer.attributes(node as Element, list, draft)
    draft.add('attributes', list)
  }
  for (const node of texts) {
    if (staysInPlace(node) && !isScript(native.parentNode(node)!)) draft.add('texts', [ids.of(node), textOf(node)])
  }

  // Siblings added side by side are written together, after the nearest one that stays.
  const runs: [parent: Node, after: Node | null, run: Node[]][] = []
  const skipped = (node: Node) => !added.has(node) && serializer.omits(node)
  for (const node of added) {
    const parent = parentOf(node)
    if (!parent || !staysInPlace(parent) || isScript(parent)) continue
    let after = native.previousSibling(node)
    while (after && skipped(after)) after = native.previousSibling(after)
    if (after && added.has(after)) continue
    const run: Node[] = []
    for (let next: Node | null = node; next && (added.has(next) || skipped(next)); next = native.nextSibling(next)) {
      if (added.has(next)) run.push(next)
    }
    runs.push([parent, after, run])
  }
  for (const [parent, after, run] of runs) {
    draft.add('inserted', [ids.of(parent), after ? ids.of(after) : 0, serializer.subtrees(run, draft)])
  }
}
