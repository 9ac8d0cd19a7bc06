/** A longer timer is more likely a session's end than a part of an action. */
const MAX_HURRIED_MS = 10_000
/** A framework draws this soon after a timer has changed its state. */
const AFTERGLOW_MS = 25

const timers: WindowOrWorkerGlobalScope = window
const native = { setTimeout: window.setTimeout.bind(window), clearTimeout: window.clearTimeout.bind(window) }
const now = performance.now.bind(performance)

interface Timer {
  due: number
  repeats: boolean
  run(): void
}

/** Knows which timers an action set, so that they can be run early, and which tick by themselves. */
export class Clock {
  /** True for the microtasks that a timer has queued itself. */
  hasJustTicked = false
  #action = 0
  #beganAt = 0
  /** The action whose timer is running now. */
  #running?: number
  #backgroundAt = -Infinity
  /** How far the timers that ran early have moved time. */
  #skipped = 0
  readonly #timers = new Map<unknown, Timer>()
  /** The action's timers that outlast a hurry. */
  readonly #later = new Set<unknown>()

  install(): void {
    for (const name of ['setTimeout', 'setInterval'] as const) {
      timers[name] = new Proxy(timers[name], {
        apply: (original, _, [callback, delay, ...rest]) => {
          if (typeof callback !== 'function') return original(callback, delay, ...rest)
          const [action, repeats, ms] = [this.#running ?? this.#action, name === 'setInterval', Number(delay) || 0]
          const run = () => {
            this.#timers.delete(id)
            this.#running = action
            try {
              callback.apply(window, rest)
            } finally {
              this.#running = undefined
              this.#backgroundAt = action === this.#action ? -Infinity : now()
              this.hasJustTicked = true
              queueMicrotask(() => (this.hasJustTicked = false))
            }
          }
          const id = original(run, delay)
          if (action === this.#action && ms <= MAX_HURRIED_MS)
            this.#timers.set(id, { due: now() + this.#skipped + ms, repeats, run })
          if (action === this.#action && (repeats || ms > MAX_HURRIED_MS)) this.#later.add(id)
          return id
        },
      })
    }
    for (const name of ['clearTimeout', 'clearInterval'] as const) {
      window[name] = new Proxy(window[name], {
        apply: (original, _, [id]) => {
          this.#timers.delete(id)
          this.#later.delete(id)
          return original(id)
        },
      })
    }
  }

  begin(): void {
    this.#action++
    this.#beganAt = now()
    this.#skipped = 0
    this.#timers.clear()
    this.#later.clear()
  }

  get hasLater(): boolean {
    return this.#later.size > 0
  }

  get pending(): number {
    return this.#timers.size
  }

  /** Whether what happens now is the work of a clock or a poll, not of the action. */
  get isBackground(): boolean {
    if (window.event?.isTrusted && 'view' in window.event) return false
    return this.#running === undefined ? now() - this.#backgroundAt < AFTERGLOW_MS : this.#running !== this.#action
  }

  async hurry(): Promise<number> {
    for (const [id, timer] of [...this.#timers].sort(([, a], [, b]) => a.due - b.due)) {
      // One that an earlier timer has set may be due first, and may clear this one.
      if ([...this.#timers.values()].some(({ due }) => due < timer.due)) break
      await new Promise<void>((resolve) =>
        native.setTimeout(() => {
          resolve()
          if (!this.#timers.has(id)) return
          if (!timer.repeats) native.clearTimeout(id as number)
          this.#skipped = Math.max(this.#skipped, timer.due - now())
          timer.run()
        }),
      )
    }
    return Math.round(now() + this.#skipped - this.#beganAt)
  }
}
