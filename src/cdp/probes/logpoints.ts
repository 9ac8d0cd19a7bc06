import type { Protocol } from 'devtools-protocol'
import { optional, within, type CdpSession } from '../session.ts'
import { place, type Placement } from './placement.ts'
import type { Logpoint } from './probe.ts'
import type { LoadedScript, Scripts } from './scripts.ts'

/** The longest that a new script waits for its logpoints before it runs. */
const ARMING_MS = 5000
const NOT_THE_PROJECTS = ['/node_modules/', '^node:', '/__cypress/runner/', '/__/']

/** What is armed in the scripts of one content. It holds by hash, so also after a reload, and never for a new build. */
interface Armed {
  placements: Map<string, Placement | 'no code' | undefined>
  breakpoints: Map<string, { id: string; condition: string }>
}

/** A target's logpoints: breakpoints whose condition reports, and is then false. */
export class Logpoints {
  #probes: Logpoint[] = []
  readonly #armed = new Map<string, Armed>()
  #queue: Promise<unknown> = Promise.resolve()
  #beforeScripts?: Promise<Protocol.Debugger.SetInstrumentationBreakpointResponse | undefined>
  isPaused = false

  constructor(
    readonly session: CdpSession,
    on: CdpSession['on'],
    readonly scripts: Scripts,
    /** Resolves when the roles of frames are known. */
    readonly framesLoaded: () => Promise<void>,
  ) {
    on(
      'Debugger.scriptParsed',
      (script) => void (this.#probes.length && script.url && this.#enqueue(() => this.#arm(script))),
    )
    on('Debugger.paused', (pause) => void optional(this.#onPause(pause)))
    on('Debugger.resumed', () => (this.isPaused = false))
  }

  async set(probes: Logpoint[]): Promise<void> {
    const { session, scripts } = this
    const wasOn = this.#probes.length > 0
    this.#probes = probes
    if (!probes.length) {
      if (!wasOn) return
      // Someone else may hold the debugger, so that releasing it does not remove these.
      const own = [...this.#armed.values()].flatMap(({ breakpoints }) => [...breakpoints.values()].map(({ id }) => id))
      const remove = (breakpointId: string) =>
        void optional(session.send('Debugger.removeBreakpoint', { breakpointId }))
      own.forEach(remove)
      void this.#beforeScripts?.then((answer) => answer && remove(answer.breakpointId))
      this.#armed.clear()
      this.isPaused = false
      return scripts.release()
    }
    if (!wasOn) {
      const enabled = scripts.hold()
      void optional(session.send('Debugger.setBlackboxPatterns', { patterns: NOT_THE_PROJECTS, skipAnonymous: true }))
      // Without this, a script's first lines would run before their logpoints are set.
      this.#beforeScripts = optional(
        session.send('Debugger.setInstrumentationBreakpoint', { instrumentation: 'beforeScriptExecution' }),
      )
      await enabled
    }
    await this.#enqueue(async () => {
      for (const hash of this.#armed.keys()) await this.#setBreakpoints(hash)
      for (const script of scripts.all()) await optional(this.#arm(script))
    })
  }

  /** Where it lies in the scripts that are loaded now. */
  placementsOf({ id }: Logpoint): (Placement | 'no code')[] {
    const hashes = new Set(this.scripts.all().map(({ hash }) => hash))
    return [...hashes].flatMap((hash) => this.#armed.get(hash)?.placements.get(id) ?? [])
  }

  #enqueue(work: () => Promise<void>): Promise<unknown> {
    return (this.#queue = optional(this.#queue.then(this.framesLoaded).then(work)))
  }

  async #arm(script: LoadedScript): Promise<void> {
    if (!this.scripts.isApps(script) || script.url.includes('/node_modules/')) return
    const armed: Armed = this.#armed.get(script.hash) ?? { placements: new Map(), breakpoints: new Map() }
    const unplaced = this.#probes.filter(({ id }) => !armed.placements.has(id))
    if (!unplaced.length) return
    const read = await this.scripts.read(script)
    for (const probe of unplaced) armed.placements.set(probe.id, await place(this.session, script, read, probe))
    if (!this.#probes.length) return
    this.#armed.set(script.hash, armed)
    await this.#setBreakpoints(script.hash)
  }

  /** The engine takes one breakpoint for a place, so probes that share one are joined. */
  async #setBreakpoints(scriptHash: string): Promise<void> {
    const { placements, breakpoints } = this.#armed.get(scriptHash)!
    const wanted = new Map<string, string>()
    for (const { id } of this.#probes) {
      const placement = placements.get(id)
      if (typeof placement !== 'object') continue
      const key = `${placement.at.line - 1}:${placement.at.column - 1}`
      wanted.set(key, `${placement.code}, ${wanted.get(key) ?? 'false'}`)
    }
    for (const [key, { id, condition }] of breakpoints) {
      if (wanted.get(key) === condition) continue
      breakpoints.delete(key)
      await this.session.send('Debugger.removeBreakpoint', { breakpointId: id })
    }
    for (const [key, condition] of wanted) {
      if (breakpoints.has(key)) continue
      const [lineNumber = 0, columnNumber] = key.split(':').map(Number)
      const set = await this.session.send('Debugger.setBreakpointByUrl', {
        scriptHash,
        lineNumber,
        columnNumber,
        condition,
      })
      breakpoints.set(key, { id: set.breakpointId, condition })
    }
  }

  async #onPause(pause: Protocol.Debugger.PausedEvent): Promise<void> {
    if (pause.reason === 'instrumentation') await within(ARMING_MS, this.#queue)
    else if (await this.#isSomeonesPause(pause)) return void (this.isPaused = true)
    await this.session.send('Debugger.resume')
  }

  /** A `debugger` statement stops the app only because we are attached, unless a person has DevTools open. */
  async #isSomeonesPause({
    callFrames: [top],
    hitBreakpoints,
    reason,
  }: Protocol.Debugger.PausedEvent): Promise<boolean> {
    if (hitBreakpoints?.length || reason === 'ambiguous' || !top) return false
    const targets = await optional(this.session.send('Target.getTargets'))
    if (targets?.targetInfos.some(({ url }) => url.startsWith('devtools://'))) return true
    const { location: start } = top
    const end = { ...start, columnNumber: (start.columnNumber ?? 0) + 1 }
    const stops = await optional(this.session.send('Debugger.getPossibleBreakpoints', { start, end }))
    // A pause anywhere else comes from another debugger, such as an editor's.
    return !!stops?.locations.length && !stops.locations.some(({ type }) => type === 'debuggerStatement')
  }
}
