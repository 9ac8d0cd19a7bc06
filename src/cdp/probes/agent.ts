import { toPlain } from '../../recorder/live/plain.ts'

export const BINDING = '__cyscopeProbe'

/** What a page tells the host: a row, a count of rows over the rate, or that a trace found its function. */
export interface Report {
  id: string
  t?: number
  text?: string
  threw?: boolean
  durationMs?: number
  dropped?: number
  found?: boolean
}

interface Rated {
  id: string
  rate: number
}
type Fn = (...args: unknown[]) => unknown

/** Runs in the app. Its source is sent there, so it uses nothing outside itself, and it never throws. */
function createAgent(binding: string, plain: typeof toPlain) {
  const POLL_MS = 25
  const MAX_TEXT = 10_000
  const { setInterval, clearInterval, Event, File } = globalThis
  const { stringify } = JSON
  // A test may fake `Date` and `performance`. It cannot fake the time of an event or of a file.
  const elapsed = () => new Event('').timeStamp
  // Each reading can only be late, so that a row never seems to come before what caused it.
  // An Electron app brings its own Node, which may have no `File`.
  const readEpoch = () => 1 - elapsed() + (File ? new File([], '').lastModified : Date.now())
  const epoch = Math.min(readEpoch(), readEpoch())
  const windows = new Map<string, { start: number; rows: number; dropped: number }>()
  const teardowns = new Map<string, () => void>()
  let isBusy = false

  /** What a probe's own code calls must not set off probes. */
  function quietly(work: () => void) {
    if (isBusy) return
    isBusy = true
    try {
      work()
    } catch {
      // The app has replaced something that the agent needs.
    } finally {
      isBusy = false
    }
  }

  const send = (report: Report) => Reflect.get(globalThis, binding)(stringify(report))

  function show(value: unknown): string {
    if (value === undefined || typeof value === 'bigint' || typeof value === 'number') return String(value)
    const isError = Object.prototype.toString.call(value) === '[object Error]'
    return isError ? String(value) : stringify(plain(value))
  }

  function outcomeOf(read: () => unknown) {
    try {
      return { text: show(read()) }
    } catch (error) {
      return { text: show(error), threw: true }
    }
  }

  function row({ id, rate }: Rated, describe: () => Pick<Report, 'text' | 'threw' | 'durationMs'>) {
    const now = elapsed()
    const window = windows.get(id) ?? { start: now, rows: 0, dropped: 0 }
    windows.set(id, window)
    if (now - window.start >= 1000) Object.assign(window, { start: now, rows: 0 })
    if (window.rows++ < rate) {
      const { text = '', ...rest } = describe()
      return send({ id, t: epoch + now, text: text.slice(0, MAX_TEXT), ...rest })
    }
    // Counted once for each task, and before the page can go away.
    if (window.dropped++) return
    void Promise.resolve().then(() => {
      const { dropped } = window
      window.dropped = 0
      quietly(() => send({ id, t: epoch + now, dropped }))
    })
  }

  /** A condition that throws becomes the row, or a mistake in it would look like no hit. */
  function passes(probe: Rated, condition?: () => unknown): boolean {
    try {
      return !condition || !!condition()
    } catch (error) {
      row(probe, () => ({ text: `in the condition: ${show(error)}`, threw: true }))
      return false
    }
  }

  function poll(id: string, check: () => void, undo?: () => void) {
    if (teardowns.has(id)) return
    const tick = () => quietly(check)
    const timer = setInterval(tick, POLL_MS)
    timer.unref?.()
    // Scripts define their globals as they load, and may call them before the next tick.
    const events = ['load', 'DOMContentLoaded']
    for (const name of events) globalThis.document?.addEventListener(name, tick, true)
    teardowns.set(id, () => {
      clearInterval(timer)
      for (const name of events) globalThis.document?.removeEventListener(name, tick, true)
      undo?.()
    })
    tick()
  }

  function traced(probe: Rated, args: unknown[], call: () => unknown, condition?: (args: unknown[]) => unknown) {
    let [shown, start]: [string | undefined, number] = [undefined, 0]
    quietly(() => {
      if (!passes(probe, condition && (() => condition(args)))) return
      const window = windows.get(probe.id)
      const isFull = window && window.rows >= probe.rate && elapsed() - window.start < 1000
      shown = isFull ? '…' : args.map(show).join(', ')
      start = elapsed()
    })
    if (shown === undefined) return call()
    const end = (how: string, value: unknown) =>
      quietly(() => {
        const durationMs = elapsed() - start
        row(probe, () => ({ text: `(${shown}) ${how} ${show(value)}`, durationMs }))
      })
    const fail = (how: string) => (error: unknown) => {
      end(how, error)
      throw error
    }
    let result: unknown
    try {
      result = call()
    } catch (error) {
      fail('threw')(error)
    }
    // The caller gets a promise that follows it, so that a rejection that nobody handles is still reported.
    if (result instanceof Promise && result.constructor === Promise && !Object.keys(result).length) {
      return result.then((value) => (end('resolved', value), value), fail('rejected'))
    }
    end('→', result)
    return result
  }

  return {
    log(probe: Rated, read: () => unknown, condition?: () => unknown): void {
      quietly(() => passes(probe, condition) && row(probe, () => outcomeOf(read)))
    },
    watch(probe: Rated, read: () => unknown, condition?: () => unknown): void {
      let last: string | undefined
      poll(probe.id, () => {
        const outcome = outcomeOf(read)
        // Until the page's scripts have run, a missing name is no news.
        if (
          outcome.text === last ||
          (outcome.threw && last === undefined && globalThis.document && document.readyState !== 'complete')
        )
          return
        last = outcome.text
        if (passes(probe, condition)) row(probe, () => outcome)
      })
    },
    trace(
      probe: Rated,
      ownerOf: () => Record<string, unknown>,
      name: string,
      condition?: (args: unknown[]) => unknown,
    ): void {
      let wrapped: { owner: Record<string, unknown>; original: Fn; proxy: Fn; wasOwn: boolean } | undefined
      let isRemoved = false
      const wrap = () => {
        const owner = ownerOf()
        const original = owner[name] as Fn
        // An app that wraps the function in turn still calls ours.
        if (typeof original !== 'function' || original === wrapped?.proxy) return
        const run = (args: unknown[], call: () => unknown) =>
          isRemoved || wrapped?.proxy !== proxy ? call() : traced(probe, args, call, condition)
        const proxy: Fn = new Proxy(original, {
          apply: (target, self, args) => run(args, () => Reflect.apply(target, self, args)),
          construct: (target, args, maker) =>
            run(args, () => Reflect.construct(target, args, maker === proxy ? target : maker)) as object,
        })
        const wasOwn = Object.hasOwn(owner, name)
        if (!Reflect.set(owner, name, proxy)) return
        wrapped = { owner, original, proxy, wasOwn }
        send({ id: probe.id, found: true })
      }
      poll(probe.id, wrap, () => {
        isRemoved = true
        if (!wrapped || wrapped.owner[name] !== wrapped.proxy) return
        if (wrapped.wasOwn) wrapped.owner[name] = wrapped.original
        else delete wrapped.owner[name]
      })
    },
    remove(id: string): void {
      teardowns.get(id)?.()
      teardowns.delete(id)
    },
  }
}

/** An expression for the agent of the context that runs it. The first use there makes it. */
export const AGENT = `(globalThis[Symbol.for('cyscope.probes')] ??= (${createAgent})('${BINDING}', ${toPlain}))`
