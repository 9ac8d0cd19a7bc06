import { isPrimitive, Obj, Unknown, type Machine, type Value } from './values.ts'

/** A `Map`. Code that was not followed may have added to it, so it never says that a key is missing. */
export class KeyedList extends Obj {
  override open = true
  readonly #entries = new Map<Value, Value>()

  get pairs(): Value[] {
    return [...this.#entries]
  }

  invoke(machine: Machine, method: string, [first, second]: Value[]): Value {
    const entries = this.#entries
    if (method === 'get') return (isPrimitive(first) && entries.get(first)) || new Unknown()
    if (method === 'set') {
      entries.set(first, second)
      return this
    }
    machine.spend(entries.size)
    if (method === 'forEach') return [...entries].map(([key, value]) => machine.call(first, [value, key]))
    return method === 'keys' || method === 'values' || method === 'entries' ? [...entries[method]()] : new Unknown()
  }
}
