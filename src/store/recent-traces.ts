import type { TraceEvent } from '../trace/events.ts'

const MAX_TRACES = 12
/** Of lines. The trace read last stays whatever its size. */
const MAX_BYTES = 16 * 2 ** 20
const KEPT_MS = 60_000

/** The traces that were read a moment ago, since one question about a test is followed by others. */
export class RecentTraces {
  readonly #traces = new Map<string, { events: TraceEvent[]; bytes: number; stamp: string }>()
  #expiry?: NodeJS.Timeout

  /** By key. */
  all = () => [...this.#traces].map(([key, { events }]) => ({ key, events }))

  /** `stamp` changes with the trace's file. */
  get(key: string, stamp: string, read: () => { events: TraceEvent[]; bytes: number }): TraceEvent[] {
    const known = this.#traces.get(key)
    this.#traces.delete(key)
    const trace = known?.stamp === stamp ? known : { ...read(), stamp }
    let bytes = [...this.#traces.values()].reduce((sum, each) => sum + each.bytes, trace.bytes)
    for (const [oldest, each] of this.#traces) {
      if (bytes <= MAX_BYTES && this.#traces.size < MAX_TRACES) break
      this.#traces.delete(oldest)
      bytes -= each.bytes
    }
    this.#traces.set(key, trace)
    clearTimeout(this.#expiry)
    this.#expiry = setTimeout(() => this.#traces.clear(), KEPT_MS).unref()
    return trace.events
  }
}

/** Remembers what was last worked out from a trace that the store gave, for as long as the store keeps it. */
export function perTrace<Rest extends [] | [number], T>(compute: (events: TraceEvent[], ...rest: Rest) => T) {
  const results = new WeakMap<TraceEvent[], { key: number | undefined; value: T }>()
  return (events: TraceEvent[], ...rest: Rest): T => {
    const known = results.get(events)
    if (known && known.key === rest[0]) return known.value
    const value = compute(events, ...rest)
    results.set(events, { key: rest[0], value })
    return value
  }
}
