import { optional, within, type CdpSession } from '../../cdp/session.ts'
import { callControl, valueOf } from '../page-control.ts'
import { CONTROL_KEY, type RunnerControl } from './control.ts'
import { undoOf } from './overrides.ts'

const RELOAD_MS = 60_000
/** The runner keeps a few megabytes of each spec until it reloads. */
const HEAP_GROWTH_BYTES = 80_000_000

/** What a spec has left behind. */
export interface Leftovers {
  automations: string[]
  usesTop: boolean
  /** The origin that it opened by visiting, where the runner may then stay. */
  opening?: string | null
  endsRun: boolean
}

/** The runner's tab between specs. */
export class RunnerPage {
  readonly #origins = new Set<string>()
  /**
   * Set while the runner stays on the origin that the last spec moved it to. A cold run starts at home and reloads
   * there, running the first hooks twice. That comes to the same only for a spec that opens by visiting this origin.
   */
  awayAt?: string
  #home = ''
  #freshHeap = 0

  /** `nextPark` resolves when the runner next waits to be let into a spec. */
  constructor(
    readonly session: CdpSession,
    private readonly nextPark: () => Promise<void>,
  ) {
    session.on('Page.frameNavigated', ({ frame: { url } }) => {
      if (/^https?:/.test(url)) this.#origins.add(new URL(url).origin)
    })
  }

  async call<Name extends keyof RunnerControl>(name: Name, ...args: Parameters<RunnerControl[Name]>) {
    return callControl<Awaited<ReturnType<RunnerControl[Name]>>>(this.session, CONTROL_KEY, name, args)
  }

  #evaluate = <T>(expression: string) => valueOf<T>(this.session, expression)

  /** Whether this runner can be driven. */
  async open(): Promise<boolean> {
    this.#home = await this.#evaluate('location.href')
    this.#freshHeap = await this.#heap()
    return this.call('check')
  }

  #heap = async () => (await this.session.send('Runtime.getHeapUsage')).usedSize

  async #hasGrown(): Promise<boolean> {
    const isOver = async () => (await this.#heap()) > this.#freshHeap + HEAP_GROWTH_BYTES
    if (!(await isOver())) return false
    await this.session.send('HeapProfiler.collectGarbage')
    return isOver()
  }

  /** Makes the browser as a cold run would find it for the next spec. False when that takes a new browser. */
  async clean(after: Leftovers): Promise<boolean> {
    const undo = undoOf(after.automations)
    if (!undo) return false
    for (const [command, params] of undo) await this.call('sendCdp', command, params)
    const here = await this.#evaluate<string>('location.origin')
    const hasLeft = here !== new URL(this.#home).origin
    if ([...this.#origins].some((origin) => origin !== here))
      await within(3000, optional(this.call('clearOtherOrigins')))
    const isClean = await this.call('clean', after.endsRun)
    this.awayAt = hasLeft ? here : undefined
    if ((hasLeft && after.opening !== here) || !isClean || after.usesTop || (await this.#hasGrown())) {
      this.awayAt = undefined
      const parked = this.nextPark().then(() => true)
      await this.#evaluate(`history.replaceState(history.state, '', ${JSON.stringify(new URL(this.#home).hash)})`)
      await (hasLeft ? this.session.send('Page.navigate', { url: this.#home }) : this.session.send('Page.reload', {}))
      if (!(await within(RELOAD_MS, parked))) return false
      await this.call('clean', after.endsRun)
    }
    this.#origins.clear()
    return true
  }
}
