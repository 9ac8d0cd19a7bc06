import { createHash } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import { createConnection } from 'node:net'
import { basename, join } from 'node:path'
import { Peer } from '../../platform/rpc.ts'
import { Bundler } from './bundler.ts'
import { Plugins } from './plugins.ts'
import {
  afterSetup,
  isLifecycle,
  LIFECYCLE_EVENTS,
  type Bundle,
  type LifecycleEvent,
  type Outcome,
} from './protocol.ts'
import type { OwnerApi, RouterApi, WorkerReport } from './protocol.ts'
import type { Message, Setup, Worker } from './worker.ts'

/** Stands between Cypress and the project's plugins. What it has no business with passes through. */
export class Router {
  readonly #owner: Peer<OwnerApi>
  readonly #plugins: Plugins
  /** The bundles of this run. */
  readonly #bundles = new Map<string, Promise<Bundle>>()
  #preprocessor?: WorkerReport['defaultPreprocessor']
  #bundler?: Bundler
  #isWarm = false

  constructor(
    address: string,
    private readonly bundleDir: string,
  ) {
    const api: { [Name in keyof RouterApi]: (...args: Parameters<RouterApi[Name]>) => unknown } = {
      invoke: (event, args) => this.#invoke(event, args),
      refresh: (envChanges) => this.#refresh(envChanges),
      retire: () => this.#plugins.retire(),
      compile: (files) => files.forEach((file) => void this.#bundle(file)),
      bundle: (file) => this.#bundle(file),
    }
    this.#owner = new Peer(createConnection(address), api)
    this.#plugins = new Plugins({ ...process.env }, (worker) => this.#adopt(worker), toCypress)
    this.#plugins.first.onMessage = (message) => void this.#fromFirstWorker(message)
    void this.#plugins.first.ready.then(({ event }) => event === 'ready' && toCypress({ event, args: [] }))
    process.on('message', (message: Message) => void this.#fromCypress(message))
    process.on('disconnect', () => process.exit())
    process.on('unhandledRejection', () => {})
  }

  #adopt(worker: Worker): void {
    const { pid } = worker.child
    if (pid) this.#owner.notify('guard', pid, true)
    void worker.exited.then((code) => {
      if (pid) this.#owner.notify('guard', pid, false)
      // Cypress must hear of it when the project's code ends its process.
      if (worker.onMessage) process.exit(code ?? 1)
    })
  }

  async #fromFirstWorker(message: Message): Promise<void> {
    const [body] = message.args
    if (message.event === 'loadConfig:reply') {
      this.#plugins.answers.initialConfig = (body as { initialConfig: string }).initialConfig
    }
    toCypress(
      message.event === 'setupTestingType:reply' ? { ...message, args: [await this.#setUp(body as Setup)] } : message,
    )
  }

  async #setUp(setup: Setup): Promise<Setup> {
    this.#plugins.first.setup = setup
    const [testingType, options] = this.#plugins.answers.setupArgs!
    const { warm, overrides } = await this.#owner.call(
      'configured',
      afterSetup(testingType, options, setup.setupConfig),
    )
    this.#isWarm = warm
    if (warm) this.#preprocessor = (await this.#plugins.inspect())?.defaultPreprocessor
    // Older versions do not know every event.
    const isWanted = (name: string) =>
      name !== 'after:browser:launch' || setup.registrations.some(({ event }) => event === name)
    return {
      ...setup,
      setupConfig: overrides ? { ...setup.setupConfig, ...overrides } : setup.setupConfig,
      registrations: [
        ...setup.registrations.filter(({ event }) => !isLifecycle(event)),
        ...LIFECYCLE_EVENTS.filter(isWanted).map((event) => ({ event, eventId: -1 })),
      ],
    }
  }

