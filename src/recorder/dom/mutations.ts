import { Observer } from './native.ts'

/** Past this many changed nodes, a full capture is cheaper than holding on to them. */
const MAX_PENDING = 200_000

const noMutations = () => ({
  added: new Set<Node>(),
  removed: new Set<Node>(),
  attributes: new Set<Node>(),
  texts: new Set<Node>(),
})

export type Mutated = ReturnType<typeof noMutations>

/** Collects the nodes that changed between two captures. */
export class Mutations {
  overflowed = false
  #pending = noMutations()
  readonly #observer = new Observer((records) => this.#collect(records))

  observe(root: Node): void {
    this.#observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true })
  }

  drain(): Mutated {
    this.#collect(this.#observer.takeRecords())
    const pending = this.#pending
    this.#pending = noMutations()
    return pending
  }

  stop(): void {
    this.#observer.disconnect()
    this.#pending = noMutations()
  }

  #collect(records: MutationRecord[]): void {
    const { added, removed, attributes, texts } = this.#pending
    for (const record of records) {
      if (record.type === 'attributes') attributes.add(record.target)
      else if (record.type === 'characterData') texts.add(record.target)
      else {
        // A node that came and went, or moved twice, is looked at where it ends up.
        for (const node of record.removedNodes) removed.add(node)
        for (const node of record.addedNodes) added.add(node)
      }
    }
    if (added.size + removed.size + attributes.size + texts.size <= MAX_PENDING) return
    this.overflowed = true
    this.stop()
  }
}
