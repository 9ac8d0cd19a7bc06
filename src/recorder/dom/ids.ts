/** Numbers objects from 1, without marking them or keeping them alive. */
export class Ids<T extends object = Node> {
  readonly #ids = new WeakMap<T, number>()
  #last = 0

  known(item: T): number | undefined {
    return this.#ids.get(item)
  }

  of(item: T): number {
    let id = this.#ids.get(item)
    if (id === undefined) this.#ids.set(item, (id = ++this.#last))
    return id
  }
}
