import { KEYWORDS, PROP_NAMES, type DomChanges, type NodeProps, type PropValue } from '../../trace/dom/format.ts'

export const keywordOr = (word: string) => (KEYWORDS.includes(word) ? KEYWORDS.indexOf(word) : word)

/** The changes of the capture that is being made. */
export class Draft {
  readonly changes: DomChanges = {}
  readonly #names = new Map<string, number>()

  get empty(): boolean {
    return Object.keys(this.changes).length === 0
  }

  add<K extends keyof DomChanges>(list: K, item: NonNullable<DomChanges[K]>[number]): number {
    return ((this.changes[list] ??= []) as unknown[]).push(item)
  }

  name(name: string): number {
    let index = this.#names.get(name)
    if (index === undefined) this.#names.set(name, (index = this.add('names', keywordOr(name)) - 1))
    return index
  }

  prop(id: number, name: keyof NodeProps, value: PropValue): void {
    this.add('props', [id, PROP_NAMES.indexOf(name), value])
  }
}
