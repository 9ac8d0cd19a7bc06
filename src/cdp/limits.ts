import type { TraceWriter } from '../store/writer.ts'

const MB = 2 ** 20

/** Lets `burst` events through at once, and `perSecond` after that. */
export class RateLimit {
  #tokens: number
  #last = 0

  constructor(
    readonly perSecond: number,
    readonly burst = perSecond,
  ) {
    this.#tokens = burst
  }

  take(t: number): boolean {
    this.#tokens = Math.min(this.burst, this.#tokens + (Math.max(0, t - this.#last) * this.perSecond) / 1000)
    this.#last = Math.max(this.#last, t)
    if (this.#tokens < 1) return false
    this.#tokens--
    return true
  }
}

/** What one trace takes. Errors have room of their own, so that no flood of anything else pushes them out. */
const LANES = {
  console: { burst: 10_000, perSecond: 100, bytes: 16 * MB },
  errors: { burst: 2000, perSecond: 50, bytes: 16 * MB },
  repeatedErrors: { burst: 2000, perSecond: 20, bytes: 8 * MB },
  net: { burst: 60_000, perSecond: 200, bytes: 96 * MB },
  ws: { burst: 10_000, perSecond: 100, bytes: 16 * MB },
  probes: { burst: 32_000, perSecond: 2000, bytes: 32 * MB },
  bodies: { burst: 10_000, perSecond: 100, bytes: 32 * MB },
  errorBodies: { burst: 2000, perSecond: 50, bytes: 8 * MB },
  resources: { burst: 1000, perSecond: 20, bytes: 32 * MB },
}
export type Lane = keyof typeof LANES

const KNOWN_ERRORS = 5000
const REPORT_DROPS_MS = 1000

/** Decides which events a trace has room for, and counts the others. */
export class Budget {
  static readonly #ofTrace = new WeakMap<TraceWriter, Budget>()

  /** All targets that write to a trace share its budget. */
  static of(trace: TraceWriter): Budget {
    return this.#ofTrace.getOrInsertComputed(trace, () => new Budget(trace))
  }

  readonly #lanes = new Map<Lane, { rate: RateLimit; bytes: number }>()
  readonly #dropped = new Map<string, { t: number; count: number }>()
  readonly #knownErrors = new Set<string>()
  #timer?: NodeJS.Timeout

  private constructor(readonly trace: TraceWriter) {}

  #lane(name: Lane) {
    const { perSecond, burst, bytes } = LANES[name]
    return this.#lanes.getOrInsertComputed(name, () => ({ rate: new RateLimit(perSecond, burst), bytes }))
  }

  admit(name: Lane, t: number): boolean {
    const lane = this.#lane(name)
    return lane.bytes > 0 && lane.rate.take(t)
  }

  spend(name: Lane, bytes: number): void {
    this.#lane(name).bytes -= bytes
  }

  /** An error that repeats, numbers aside, must not use up the room of one not seen yet. */
  laneOfError(message: string): Lane {
    const key = message.slice(0, 200).replace(/\d+/g, '0')
    if (this.#knownErrors.has(key)) return 'repeatedErrors'
    if (this.#knownErrors.size < KNOWN_ERRORS) this.#knownErrors.add(key)
    return 'errors'
  }

  drop(track: string, t: number, count = 1): void {
    this.#dropped.set(track, { t, count: count + (this.#dropped.get(track)?.count ?? 0) })
    this.#timer ??= setTimeout(() => this.reportDrops(), REPORT_DROPS_MS).unref()
  }

  /** Each `dropped` event counts what was dropped since the one before. */
  reportDrops(): void {
    clearTimeout(this.#timer)
    this.#timer = undefined
    for (const [track, { t, count }] of this.#dropped) this.trace.write({ type: 'dropped', t, track, count })
    this.#dropped.clear()
  }
}
