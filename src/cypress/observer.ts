import { within } from '../cdp/session.ts'
import { UserError } from '../platform/errors.ts'
import { projectPath } from '../platform/paths.ts'
import { debugPortOf, RunnerBrowser } from './browser.ts'
import type { LifecycleEvent, ResolvedConfig } from './config-process/protocol.ts'
import { applyReport, type ModuleResult, type SpecReport } from './cypress-results.ts'
import { importsOf } from './recording/imports.ts'
import type { Ledger, RunDetails } from './recording/ledger.ts'
import { Places } from './recording/places.ts'
import { SpecRecorder } from './recording/spec.ts'
import { CRASH } from './trouble.ts'

/** Records a plain `cypress run` from its lifecycle events, whoever started it. */
export class RunObserver {
  config?: ResolvedConfig
  /** That of the spec in progress. */
  recorder?: SpecRecorder
  readonly places: Places
  readonly begun = new Set<string>()
  /** All the specs of the run. */
  queue: string[] = []
  #browser?: RunnerBrowser
  #afterSpec?: () => Promise<unknown>

  constructor(
    private readonly ledger: Ledger,
    private readonly refuse: (error: UserError) => void = () => {},
  ) {
    this.places = new Places(ledger.root)
  }

  configured(config: ResolvedConfig): void {
    this.config = config
    this.ledger.learnConfig(config)
  }

  /** Comes before the project's own handler of the event. */
  async before(event: LifecycleEvent, args: unknown[]): Promise<void> {
    const pathOf = (spec: unknown) => projectPath(this.ledger.root, (spec as { relative: string }).relative)
    if (event === 'before:run') {
      const details = args[0] as RunDetails
      this.ledger.learnDetails(details)
      this.queue = details.specs?.map(pathOf) ?? []
    }
    if (event === 'before:spec') await this.#beforeSpec(pathOf(args[0]))
    if (event === 'after:spec') await this.#conclude(pathOf(args[0]), args[1] as SpecReport)
  }

  /** Comes after the project's own handler, with what that returned. */
  after(event: LifecycleEvent, args: unknown[], returned: unknown, electronPort?: number): void {
    if (event === 'after:screenshot') {
      this.recorder?.addScreenshot({ ...(args[0] as { path: string }), ...(returned as object) }.path)
    }
    if (event !== 'before:browser:launch') return
    const port = debugPortOf(args, returned, electronPort)
    // Electron stays the same process when it opens a window for the next spec.
    if (port !== electronPort || !this.#browser) this.#observe(port)
  }

  /** The run goes on without traces, unless it needs the recorder to choose its tests. */
  cannotObserve(why: string): void {
    const { filter, filters } = this.ledger.plan
    if (filter || Object.keys(filters).length) {
      this.refuse(new UserError(`Single tests cannot be chosen: ${why}. Name whole specs.`))
    }
    this.ledger.note(`no trace: ${why}`)
  }

  /** For a run of which no event was seen. */
  async takeResult({ runs = [], config, cypressVersion }: Partial<ModuleResult>): Promise<void> {
    if (config) this.ledger.learnConfig(config)
    this.ledger.learnDetails({ cypressVersion })
    for (const run of runs) await this.before('after:spec', [run.spec, run])
  }

  #observe(port: number | undefined): void {
    const { ledger } = this
    if (port === undefined) return this.cannotObserve('only Chrome, Edge and Electron can be observed')
    this.#browser?.close()
    this.#browser = new RunnerBrowser(port, {
      root: ledger.root,
      scripts: ['cypress.page.js'],
      probes: ledger.hooks.probes,
      sink: () => this.recorder?.trace,
      onMessage: (message, page) => this.recorder?.receive(message, page),
      skipsLoad: () => !ledger.hooks.aroundSpec,
      onCrash: () => void this.recorder?.interrupt(CRASH.name, CRASH.message),
    })
    this.#browser.setPlan(ledger.plan)
  }

  /** The runner waits for this before it loads the spec, so the recorder is in place in time. */
  async #beforeSpec(spec: string): Promise<void> {
    await this.#browser?.beforeSpec()
    if (this.recorder?.result.spec === spec) return
    await this.recorder?.finish()
    this.begun.add(spec)
    const page = await this.#browser?.runner()
    this.#afterSpec = page && (await this.ledger.hooks.aroundSpec?.(page))
    this.recorder = new SpecRecorder(this.ledger, spec, this.places, () => this.#browser)
  }

  async #conclude(spec: string, report: SpecReport): Promise<void> {
    const { ledger, places, config } = this
    const recorder = this.recorder ?? new SpecRecorder(ledger, spec, places, () => undefined)
    if (recorder.isListed && !report.error) {
      await within(3000, recorder.ended)
      await Promise.all([this.#browser?.settle(), this.#afterSpec?.()])
    }
    this.recorder = undefined
    this.begun.add(spec)
    await recorder.finish()
    applyReport(recorder, ledger, report)
    if (config) ledger.hooks.onSpecEnd?.(recorder.result, importsOf(ledger.root, spec, config, places), config)
  }

  close(): void {
    this.#browser?.close()
  }
}
