import type { Probes } from '../../cdp/probes/registry.ts'
import { optional, within, type CdpSession } from '../../cdp/session.ts'
import { messageOf, UserError } from '../../platform/errors.ts'
import type { PageMessage } from '../../recorder/cypress/messages.ts'
import type { Store } from '../../store/store.ts'
import { debugPortOf, RunnerBrowser } from '../browser.ts'
import type { LifecycleEvent, Outcome, ResolvedConfig } from '../config-process/protocol.ts'
import { compileError } from '../cypress-results.ts'
import type { Launch } from '../launch.ts'
import { callControl } from '../page-control.ts'
import { CypressProcess } from '../process.ts'
import { Ledger, PATIENCE_MS, type RunDetails } from '../recording/ledger.ts'
import { isWindowUrl } from '../runner-layout.ts'
import { CRASH } from '../trouble.ts'
import { WINDOW_KEY, type WindowControl } from './control.ts'
import { OpenRun } from './run.ts'

const ANSWER_MS = 10_000

export interface OpenHooks {
  probes: Probes
  onConfig(config: ResolvedConfig): Promise<unknown>
  /** The window is gone, or a new one is coming. */
  onWindowGone(): void
}

/** A `cypress open`, which only watches: each run that starts in its window is stored. */
export class OpenCypress {
  process!: CypressProcess
  config?: ResolvedConfig
  browser?: RunnerBrowser
  browserDetails?: RunDetails['browser']
  /** The newest. */
  run?: OpenRun
  /** Why the newest run could not be stored. */
  fault?: string
  #env?: PageMessage
  #didNotCompile = false

  constructor(
    readonly launch: Launch,
    private readonly store: Store,
    private readonly hooks: OpenHooks,
  ) {}

  async start(options: object): Promise<void> {
    const configured = async (config: ResolvedConfig) => {
      await optional(this.hooks.onConfig((this.config = config)))
      return { warm: false }
    }
    const handle = (event: LifecycleEvent, args: unknown[]) => this.#handle(event, args)
    this.process = await CypressProcess.start(this.launch, options, { configured, handle }, 'open')
    void this.process.ended.then(() => this.close())
  }

  async #handle(event: LifecycleEvent, args: unknown[]): Promise<Outcome> {
    const outcome = await this.process.router.call('invoke', event, args)
    if (event === 'after:screenshot') {
      this.#running?.recorder.addScreenshot({ ...(args[0] as { path: string }), ...(outcome.value as object) }.path)
    }
    if (event === 'before:browser:launch') {
      this.browserDetails = args[0] as RunDetails['browser']
      this.#observe(debugPortOf(args, outcome.value, this.process.electronPort))
    }
    return outcome
  }

  get #running(): OpenRun | undefined {
    return this.run?.ending ? undefined : this.run
  }

  #windowGone(): void {
    void this.run?.end('cancelled')
    this.hooks.onWindowGone()
  }

  #observe(port: number | undefined): void {
    this.#windowGone()
    // Electron is Cypress itself, and stays when its window closes.
    if (port === this.process.electronPort && port === this.browser?.port) return
    this.browser?.close()
    this.browser = undefined
    if (port === undefined) return
    const browser = (this.browser = new RunnerBrowser(port, {
      root: this.launch.root,
      scripts: ['cypress.page.js', 'window.page.js'],
      probes: this.hooks.probes,
      sink: () => (this.run?.record.state === 'running' ? this.run.recorder.trace : undefined),
      onMessage: (message, page) => this.#receive(message, page, browser),
      onCrash: () => void this.run?.end('finished', CRASH),
      onClose: (page) => page === this.run?.recorder.page && this.#windowGone(),
    }))
    browser.setPlan({ filters: {}, patienceMs: PATIENCE_MS })
    void browser.connection.then((connection) =>
      connection?.closed.then(() => browser === this.browser && this.#windowGone()),
    )
  }

  #receive(message: PageMessage, page: CdpSession, browser: RunnerBrowser): void {
    // It comes before the list of tests, and so before its run.
    if (message.type === 'env') this.#env = message
    if (message.type === 'script-error') {
      this.#begin(message.spec, page, browser)
      this.#running?.recorder.failWhole(compileError(message.message))
      this.#didNotCompile = true
      return void this.run?.end('finished')
    }
    if (message.type === 'tests') {
      const isAftermath = this.#didNotCompile && !message.declared && message.spec === this.run?.spec
      this.#didNotCompile = false
      if (!isAftermath && !(message.isResumed && this.#running)) this.#begin(message.spec, page, browser)
    }
    const run = this.#running
    run?.receive(message, page)
    if (message.type === 'spec-end') void run?.end(message.isStopped ? 'cancelled' : 'finished')
    if (message.type === 'tests' && !message.declared) void run?.end('finished')
  }

  #begin(spec: string, page: CdpSession, browser: RunnerBrowser): void {
    const { launch, store, config, browserDetails } = this
    void this.run?.end('cancelled')
    try {
      store.prune()
      const writer = store.createRun('test')
      const ledger = new Ledger(launch.root, writer, new AbortController().signal, { filters: {} })
      writer.record.mode = 'warm'
      writer.redactor.learnNamed(launch.env)
      ledger.note('in cypress open')
      if (config) ledger.learnConfig(config)
      ledger.learnDetails({ browser: browserDetails, cypressVersion: launch.install.version })
      this.run = new OpenRun(ledger, spec, browser)
      if (this.#env) this.run.receive(this.#env, page)
      this.fault = undefined
    } catch (error) {
      this.fault = messageOf(error)
    }
  }

  /** The tab in which the person runs specs, if there is one. */
  page = async (): Promise<CdpSession | undefined> =>
    within(ANSWER_MS, this.browser?.runner(isWindowUrl) ?? Promise.resolve(undefined))

  async requirePage(): Promise<CdpSession> {
    const page = await this.page()
    if (page) return page
    throw new UserError(
      this.browserDetails && !this.browser
        ? `${this.browserDetails.name} cannot be observed. Start Chrome, Edge or Electron from the Cypress window.`
        : 'Cypress has no browser open. Start one from its window, or `window close` and `open -- --e2e --browser NAME`.',
    )
  }

  async call<Name extends keyof WindowControl>(name: Name, ...args: Parameters<WindowControl[Name]>) {
    const calling = callControl<Awaited<ReturnType<WindowControl[Name]>>>(
      await this.requirePage(),
      WINDOW_KEY,
      name,
      args,
    )
    const answer = await within(
      ANSWER_MS,
      calling.then((value) => ({ value })),
    )
    if (!answer)
      throw new UserError('The window does not answer. It may be paused in the debugger, or in an endless loop.')
    return answer.value
  }

  async close(): Promise<void> {
    this.#windowGone()
    this.browser?.close()
    await Promise.all([this.run?.ending, this.process?.kill()])
  }
}
