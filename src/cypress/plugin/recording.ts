import { within } from '../../cdp/session.ts'
import type { Store } from '../../store/store.ts'
import type { RunRecord } from '../../trace/run.ts'
import type { LifecycleEvent, ResolvedConfig } from '../config-process/protocol.ts'
import { RunObserver } from '../observer.ts'
import { Ledger, PATIENCE_MS } from '../recording/ledger.ts'
import { CYPRESS_ENDED, finishInTrouble } from '../trouble.ts'

const LAUNCH_MS = 15_000

/** What the plugin asks of its recorder. */
export interface RecorderApi {
  configured(config: ResolvedConfig): void
  before(event: LifecycleEvent, args: unknown[]): void
  after(event: LifecycleEvent, args: unknown[], returned: unknown): void
  /** Gives the text to print. */
  finish(): string | undefined
}

/** The run that the plugin reports, from `before:run` on. */
export class PluginRecording {
  #config?: ResolvedConfig
  #run?: { ledger: Ledger; observer: RunObserver }
  #electronPort = Number(/--remote-debugging-port=(\d+)/.exec(process.env.ELECTRON_EXTRA_LAUNCH_ARGS ?? '')?.[1])
  #launching?: Promise<void>
  readonly #launched = Promise.withResolvers<void>()

  constructor(private readonly store: Store) {}

  configured(config: ResolvedConfig): void {
    this.#config = config
  }

  #begin(): void {
    const writer = this.store.createRun('test')
    writer.record.mode = 'cold'
    writer.redactor.learnNamed(process.env)
    const ledger = new Ledger(this.store.root, writer, new AbortController().signal, {
      filters: {},
      patienceMs: PATIENCE_MS,
    })
    this.#run = { ledger, observer: new RunObserver(ledger) }
    this.#run.observer.configured(this.#config!)
  }

  async before(event: LifecycleEvent, args: unknown[]): Promise<void> {
    if (event === 'before:run') this.#begin()
    if (event === 'after:browser:launch') {
      const { webSocketDebuggerUrl: url = '' } = args[1] as { webSocketDebuggerUrl?: string }
      if (URL.canParse(url) && this.#launching) this.#electronPort = Number(new URL(url).port)
      if (this.#launching) this.#launched.resolve()
    }
    if (event === 'before:spec') await this.#launching
    await this.#run?.observer.before(event, args)
  }

  after(event: LifecycleEvent, args: unknown[], returned: unknown): void {
    const tell = () => this.#run?.observer.after(event, args, returned, this.#electronPort || undefined)
    const isElectron = event === 'before:browser:launch' && (args[0] as { name: string }).name === 'electron'
    if (!isElectron || this.#electronPort) return tell()
    // Electron names its port only once its window is open, and the runner may ask for its spec before that.
    this.#launching ??= within(LAUNCH_MS, this.#launched.promise).then(tell)
  }

  /** Undefined when no run had begun, or it has ended already. */
  async end(state: 'finished' | 'cancelled' | 'crashed'): Promise<RunRecord | undefined> {
    if (!this.#run) return undefined
    const { ledger, observer } = this.#run
    this.#run = undefined
    const { recorder } = observer
    if (recorder) await (state === 'crashed' ? finishInTrouble(recorder, CYPRESS_ENDED) : recorder.finish())
    observer.close()
    ledger.writer.finish(state)
    this.store.prune()
    return ledger.writer.stored()
  }
}
