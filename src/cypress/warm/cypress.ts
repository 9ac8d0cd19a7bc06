import { EventEmitter, once } from 'node:events'
import { basename, relative } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { within, type CdpSession } from '../../cdp/session.ts'
import { residentPages } from '../../platform/process-facts.ts'
import { Stamps } from '../../platform/stamps.ts'
import { isOlder } from '../../platform/versions.ts'
import type { PageMessage } from '../../recorder/cypress/messages.ts'
import { debugPortOf, RunnerBrowser } from '../browser.ts'
import type { LifecycleEvent, Outcome, ResolvedConfig } from '../config-process/protocol.ts'
import type { Launch } from '../launch.ts'
import { CypressProcess, UNHOOKED } from '../process.ts'
import type { Ledger, RunDetails } from '../recording/ledger.ts'
import { Places } from '../recording/places.ts'
import type { SpecRecorder } from '../recording/spec.ts'
import { startError } from '../start-errors.ts'
import { CRASH, CYPRESS_ENDED, never, type Trouble } from '../trouble.ts'
import type { SpecObject } from './handler-args.ts'
import { leanBrowser } from './lean-browser.ts'
import { RunnerPage, type Leftovers } from './runner-page.ts'
import { coldByConfig, envChanges, isStartupVariable, startupFiles } from './sameness.ts'

const PARK_MS = 90_000
const CLEAN_MS = 90_000
const PREPARE_MS = 20_000
/** Cypress's server and the compiler grow a little with each spec. */
const SPECS_BEFORE_RECYCLING = 400
const MAX_GROWTH = 1.8

/** A warm run would not be the same as a cold one. The message says why in a few words. */
export class NeedsCold extends Error {}

/** The spec reads the command log, which this Cypress does not draw. */
export class NeedsLog extends Error {}

interface WarmOptions {
  /** Settings that win even over `setupNodeEvents`. */
  overrides?: object
  drawsLog?: boolean
}

/** The spec that is running. */
export interface Turn {
  recorder: SpecRecorder
  isThrottled: boolean
  receive(message: PageMessage, page: CdpSession): void
  handle(event: LifecycleEvent, args: unknown[]): Promise<Outcome>
}

/**
 * A `cypress run` that never ends. Its runner asks for `before:spec` each time that it is about to load a spec, and
 * between specs gets no answer: it is parked.
 */
export class WarmCypress {
  readonly places: Places
  /** Drawing the command log is a large part of a test's time, and in a headless run nobody sees it. */
  readonly hidesLog: boolean
  process!: CypressProcess
  config!: ResolvedConfig
  details!: RunDetails
  browser?: RunnerBrowser
  turn?: Turn
  /** The variables that differ from those it started with. `cy.exec` still has the old ones. */
  changedVariables: string[] = []
  specsRun = 0
  /** False from when a run takes it until that run has ended. */
  isIdle = false
  #page?: Promise<RunnerPage>
  readonly #events = new EventEmitter().setMaxListeners(0)
  readonly #stamps: Stamps[]
  #cleaning: Promise<unknown> = Promise.resolve()
  #trouble?: Trouble
  #isParked = false
  /** `announced` is what Cypress gave `before:spec`. The project's handler gets it if the spec is run. */
  #headStart?: { spec: SpecObject; announced?: unknown[] }
  #freshPages?: number
  #canRefresh: boolean

  constructor(
    readonly launch: Launch,
    private readonly options: WarmOptions = {},
  ) {
    this.places = new Places(launch.root)
    this.hidesLog = !options.drawsLog && !launch.options.headed && !isOlder(launch.install.version ?? '13', '13')
    this.#stamps = [new Stamps(startupFiles(launch), Infinity)]
    this.#canRefresh = launch.testingType === 'e2e'
  }

  get isUsable(): boolean {
    return !this.#trouble && this.specsRun < SPECS_BEFORE_RECYCLING
  }

