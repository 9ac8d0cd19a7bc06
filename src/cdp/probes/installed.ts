import type { Frames } from '../frames.ts'
import { optional, type CdpSession } from '../session.ts'
import { AGENT } from './agent.ts'
import type { Logpoint, Probe } from './probe.ts'

type Installable = Exclude<Probe, Logpoint>

function codeOf(probe: Installable): string {
  const rated = JSON.stringify({ id: probe.id, rate: probe.rate })
  const condition = probe.condition
    ? `(${probe.kind === 'trace' ? 'args' : ''}) => (${probe.condition}\n)`
    : 'undefined'
  if (probe.kind === 'watch') return `${AGENT}.watch(${rated}, () => (${probe.expression}\n), ${condition})`
  const dot = probe.path.lastIndexOf('.')
  const owner = dot < 0 ? 'globalThis' : probe.path.slice(0, dot)
  return `${AGENT}.trace(${rated}, () => ${owner}, ${JSON.stringify(probe.path.slice(dot + 1))}, ${condition})`
}

/** A target's watches and function traces, which live in the app's main frame and are put back after each load. */
export class Installed {
  readonly #probes = new Map<string, { code: string; script?: Promise<{ identifier: string } | undefined> }>()
  /** The frames' own contexts, as against those of extensions. */
  readonly #contexts = new Map<number, string>()

  constructor(
    readonly session: CdpSession,
    on: CdpSession['on'],
    readonly frames: Frames,
    /** Under a test runner, the top frame is not the app's. */
    readonly isTopTheApps: boolean,
  ) {
    on('Runtime.executionContextCreated', ({ context: { id, auxData } }) => {
      if (!auxData?.isDefault || !auxData.frameId) return
      this.#contexts.set(id, auxData.frameId)
      if (isTopTheApps || !this.#isMain(auxData.frameId)) return
      for (const { code } of this.#probes.values()) void this.#run(code, id)
    })
    on('Runtime.executionContextDestroyed', ({ executionContextId }) => this.#contexts.delete(executionContextId))
    on('Runtime.executionContextsCleared', () => this.#contexts.clear())
  }

  #isMain(frameId: string): boolean {
    const frame = this.frames.get(frameId)
    return !!frame && this.frames.isMain(frame)
  }

  #run = (expression: string, contextId?: number) =>
    optional(this.session.send('Runtime.evaluate', { expression, contextId, silent: true }))

  async #runInApp(code: string, framesLoaded: Promise<void>) {
    if (this.isTopTheApps) return this.#run(code)
    await framesLoaded
    await Promise.all([...this.#contexts].map(([id, frameId]) => this.#isMain(frameId) && this.#run(code, id)))
  }

  async set(probes: Installable[], framesLoaded: Promise<void>): Promise<void> {
    const { session, isTopTheApps } = this
    const work: unknown[] = []
    for (const [id, { script }] of this.#probes) {
      if (probes.some((probe) => probe.id === id)) continue
      this.#probes.delete(id)
      work.push(script?.then((added) => added && session.send('Page.removeScriptToEvaluateOnNewDocument', added)))
      work.push(this.#runInApp(`${AGENT}.remove('${id}')`, framesLoaded))
    }
    for (const probe of probes.filter(({ id }) => !this.#probes.has(id))) {
      const code = isTopTheApps ? `if (!globalThis.document || window === top) ${codeOf(probe)}` : codeOf(probe)
      const script = isTopTheApps
        ? optional(session.send('Page.addScriptToEvaluateOnNewDocument', { source: code }))
        : undefined
      this.#probes.set(probe.id, { code, script })
      work.push(script, this.#runInApp(code, framesLoaded))
    }
    await Promise.allSettled(work)
  }
}
