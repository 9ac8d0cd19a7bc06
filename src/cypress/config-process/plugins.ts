import { isDeepStrictEqual } from 'node:util'
import type { Stamps } from '../../platform/stamps.ts'
import type { Env, Outcome, WorkerReport } from './protocol.ts'
import { Worker, type Message, type Setup } from './worker.ts'

type Report = WorkerReport & { stamps: Stamps }

/** What the first worker was asked and answered. Cypress has acted on it, so a later worker must agree. */
export interface FirstAnswers {
  initialConfig?: string
  setupArgs?: [testingType: string, options: Record<string, unknown>]
  launch: Map<string, { args: unknown[]; outcome: Outcome }>
}

const essenceOf = (setup?: Setup) => [setup?.setupConfig, setup?.registrations]

/** The worker that holds the project's plugins, which is replaced for each warm run. */
export class Plugins {
  readonly first: Worker
  readonly answers: FirstAnswers = { launch: new Map() }
  current: Worker
  /** Set when the first worker runs a dev server, and so has to stay. */
  devServer?: Report
  /** Set while the current worker has run none of the project's handlers, and so can serve again. */
  #reusable?: Report
  #spare?: Promise<{ worker: Worker; report?: Report; initialConfig?: string }>
  #retiring: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly env: Env,
    private readonly adopt: (worker: Worker) => void,
    private readonly relay: (message: Message) => void,
  ) {
    this.first = this.current = this.#start(env)
  }

  get #testingType(): string {
    return this.answers.setupArgs![0]
  }

  #start(env: Env): Worker {
    const worker = new Worker(env)
    this.adopt(worker)
    return worker
  }

  async inspect(): Promise<Report | undefined> {
    const report = await this.current.report(this.#testingType)
    this.#reusable = report?.hasSetup ? undefined : report
    return report
  }

  /** A preprocessor remembers its bundles, so a worker that has compiled never serves another run. */
  preprocess(file: object): Promise<Outcome> {
    this.#reusable = undefined
    return this.current.invoke('file:preprocessor', [file])
  }

  /** Loads the config, but leaves `setupNodeEvents` for the run, since it may act on the world. */
  async #prepare(env: Env) {
    if (!this.devServer || this.current !== this.first) await this.current.end()
    const worker = this.#start(env)
    const loaded = await worker.request<{ initialConfig: string }>('loadConfig')
    return { worker, initialConfig: loaded?.initialConfig, report: await worker.report(this.#testingType) }
  }

  retire(): void {
    if (!this.#reusable) this.#retiring = this.#spare ??= this.#prepare(this.current.env)
  }

  /** Why the run needs a new Cypress, if it does. */
  async refresh(envChanges: Record<string, string | null>): Promise<string | undefined> {
    await this.#retiring
    if (this.devServer) {
      if (this.devServer.stamps.changed() || !this.first.isAlive) return 'the dev server’s config changed'
      await this.first.request('cyscope:invalidate')
    }
    const env = { ...this.env }
    for (const [name, value] of Object.entries(envChanges)) env[name] = value ?? undefined
    const isCurrent = (worker: Worker, report?: Report) =>
      worker.isAlive && isDeepStrictEqual(worker.env, env) && !!report && !report.stamps.changed()
    if (isCurrent(this.current, this.#reusable)) return undefined

    let next = await this.#spare
    this.#spare = undefined
    if (!next || !isCurrent(next.worker, next.report)) {
      await next?.worker.end()
      next = await this.#prepare(env)
    }
    const { worker, initialConfig, report } = next
    this.current = worker
    this.#reusable = report?.hasSetup ? undefined : report
    if (initialConfig !== this.answers.initialConfig) return 'the config changed'
    worker.setup = await worker.request<Setup>('setupTestingType', ...this.answers.setupArgs!)
    if (!isDeepStrictEqual(essenceOf(worker.setup), essenceOf(this.first.setup))) return 'the plugins changed'
    worker.onMessage = this.relay
    return undefined
  }

  /** Whether the fresh plugins would launch the browser as it was launched. */
  async agreesOnLaunch(): Promise<boolean> {
    for (const [event, { args, outcome }] of this.answers.launch) {
      if (!isDeepStrictEqual(await this.current.invoke(event, args), outcome)) return false
    }
    return true
  }
}
