import { resolve } from 'node:path'
import { within } from '../cdp/session.ts'
import { UserError } from '../platform/errors.ts'
import { projectPath } from '../platform/paths.ts'
import { debugPortOf, RunnerBrowser } from './browser.ts'
import type { LifecycleEvent, Outcome, ResolvedConfig } from './config-process/protocol.ts'
import { applyReport, type SpecReport } from './cypress-results.ts'
import { untilHang } from './hang.ts'
import type { Launch } from './launch.ts'
import { CypressProcess, type Ending } from './process.ts'
import { importsOf } from './recording/imports.ts'
import type { Ledger } from './recording/ledger.ts'
import { Places } from './recording/places.ts'
import { SpecRecorder } from './recording/spec.ts'
import { startError } from './start-errors.ts'
import { CRASH, CYPRESS_ENDED, finishInTrouble, untilAborted, type Trouble } from './trouble.ts'

export interface RunDetails {
  specs?: { relative: string }[]
  browser?: { name: string; version: string; path: string; family: string }
  cypressVersion?: string
}

export function learnDetails({ writer: { record } }: Ledger, { browser, cypressVersion }: RunDetails): void {
  Object.assign(record, { cypressVersion, browser: browser && `${browser.name} ${browser.version}` })
}

/** Cypress reads its list of specs as globs with commas between. */
const asPattern = (root: string, spec: string) => resolve(root, spec.replace(/[,[\]{}()!*+@]/g, '?'))

/** One plain `cypress run`, observed. */
export class ColdRun {
  config?: ResolvedConfig
  readonly #places: Places
  readonly #begun = new Set<string>()
  #cypress!: CypressProcess
  #browser?: RunnerBrowser
  #recorder?: SpecRecorder
  #afterSpec?: () => Promise<unknown>
  #queue: string[] = []
  #refuse!: (error: unknown) => void

  constructor(
    private readonly launch: Launch,
    private readonly ledger: Ledger,
  ) {
    this.#places = new Places(launch.root)
  }

  /** Runs the specs, or all. Returns those that were not begun because Cypress had to be ended. */
  async run(specs: string[] | undefined): Promise<{ left: string[]; ending: Ending }> {
    const { launch, ledger } = this
    const refused = new Promise<never>((_, reject) => (this.#refuse = reject))
    const spec = specs?.map((each) => asPattern(launch.root, each)).join(',')
    this.#cypress = await CypressProcess.start(
      launch,
      { spec },
      {
        configured: (config) => this.#configured(config),
        handle: (event, args) => this.#handle(event, args),
        served: (file, bundle) => this.#places.served(file, bundle),
      },
    )
    const over = new AbortController()
    try {
      const trouble = await Promise.race<Trouble | undefined>([
        refused,
        this.#cypress.ended.then(() => undefined),
        untilAborted(ledger, over.signal),
        untilHang(() => (launch.options.headed ? undefined : this.#recorder?.page), launch.env, over.signal).then(
          (message) => ({ name: 'PageHang', message }),
        ),
      ])
      const ending = await this.#cypress.kill()
      const hasRun = !!ending.result?.runs
      const refusal =
        !trouble && !hasRun && ending.result && !/killed with signal|unexpectedly/i.test(ending.result.message ?? '')
      if (refusal || (!trouble && !hasRun && !this.#begun.size)) {
        this.#recorder?.withdraw()
        throw startError(ending)
      }
      if (this.#recorder) await finishInTrouble(this.#recorder, trouble ?? CYPRESS_ENDED)
      return {
        left: hasRun || ledger.signal.aborted ? [] : this.#queue.filter((each) => !this.#begun.has(each)),
        ending,
      }
    } finally {
      over.abort()
      this.#browser?.close()
      await this.#cypress.kill()
    }
  }

  async #configured(config: ResolvedConfig) {
    this.config = config
    this.ledger.learnConfig(config)
    if (this.launch.testingType === 'e2e') await this.ledger.hooks.requireApp?.(config).catch(this.#refuse)
    return { warm: false }
  }

  async #handle(event: LifecycleEvent, args: unknown[]): Promise<Outcome> {
    const { ledger, launch } = this
    if (event === 'before:run') {
      const details = args[0] as RunDetails
      learnDetails(ledger, details)
      this.#queue = details.specs?.map(({ relative }) => projectPath(launch.root, relative)) ?? []
    }
    if (event === 'before:spec')
      await this.#beforeSpec(projectPath(launch.root, (args[0] as { relative: string }).relative))
    if (event === 'after:spec') await this.#conclude(args[0] as { relative: string }, args[1] as SpecReport)
    const outcome = await this.#cypress.router.call('invoke', event, args)
    if (event === 'before:browser:launch') this.#observe(debugPortOf(args, outcome.value, this.#cypress.electronPort))
    if (event === 'after:screenshot') {
      this.#recorder?.addScreenshot({ ...(args[0] as { path: string }), ...(outcome.value as object) }.path)
    }
    return outcome
  }

  #observe(port: number | undefined): void {
    const { ledger } = this
    if (port === undefined) {
      if (ledger.plan.filter || Object.keys(ledger.plan.filters).length) {
        this.#refuse(new UserError('Single tests can be chosen only in Chrome, Edge or Electron. Name whole specs.'))
      }
      return ledger.note('no trace: this browser cannot be observed')
    }
    // Electron stays the same process when it opens a window for the next spec.
    if (port === this.#cypress.electronPort && this.#browser) return
    this.#browser?.close()
    this.#browser = new RunnerBrowser(port, {
      root: ledger.root,
      scripts: ['cypress.page.js'],
      probes: ledger.hooks.probes,
      sink: () => this.#recorder?.trace,
      onMessage: (message, page) => this.#recorder?.receive(message, page),
      onCrash: () => void this.#recorder?.interrupt(CRASH.name, CRASH.message),
    })
    this.#browser.setPlan(ledger.plan)
  }

  /** The runner waits for this before it loads the spec, so the recorder is in place in time. */
  async #beforeSpec(spec: string): Promise<void> {
    if (this.#recorder?.result.spec === spec) return
    await this.#recorder?.finish()
    this.#begun.add(spec)
    const page = await this.#browser?.runner()
    this.#afterSpec = page && (await this.ledger.hooks.aroundSpec?.(page))
    this.#recorder = new SpecRecorder(this.ledger, spec, this.#places, () => this.#browser)
  }

  async #conclude({ relative }: { relative: string }, report: SpecReport): Promise<void> {
    const spec = projectPath(this.launch.root, relative)
    const recorder = this.#recorder ?? new SpecRecorder(this.ledger, spec, this.#places, () => undefined)
    if (recorder.isListed && !report.error) {
      await within(3000, recorder.ended)
      await Promise.all([this.#browser?.settle(), this.#afterSpec?.()])
    }
    this.#recorder = undefined
    this.#begun.add(spec)
    await recorder.finish()
    applyReport(recorder, this.ledger, report)
    this.ledger.hooks.onSpecEnd?.(
      recorder.result,
      importsOf(this.launch.root, spec, this.config!, this.#places),
      this.config!,
    )
  }
}
