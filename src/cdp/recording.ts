import type { TraceWriter } from '../store/writer.ts'
import type { RoleOf } from './frame-role.ts'
import { Frames } from './frames.ts'
import { Budget } from './limits.ts'
import { optional, type CdpSession } from './session.ts'

export interface CaptureOptions {
  /** The project, whose files stacks are mapped to. */
  root: string
  /** The current trace. Nothing is recorded while there is none. */
  sink(): TraceWriter | undefined
  roleOf?: RoleOf
  /** True for requests, sockets, log entries and stack frames that are not the app's. */
  ignoreUrl?(url: string): boolean
  /** Marks this target's events, such as `worker` or `main`. */
  from?: string
}

/** What the observers of one target share. */
export class Recording {
  readonly frames: Frames
  readonly framesLoaded: Promise<void>
  readonly #teardowns: (() => void)[] = []
  readonly #work = new Set<Promise<unknown>>()
  readonly #budgets = new Set<Budget>()
  #knowsFrames = false

  constructor(
    readonly session: CdpSession,
    readonly options: CaptureOptions,
  ) {
    this.frames = new Frames(this.on, options.roleOf)
    this.framesLoaded = this.frames.load(session).then(() => void (this.#knowsFrames = true))
  }

  /** Listens until `stop`. Events wait until the frames are known, as their roles decide what is kept. */
  readonly on: CdpSession['on'] = (event, listener) => {
    const off = this.session.on(event, (params) => {
      if (this.#knowsFrames) listener(params)
      else this.track(this.framesLoaded.then(() => listener(params)))
    })
    this.#teardowns.push(off)
    return off
  }

  /** The current trace's budget, and who is writing, unless that frame's events are not kept. */
  destination(frameId?: string): { budget: Budget; from?: string } | undefined {
    const trace = this.options.sink()
    const role = trace && this.frames.role(frameId)
    if (!trace || role === 'ignore') return undefined
    const budget = Budget.of(trace)
    this.#budgets.add(budget)
    return { budget, from: role === 'test' ? 'test' : this.options.from }
  }

  ignores(url: string | undefined): boolean {
    return !!url && !!this.options.ignoreUrl?.(url)
  }

  /** Work that `settle` waits for. Its failure costs one detail of the trace, never the run. */
  track(work: Promise<unknown>): void {
    const tracked: Promise<unknown> = optional(work).then(() => this.#work.delete(tracked))
    this.#work.add(tracked)
  }

  async idle(): Promise<void> {
    await Promise.all(this.#work)
  }

  reportDrops(): void {
    for (const budget of this.#budgets) budget.reportDrops()
    this.#budgets.clear()
  }

  stop(): void {
    for (const off of this.#teardowns.splice(0)) off()
    this.reportDrops()
  }
}

/** A write that waits for details. It happens once: when they are there, or without them when the wait is over. */
export class Held {
  readonly #writes = new Map<() => void, NodeJS.Timeout>()

  constructor(readonly waitMs: number) {}

  /** Returns what writes it now. */
  add(write: () => void): () => void {
    const release = () => {
      clearTimeout(this.#writes.get(release))
      if (this.#writes.delete(release)) write()
    }
    this.#writes.set(release, setTimeout(release, this.waitMs).unref())
    return release
  }

  releaseAll(): void {
    for (const release of this.#writes.keys()) release()
  }
}

/** Epoch milliseconds, with no more digits than tell events apart. */
export const roundTime = (ms: number) => Math.round(ms * 10) / 10
