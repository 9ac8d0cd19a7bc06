import type { LifecycleEvent, Outcome, ResolvedConfig } from './config-process/protocol.ts'
import { wasKilled } from './cypress-results.ts'
import { untilHang } from './hang.ts'
import type { Launch } from './launch.ts'
import { RunObserver } from './observer.ts'
import { CypressProcess, UNHOOKED, type Ending } from './process.ts'
import type { Ledger } from './recording/ledger.ts'
import { startError } from './start-errors.ts'
import { CYPRESS_ENDED, finishInTrouble, untilAborted, type Trouble } from './trouble.ts'

/** Cypress reads its list of specs as globs with commas between, so the project's own path is left out. */
const asPattern = (spec: string) => `./${spec.replace(/[,[\]{}()!*+@]/g, '?')}`

/** One plain `cypress run`, observed. */
export class ColdRun {
  config?: ResolvedConfig
  readonly #observer: RunObserver
  #cypress!: CypressProcess
  readonly #refusal = Promise.withResolvers<never>()

  constructor(
    private readonly launch: Launch,
    private readonly ledger: Ledger,
  ) {
    this.#observer = new RunObserver(ledger, this.#refusal.reject)
  }

  /** Runs the specs, or all. Returns those that were not begun because Cypress had to be ended. */
  async run(specs: string[] | undefined): Promise<{ left: string[]; ending: Ending }> {
    const { launch, ledger } = this
    const observer = this.#observer
    const spec = specs?.map(asPattern).join(',')
    this.#cypress = await CypressProcess.start(
      launch,
      { spec },
      {
        configured: (config) => this.#configured(config),
        handle: (event, args) => this.#handle(event, args),
        served: (file, bundle) => observer.places.served(file, bundle),
      },
    )
    void this.#cypress.unhooked.then(() => observer.cannotObserve(UNHOOKED))
    const over = new AbortController()
    try {
      const trouble = await Promise.race<Trouble | undefined>([
        this.#refusal.promise,
        this.#cypress.ended.then(() => undefined),
        untilAborted(ledger, over.signal),
        untilHang(() => observer.recorder?.page, launch, over.signal),
      ])
      const ending = await this.#cypress.kill()
      ledger.learnCloudRun(ending.result?.runUrl)
      const hasRun = !!ending.result?.runs
      if (hasRun && !this.config) await observer.takeResult(ending.result!)
      const refusal = !trouble && !hasRun && ending.result && !wasKilled(ending.result)
      if (refusal || (!trouble && !hasRun && !observer.begun.size)) {
        observer.recorder?.withdraw()
        throw startError(ending)
      }
      if (observer.recorder) await finishInTrouble(observer.recorder, trouble ?? CYPRESS_ENDED)
      return {
        left: hasRun || ledger.signal.aborted ? [] : observer.queue.filter((each) => !observer.begun.has(each)),
        ending,
      }
    } finally {
      over.abort()
      observer.close()
      await this.#cypress.kill()
    }
  }

  async #configured(config: ResolvedConfig) {
    this.#observer.configured((this.config = config))
    if (this.launch.testingType === 'e2e') await this.ledger.hooks.requireApp?.(config).catch(this.#refusal.reject)
    return { warm: false }
  }

  async #handle(event: LifecycleEvent, args: unknown[]): Promise<Outcome> {
    await this.#observer.before(event, args)
    const outcome = await this.#cypress.router.call('invoke', event, args)
    this.#observer.after(event, args, outcome.value, this.#cypress.electronPort)
    return outcome
  }
}
