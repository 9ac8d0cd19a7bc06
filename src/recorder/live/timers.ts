/** Debounces are shorter than this. Toasts that hide themselves are longer, and a check must still find them. */
const SHORT_TIMER_MS = 500
/** A callback that has run this often in one action and is set again is a loop, such as a poll. */
const LOOP_AFTER = 2

const native = {
  setTimeout: window.setTimeout.bind(window),
  clearTimeout: window.clearTimeout.bind(window),
  requestAnimationFrame: window.requestAnimationFrame.bind(window),
  now: performance.now.bind(performance),
}

const nextTask = () =>
  new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel()
    port1.onmessage = () => resolve(port1.close())
    port2.postMessage(0)
  })

/** A hidden window draws no frames. */
const nextFrame = () =>
  new Promise((resolve) => {
    native.requestAnimationFrame(resolve)
    native.setTimeout(resolve, 100)
  })

/** Follows the short timers that the app sets during an action. Callbacks are not wrapped, so stacks stay the app's. */
export class Timers {
  /** A new document is the work of the action that opened it. */
  #following = true
  #frameAsked = false
  #installed = false
  readonly #due = new Map<unknown, number>()
  readonly #runs = new Map<string, number>()
  readonly #loops = new Set<string>()

  #onSet(id: number, callback: unknown, delay: number): void {
    if (!this.#following || delay > SHORT_TIMER_MS) return
    const source = String(callback).slice(0, 200)
    const key = source.includes('[native code]') ? String(delay) : source
    const byUser = !!window.event && 'view' in window.event
    if ((this.#runs.get(key) ?? 0) >= LOOP_AFTER && !byUser) this.#loops.add(key)
    if (this.#loops.has(key) && !byUser) return
    this.#due.set(id, native.now() + delay)
    // Timers of equal delay run in order, so this one runs right after the app's.
    native.setTimeout(() => this.#due.delete(id) && this.#runs.set(key, (this.#runs.get(key) ?? 0) + 1), delay)
  }

  /** Starts to watch the page's timers. Without it, `pending` waits only for tasks and frames. */
  install(): void {
    if (this.#installed) return
    this.#installed = true
    const watch = <Name extends 'setTimeout' | 'clearTimeout' | 'requestAnimationFrame'>(
      name: Name,
      after: (result: number, args: unknown[]) => unknown,
    ) => {
      window[name] = new Proxy(window[name], {
        apply(original, self, args) {
          const result = Reflect.apply(original, self, args)
          after(result, args)
          return result
        },
      })
    }
    watch('setTimeout', (id, [callback, delay]) => this.#onSet(id, callback, Number(delay) || 0))
    watch('clearTimeout', (_, [id]) => this.#due.delete(id))
    watch('requestAnimationFrame', () => (this.#frameAsked = true))
  }

  follow(on: boolean): void {
    this.#following = on
    this.#due.clear()
    this.#runs.clear()
  }

  async pending(frame: boolean): Promise<number> {
    await nextTask()
    if (frame || this.#frameAsked) {
      this.#frameAsked = false
      await nextFrame()
    }
    await nextTask()
    let last = -Infinity
    for (const due of this.#due.values()) last = Math.max(last, due)
    return this.#due.size === 0 ? 0 : Math.max(last - native.now(), 1)
  }
}
