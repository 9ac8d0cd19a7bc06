import type { TraceWriter } from '../../store/writer.ts'
import { capText } from '../format.ts'
import type { RoleOf } from '../frame-role.ts'
import { Frames } from '../frames.ts'
import { Budget } from '../limits.ts'
import { roundTime } from '../recording.ts'
import { optional, within, type CdpSession } from '../session.ts'
import { BINDING, type Report } from './agent.ts'
import { Installed } from './installed.ts'
import { Logpoints } from './logpoints.ts'
import { subjectOf, type Probe } from './probe.ts'
import { Scripts } from './scripts.ts'

const MAX_TEXT = 4000
const ANSWER_MS = 1500

export interface AttachOptions {
  sink(): TraceWriter | undefined
  /** Names the target in lists, such as `cypress` or a live session's name. */
  name: string
  roleOf?: RoleOf
  /** `worker` or `main` for what is not a page. */
  from?: string
}

/** The app can call the binding too, so nothing in a report is trusted. */
function parseReport(payload: string): Report | undefined {
  try {
    return JSON.parse(payload)
  } catch {
    return undefined
  }
}
const positive = (value: unknown) => (Number.isFinite(value) && (value as number) >= 0 ? (value as number) : undefined)

/** The probes of one page, worker or process. Until it has one, it sends nothing to the target. */
export class ProbeTarget {
  readonly scripts: Scripts
  readonly logpoints: Logpoints
  /** The traces that have found their function since the last load. */
  readonly found = new Set<string>()
  readonly #frames: Frames
  readonly #installed: Installed
  readonly #teardowns: (() => void)[] = []
  #probes: Probe[] = []
  #prepared?: Promise<void>

  constructor(
    readonly session: CdpSession,
    readonly options: AttachOptions,
    root: string,
  ) {
    const on: CdpSession['on'] = (event, listener) => {
      this.#teardowns.push(session.on(event, listener))
      return this.#teardowns.at(-1)!
    }
    this.#frames = new Frames(on, options.roleOf)
    this.scripts = new Scripts(session, on, root, this.#frames)
    this.logpoints = new Logpoints(session, on, this.scripts, () => this.prepare())
    this.#installed = new Installed(session, on, this.#frames, !options.roleOf)
    on('Runtime.executionContextsCleared', () => this.found.clear())
    on('Runtime.bindingCalled', ({ name, payload }) => name === BINDING && this.#record(parseReport(payload)))
  }

  prepare(): Promise<void> {
    if (!this.#prepared) void optional(this.session.send('Runtime.addBinding', { name: BINDING }))
    return (this.#prepared ??= this.options.roleOf ? this.#frames.load(this.session) : Promise.resolve())
  }

  /** Has the loaded scripts known while `work` runs. */
  async withScripts<T>(work: (scripts: Scripts) => Promise<T>): Promise<T> {
    try {
      await Promise.all([this.scripts.hold(), this.prepare()])
      return await work(this.scripts)
    } finally {
      this.scripts.release()
    }
  }

  takes(probe: Probe): boolean {
    const { name, from } = this.options
    return (probe.app ?? name) === name && (probe.kind === 'log' || probe.from === from)
  }

  /** Arms what is new and removes what is gone. The first calls go out at once, before a waiting target is resumed. */
  async set(all: Probe[]): Promise<void> {
    const probes = all.filter((probe) => this.takes(probe))
    if (!probes.length && !this.#probes.length) return
    this.#probes = probes
    const prepared = this.prepare()
    await Promise.allSettled([
      this.logpoints.set(probes.filter((probe) => probe.kind === 'log')),
      this.#installed.set(
        probes.filter((probe) => probe.kind !== 'log'),
        prepared,
      ),
    ])
  }

  /** Whether it is paused or too busy to answer. Its answer also means that all its reports so far have come. */
  async isStalled(): Promise<boolean> {
    // Node answers even from inside an endless loop, so there the answer has to wait for the event loop.
    const expression = '!globalThis.document && globalThis.setImmediate && new Promise(setImmediate)'
    const answered = optional(this.session.send('Runtime.evaluate', { expression, awaitPromise: true })).then(
      () => true,
    )
    return !(await within(ANSWER_MS, answered)) || this.logpoints.isPaused
  }

  #record(report: Report | undefined) {
    const probe = this.#probes.find(({ id }) => id === report?.id)
    if (!probe || !report) return
    if (report.found) return void this.found.add(probe.id)
    const trace = this.options.sink()
    if (!trace) return
    const t = roundTime(Math.min(positive(report.t) ?? Infinity, Date.now()))
    const track = probe.kind === 'watch' ? 'watch' : 'probe'
    const budget = Budget.of(trace)
    const dropped = Math.floor(positive(report.dropped) ?? 0) || (budget.admit('probes', t) ? 0 : 1)
    probe.hits += dropped || 1
    probe.dropped += dropped
    if (dropped) return budget.drop(track, t, dropped)
    const text = capText(String(report.text), MAX_TEXT)
    budget.spend('probes', text.length + 100)
    const row = { t, probe: probe.id, text, threw: !!report.threw || undefined, from: this.options.from }
    if (probe.kind === 'watch') trace.write({ type: 'watch', ...row, expression: probe.expression })
    else trace.write({ type: 'probe', ...row, at: subjectOf(probe), durationMs: positive(report.durationMs) })
  }

  /** Leaves the app as it was. */
  stop(): Promise<void> {
    const removed = this.set([])
    for (const off of this.#teardowns.splice(0)) off()
    return removed
  }
}