  /** Whether another Cypress of this project would want a port that this one holds. */
  get holdsFixedPort(): boolean {
    const { CYPRESS_REMOTE_DEBUGGING_PORT: port, ELECTRON_EXTRA_LAUNCH_ARGS: args } = this.launch.env
    return !!(port || args?.includes('debugging-port') || this.config.port || this.launch.testingType !== 'e2e')
  }

  /** The spec that the runner has opened ahead of a run. */
  get heldSpec(): string | undefined {
    return this.#headStart?.announced && this.#headStart.spec.name
  }

  /** As the runner names it. A dev server compiles its own. */
  get supportFile(): string | null {
    const { supportFile } = this.config
    return supportFile && this.launch.testingType === 'e2e' ? relative(this.launch.root, supportFile) : null
  }

  /** Resolves when Cypress has read its config and would begin its run. */
  async boot(ledger: Ledger): Promise<void> {
    const { launch } = this
    const booted = once(this.#events, 'booted')
    const refuse = (error: unknown) => this.#events.listenerCount('error') && this.#events.emit('error', error)
    this.process = await CypressProcess.start(
      launch,
      { exit: false, ...(this.hidesLog && { runnerUi: false }) },
      {
        configured: async (config) => {
          this.config = config
          ledger.learnConfig(config)
          const reason = coldByConfig(config)
          if (reason) refuse(new NeedsCold(reason))
          else if (launch.testingType === 'e2e') await ledger.hooks.requireApp?.(config).catch(refuse)
          const { overrides } = this.options
          return { warm: true, overrides: config.video ? { ...overrides, video: false } : overrides }
        },
        handle: (event, args) => this.#handle(event, args, ledger.hooks.probes),
        served: (file, bundle) => this.places.served(file, bundle),
        devServerStarted: (canRefresh) => void (this.#canRefresh = canRefresh),
      },
    )
    void this.process.unhooked.then(() => refuse(new NeedsCold(UNHOOKED)))
    void this.process.ended.then((ending) => {
      this.#fail(CYPRESS_ENDED)
      this.browser?.close()
      refuse(startError(ending))
    })
    if (this.#trouble) await this.process.kill()
    await booted
    if (!this.#canRefresh) throw new NeedsCold('this dev server may serve old code')
    if (this.details.browser?.family !== 'chromium') throw new NeedsCold(this.details.browser?.name ?? 'this browser')
    this.#stamps.push(new Stamps([this.details.browser.path], Infinity))
  }

  async #handle(event: LifecycleEvent, args: unknown[], probes: Ledger['hooks']['probes']): Promise<Outcome> {
    if (event === 'before:run') {
      this.details = args[0] as RunDetails
      this.#events.emit('booted')
      // The project's own `before:run` comes before the browser's launch.
      await once(this.#events, 'launch')
      return {}
    }
    if (event.endsWith(':browser:launch')) {
      if (event === 'before:browser:launch' && this.browser) this.#fail(CRASH)
      const outcome = await this.process.router.call('invoke', event, args)
      if (!this.browser) this.#observe(debugPortOf(args, outcome.value, this.process.electronPort), probes)
      return event === 'before:browser:launch' ? leanBrowser(args, outcome) : outcome
    }
    if (event === 'before:spec') await this.browser?.beforeSpec()
    if (this.turn) return this.turn.handle(event, args)
    if (event !== 'before:spec') return {}
    if (this.#headStart && !this.#headStart.announced) {
      this.#headStart.announced = args
      return {}
    }
    this.#headStart = undefined
    this.#isParked = true
    this.#events.emit('parked')
    return never()
  }

  #observe(port: number | undefined, probes: Ledger['hooks']['probes']): void {
    if (port === undefined) return
    this.browser = new RunnerBrowser(port, {
      root: this.launch.root,
      // In this order, the snapshot of shared objects is taken before the recorder hooks into them.
      scripts: ['runner.page.js', 'cypress.page.js'],
      probes,
      sink: () => this.turn?.recorder.trace,
      onMessage: (message, page) => this.turn?.receive(message, page),
      skipsLoad: () => !this.turn?.isThrottled,
      onCrash: () => this.#fail(CRASH),
    })
    void this.browser.connection.then((connection) => connection?.closed.then(() => this.#fail(CRASH)))
  }

  #fail(trouble: Trouble): void {
    this.#trouble ??= trouble
    this.#events.emit('trouble', this.#trouble)
  }

  /** Resolves when this Cypress can run no more, unless `until` comes first. */
  async untilTrouble(until: AbortSignal): Promise<Trouble> {
    return this.#trouble ?? (await once(this.#events, 'trouble', { signal: until }).catch(never))[0]
  }

  /** The runner, parked and clean. The first call launches the browser. */
  async page(): Promise<RunnerPage> {
    await this.#cleaning
    return (this.#page ??= this.#openPage())
  }

  async #openPage(): Promise<RunnerPage> {
    const nextPark = async () => void (await once(this.#events, 'parked'))
    this.#events.emit('launch')
    if (!this.#isParked) await within(PARK_MS, nextPark())
    const session = this.#isParked && (await this.browser?.runner())
    const page = session && new RunnerPage(session, nextPark)
    if (page && (await page.open().catch(() => false))) return page
    throw new NeedsCold('an unknown runner page')
  }

  /** Works in the background: the next spec waits for it, the reply does not. `likely` is the spec to expect. */
  clean(after: Leftovers, likely?: SpecObject): void {
    const cleanAndPrepare = async (page: RunnerPage) => {
      if (!(await page.clean(after))) return false
      // A command log would spin for as long as the spec is held.
      const canHold = this.isIdle && this.hidesLog && this.launch.testingType === 'e2e'
      return !likely || !canHold || within(PREPARE_MS, this.#prepare(page, likely))
    }
    const cleaning = this.page().then((page) => within(CLEAN_MS, cleanAndPrepare(page)))
    const over = new AbortController()
    this.#cleaning = Promise.race([cleaning.catch(() => false), this.untilTrouble(over.signal).then(() => false)])
      .then((isClean) => (isClean && !(after.endsRun && this.#hasGrown()) ? undefined : this.close()))
      .finally(() => over.abort())
  }

  /** Making a spec's frames is most of the time that Cypress takes to start it, and needs none of its code. */
  async #prepare(page: RunnerPage, spec: SpecObject): Promise<true> {
    this.#headStart = { spec }
    this.browser!.setPlan({ filters: {}, spec })
    await page.call('prepare', this.supportFile)
    return true
  }

  /** The arguments for `before:spec`, if the runner holds this spec. Any other that it holds is given up. */
  takeHeadStart(spec: SpecObject): unknown[] | undefined {
    const held = this.#headStart
    this.#headStart = undefined
    return isDeepStrictEqual(held?.spec, spec) ? held!.announced : undefined
  }

  #hasGrown(): boolean {
    const pages = residentPages(this.process.pid!) ?? 0
    return pages > (this.#freshPages ??= pages) * MAX_GROWTH
  }

  async isClean(): Promise<boolean> {
    await this.#cleaning
    return !this.#trouble
  }

  /** Readies it for a run with fresh plugins. Returns why it cannot serve that run, if so. */
  async refresh(launch: Launch): Promise<string | undefined> {
    const { env, ...wanted } = launch
    const { env: firstEnv, ...started } = this.launch
    if (JSON.stringify(wanted) !== JSON.stringify(started)) return 'other options'
    const changes = envChanges(firstEnv, env)
    this.changedVariables = Object.keys(changes)
    const variable = this.changedVariables.find((name) => isStartupVariable(name) || launch.testingType !== 'e2e')
    if (variable) return `${variable} changed`
    const file = this.#stamps.map((stamps) => stamps.changed()).find(Boolean)
    if (file) return `${basename(file)} changed`
    if (!this.isUsable) return 'it had ended'
    const [reason, isClean] = await Promise.all([
      this.process.router.call('refresh', changes).catch(() => 'it had ended'),
      this.isClean(),
    ])
    return isClean ? reason : 'it had ended'
  }

  async close(): Promise<void> {
    this.#fail(CYPRESS_ENDED)
    this.browser?.close()
    await this.process?.kill()
  }
}
