import { UserError } from '../../platform/errors.ts'
import { within, type CdpSession } from '../session.ts'
import type { Probe, ProbeSpec } from './probe.ts'
import { ProbeTarget, type AttachOptions } from './target.ts'

const MAX_PROBES = 32
/** A page in an endless loop is armed when it comes back. */
const ARMING_MS = 10_000
const REMOVING_MS = 1000

export interface ProbeState {
  state:
    | 'waiting'
    | 'hit'
    | 'no matching script'
    | 'no code at that line'
    | 'no such function'
    | 'stalled'
    | 'no target'
  /** Where a logpoint lies in the scripts that are loaded now. */
  bound: { line: number; url: string; scriptLine: number }[]
}

function stateOf(probe: Probe, targets: ProbeTarget[], stalled: ProbeTarget[]): ProbeState {
  const placements = probe.kind === 'log' ? targets.flatMap(({ logpoints }) => logpoints.placementsOf(probe)) : []
  const bound = placements.flatMap((each) =>
    each === 'no code' ? [] : { line: each.line, url: each.url, scriptLine: each.at.line },
  )
  const is = (state: ProbeState['state']) => ({ state, bound })
  if (targets.some((target) => stalled.includes(target))) return is('stalled')
  if (probe.hits) return is('hit')
  if (!targets.length) return is('no target')
  if (probe.kind === 'log' && !bound.length)
    return is(placements.length ? 'no code at that line' : 'no matching script')
  if (probe.kind === 'trace' && !targets.some(({ found }) => found.has(probe.id))) return is('no such function')
  return is('waiting')
}

/** Holds a project's probes, and arms them on each target that a source attaches. */
export class Probes {
  readonly #targets = new Set<ProbeTarget>()
  #probes: Probe[] = []
  #lastId = 0

  constructor(readonly host: { root: string }) {}

  /** Call it right after `capture`, for each page, worker or process. It returns what detaches. */
  async attach(session: CdpSession, options: AttachOptions): Promise<() => void> {
    const target = new ProbeTarget(session, options, this.host.root)
    this.#targets.add(target)
    await within(ARMING_MS, target.set(this.#probes))
    return () => void (this.#targets.delete(target) && target.stop())
  }

  /** Oldest first. */
  get targets(): ProbeTarget[] {
    return [...this.#targets]
  }

  get all(): readonly Probe[] {
    return this.#probes
  }

  #update(probes: Probe[], waitMs: number) {
    this.#probes = probes
    return within(waitMs, Promise.all(this.targets.map((target) => target.set(probes))))
  }

  /** `beforeArming` gets its id, so that a mark can come before its first row. */
  async add(spec: ProbeSpec, beforeArming?: (id: string) => void): Promise<Probe> {
    if (this.#probes.length >= MAX_PROBES) {
      throw new UserError(`${MAX_PROBES} probes are set, which is the limit. Remove one with \`probe remove ID\`.`)
    }
    const probe = { ...spec, id: `p${++this.#lastId}`, hits: 0, dropped: 0 }
    beforeArming?.(probe.id)
    await this.#update([...this.#probes, probe], ARMING_MS)
    return probe
  }

  async remove(ids: string[]): Promise<void> {
    await this.#update(
      this.#probes.filter(({ id }) => !ids.includes(id)),
      REMOVING_MS,
    )
  }

  async statesOf(probes: readonly Probe[]): Promise<ProbeState[]> {
    const used = this.targets.filter((target) => probes.some((probe) => target.takes(probe)))
    const stalls = await Promise.all(used.map((target) => target.isStalled()))
    const stalled = used.filter((_, index) => stalls[index])
    return probes.map((probe) =>
      stateOf(
        probe,
        used.filter((target) => target.takes(probe)),
        stalled,
      ),
    )
  }

  status(): string[] {
    return this.#probes.length ? [`probes ${this.#probes.map(({ id, kind }) => `${id} ${kind}`).join(', ')}`] : []
  }

  async close(): Promise<void> {
    await this.#update([], REMOVING_MS)
  }
}
