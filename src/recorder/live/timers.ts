import { now } from '../dom/native.ts'

/** Debounces are shorter than this. Toasts that hide themselves are longer, and a check must still find them. */
const SHORT_TIMER_MS = 500
/** A timer that has taken this long in one action, and is set again, is a loop such as a poll. */
const LOOP_AFTER_MS = 600
const LEAST_COST_MS = 30
const SLICE_MS = 3
const SLICED_WORK_MS = 2000

const LAST_INPUTS = ['click', 'keyup']
const WATCHED = ['setTimeout', 'setInterval', 'clearTimeout', 'clearInterval', 'requestAnimationFrame'] as const

const { setTimeout, requestAnimationFrame } = window
const sourceOf = Function.prototype.toString
/** Sinon, and so `cy.clock`, marks each function that it replaces. Its timers never run by themselves. */
const isFake = (timer: object) => 'clock' in timer

const nextTask = () =>
  new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel()
    port1.onmessage = () => resolve(port1.close())
    port2.postMessage(0)
  })

/** React and others render in slices, a task each. One of them has run if a task of ours had to wait. */
async function lastSlice(): Promise<void> {
  for (let quick = 0, end = now() + SLICED_WORK_MS; quick < 2 && now() < end;) {
    const asked = now()
    await nextTask()
    quick = now() - asked < SLICE_MS ? quick + 1 : 0
  }
}

/** A hidden window draws no frames. The limit is one that no fake clock holds. */
const nextFrame = () =>
  new Promise((resolve) => {
    const canAsk = !isFake(requestAnimationFrame)
    if (canAsk) requestAnimationFrame(resolve)
    AbortSignal.timeout(canAsk ? 100 : 20).onabort = resolve
  })

/** Follows the short timers that the app sets during an action. Callbacks are not wrapped, so stacks stay the app's. */
export class Timers {
  /** A new document is the work of the action that opened it. */
  #following = true
  #frameAsked = false
  #frameAfterInput?: Promise<unknown>
  #always = false
  #restore?: () => void
  readonly #due = new Map<unknown, number>()
  readonly #spent = new Map<string, number>()
  readonly #loops = new Set<string>()

  #onSet(id: number, callback: unknown, delay: number): void {
    if (!this.#following || delay > SHORT_TIMER_MS) return
    // Frameworks pass every callback through one wrapper, so its source alone does not tell timers apart.
    const key = `${Math.round(delay / LEAST_COST_MS)} ${typeof callback === 'function' ? sourceOf.call(callback).slice(0, 200) : ''}`
    const spent = () => this.#spent.get(key) ?? 0
    const byUser = !!window.event && 'view' in window.event
    if (!byUser && (this.#loops.has(key) || spent() >= LOOP_AFTER_MS)) return void this.#loops.add(key)
    this.#due.set(id, now() + delay)
    // Timers of equal delay run in order, so this one runs right after the app's.
    setTimeout(() => this.#due.delete(id) && this.#spent.set(key, spent() + Math.max(delay, LEAST_COST_MS)), delay)
  }

  #install(): void {
    if (this.#restore || isFake(setTimeout) || isFake(window.setTimeout)) return
    const onSet = (id: number, [callback, delay]: unknown[]) => this.#onSet(id, callback, Number(delay) || 0)
    const onClear = (_result: number, [id]: unknown[]) => this.#due.delete(id)
    const after = {
      setTimeout: onSet,
      // RxJS debounces with an interval. Only its first tick is awaited.
      setInterval: onSet,
      clearTimeout: onClear,
      clearInterval: onClear,
      requestAnimationFrame: () => (this.#frameAsked = true),
    }
    const restores = WATCHED.map((name) => {
      const original = window[name]
      const watching = new Proxy(original, {
        apply(_, self, args) {
          const result = Reflect.apply(original, self, args)
          after[name](result, args)
          return result
        },
      })
      Reflect.set(window, name, watching)
      return () => window[name] === watching && Reflect.set(window, name, original)
    })
    this.#restore = () => restores.forEach((restore) => restore())
  }

  /** Watches from now on, and not only during actions: an app's scripts may keep their own copy of `setTimeout`. */
  watchAlways(): void {
    this.#always = true
    this.#install()
  }

  /** Asked for now, it is the frame that the browser draws for the input anyway, and not the one after. */
  readonly #onInput = () => void (this.#frameAfterInput = nextFrame())

  follow(on: boolean): void {
    this.#following = on
    this.#due.clear()
    this.#spent.clear()
    this.#frameAfterInput = undefined
    for (const type of LAST_INPUTS) window[on ? 'addEventListener' : 'removeEventListener'](type, this.#onInput, true)
    if (on) return this.#install()
    if (this.#always) return
    this.#restore?.()
    this.#restore = undefined
  }

  async pending(frame: boolean): Promise<number> {
    await nextTask()
    if (frame && this.#frameAfterInput) await this.#frameAfterInput
    if ((frame && !this.#frameAfterInput) || this.#frameAsked) {
      this.#frameAsked = false
      await nextFrame()
    }
    await lastSlice()
    let last = -Infinity
    for (const due of this.#due.values()) last = Math.max(last, due)
    return this.#due.size === 0 ? 0 : Math.max(last - now(), 1)
  }
}