  async #fromCypress(message: Message): Promise<void> {
    const { answers, current, first } = this.#plugins
    if (message.event === 'setupTestingType') answers.setupArgs = message.args as never
    if (message.event === 'preprocessor:close' && this.#isWarm) return
    if (message.event === 'main:process:will:disconnect' && !current.onMessage) {
      return toCypress({ event: `${message.event}:ack`, args: [] })
    }
    if (message.event !== 'execute:plugins')
      return (message.event.startsWith('dev-server') ? first : current).send(message)

    const [event, { invocationId }, args] = message.args as [string, { invocationId: string }, unknown[]]
    const answering = this.#answer(event, args)
    if (!answering) return current.send(message)
    const { error = null, value = '__cypress_undefined__' } = await answering
    toCypress({ event: `promise:fulfilled:${invocationId}`, args: [error, value] })
  }

  #answer(event: string, args: unknown[]): Promise<Outcome> | undefined {
    if (isLifecycle(event)) return this.#owner.call('handle', event, args)
    if (event === 'file:preprocessor') return this.#serve(args[0] as { filePath: string })
    return event === 'dev-server:start' && this.#isWarm ? this.#startDevServer(args) : undefined
  }

  async #invoke(event: LifecycleEvent, args: unknown[]): Promise<Outcome> {
    const outcome = await this.#plugins.current.invoke(event, args)
    if (event.endsWith(':browser:launch')) this.#plugins.answers.launch.set(event, { args, outcome })
    return outcome
  }

  async #startDevServer(args: unknown[]): Promise<Outcome> {
    await this.#plugins.first.request('cyscope:watch-vite')
    const outcome = await this.#plugins.first.invoke('dev-server:start', args)
    this.#plugins.devServer = await this.#plugins.inspect()
    this.#owner.notify('devServerStarted', !!this.#plugins.devServer?.canRefreshDevServer)
    return outcome
  }

  async #refresh(envChanges: Record<string, string | null>): Promise<string | undefined> {
    this.#bundles.clear()
    const setting = this.#bundler?.changedSetting()
    if (setting) return `${basename(setting)} changed`
    const before = this.#plugins.current
    const reason = await this.#plugins.refresh(envChanges)
    if (reason || before === this.#plugins.current) return reason
    return (await this.#plugins.agreesOnLaunch()) ? undefined : 'the browser’s launch options changed'
  }

  #outputFor(file: string): string {
    return join(this.bundleDir, createHash('sha256').update(file).digest('hex').slice(0, 16), basename(file))
  }

  /** Undefined when the project has a preprocessor of its own, or Cypress's is not one that `Bundler` knows. */
  #ownBundler(): Bundler | undefined {
    try {
      if (this.#preprocessor) this.#bundler ??= new Bundler(this.#preprocessor)
    } catch {
      this.#preprocessor = undefined
    }
    return this.#bundler
  }

  #bundle(file: string): Promise<Bundle> {
    const compile = async (): Promise<Bundle> => {
      const outputPath = this.#outputFor(file)
      const bundler = this.#ownBundler()
      if (bundler) return bundler.bundle(file, outputPath)
      const { error, value } = await this.#plugins.preprocess({ filePath: file, outputPath, shouldWatch: false })
      return error ? { error: error.message } : { path: value as string }
    }
    if (!this.#bundles.has(file)) this.#bundles.set(file, compile())
    return this.#bundles.get(file)!
  }

  async #serve(request: { filePath: string }): Promise<Outcome> {
    const { filePath } = request
    const outcome = this.#isWarm
      ? { value: (await this.#bundles.get(filePath))?.path }
      : await this.#plugins.current.invoke('file:preprocessor', [request])
    if (typeof outcome.value === 'string') this.#owner.notify('served', filePath, outcome.value)
    if (outcome.value || !this.#isWarm) return outcome
    // Cypress compiles ahead of a warm run's choice. An error would stop its runner for good.
    const refusal = join(this.bundleDir, 'refusal.js')
    writeFileSync(
      refusal,
      "throw new Error('Cypress asked for another file than the spec. It cannot run a spec with % or # in its path.')",
    )
    return { value: refusal }
  }
}

function toCypress(message: Message): void {
  if (process.connected) process.send!(message)
}
