import { resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Bundle, LifecycleEvent, Outcome } from '../config-process/protocol.ts'
import { compileError } from '../cypress-results.ts'
import { untilHang } from '../hang.ts'
import { contentsOf, filesOf, importsOf } from '../recording/imports.ts'
import type { Ledger } from '../recording/ledger.ts'
import { SpecRecorder } from '../recording/spec.ts'
import { handlerError } from '../start-errors.ts'
import { CYPRESS_ENDED, finishInTrouble, never, untilAborted, type Trouble } from '../trouble.ts'
import { refile, type Screenshot } from './assets.ts'
import { NeedsCold, NeedsLog, type Turn, type WarmCypress } from './cypress.ts'
import type { SpecObject } from './handler-args.ts'
import type { Leftovers, RunnerPage } from './runner-page.ts'

/** From the runner's being let into a spec to its list of tests. */
const LOAD_MS = 120_000

/** One spec in a warm Cypress. */
export class SpecTurn implements Turn {
  readonly recorder: SpecRecorder
  readonly screenshots: object[] = []
  /** Whether the page loaded the spec, and so has to be cleaned. */
  hasLoaded = false
  /** Set when the spec was stopped before it did anything, as it has to start at the runner's home. */
  mustStartOver = false
  #usesTop = false
  #opening?: string | null
  /** The project's `before:spec` would notice a reload that is left out. */
  #isAnnounced = false
  /** What the page says while it is open whether the spec may go on. */
  #heldBack?: Parameters<Turn['receive']>[]
  #afterSpec?: () => Promise<unknown>
  readonly #files: string[]
  readonly #bundles: Promise<Bundle[]>
  /** Settled when the spec is not to run. */
  readonly #stop = Promise.withResolvers<undefined>()
  readonly #over = new AbortController()

  constructor(
    private readonly cypress: WarmCypress,
    private readonly ledger: Ledger,
    private readonly path: string,
    private readonly spec: SpecObject,
    /** Called when this spec's bundles are done, so that the next spec's can be made while it runs. */
    private readonly onCompiled: () => void,
  ) {
    const { launch, config, places, process } = cypress
    this.#files = launch.testingType === 'e2e' ? filesOf(launch.root, path, config) : []
    places.keepOnly(this.#files)
    this.#bundles = Promise.all(this.#files.map((file) => process.router.call('bundle', file))).catch(never)
    this.recorder = new SpecRecorder(ledger, path, places, () => cypress.browser)
  }

  get isThrottled(): boolean {
    return !!this.ledger.hooks.aroundSpec
  }

  /** Returns what cut the spec short, if something did. Cypress is then of no more use. */
  async run(page: RunnerPage): Promise<Trouble | undefined> {
    const { cypress, ledger, recorder } = this
    const { launch, config, places } = cypress
    const { signal } = this.#over
    cypress.turn = this
    cypress.specsRun++
    try {
      const trouble = await Promise.race<Trouble | undefined>([
        this.#drive(page).catch(() => sleep(500, CYPRESS_ENDED)),
        this.#stop.promise,
        cypress.untilTrouble(signal),
        untilAborted(ledger, signal),
        untilHang(() => page.session, launch, signal),
      ])
      if (trouble) {
        await Promise.all([finishInTrouble(recorder, trouble), cypress.close()])
        return trouble
      }
      if (this.mustStartOver) return void recorder.withdraw()
      if (this.hasLoaded && !this.#files.every(places.hasServed)) throw new NeedsCold('freshness could not be proved')
      await recorder.finish()
      ledger.hooks.onSpecEnd?.(recorder.result, importsOf(launch.root, this.path, config, places), config)
      return undefined
    } catch (error) {
      recorder.withdraw()
      throw error
    } finally {
      cypress.turn = undefined
      this.#over.abort()
    }
  }

  async #drive(page: RunnerPage): Promise<undefined> {
    const { cypress, ledger, recorder } = this
    const announced = cypress.takeHeadStart(this.spec)
    cypress.browser!.setPlan({ ...ledger.plan, filters: pick(ledger.plan.filters, this.path), spec: this.spec })
    const [afterSpec] = await Promise.all([
      ledger.hooks.aroundSpec?.(page.session),
      cypress.process.router.call('compile', this.#files),
    ])
    this.#afterSpec = afterSpec
    const { awayAt } = page
    this.#opening = awayAt
    if (awayAt) this.#heldBack = []
    if (announced) await this.#letIn(announced)
    const starting = announced ? page.call('resume', !!awayAt) : page.call('start', cypress.supportFile, !!awayAt)
    const opening = await starting.catch(() => null)
    // A spec that did not compile never opens, so its answer comes only when the page goes.
    if (this.#over.signal.aborted) return
    this.#opening = opening
    this.mustStartOver = !!awayAt && opening !== awayAt
    if (this.mustStartOver) return void (await afterSpec?.())
    for (const said of this.#heldBack ?? []) recorder.receive(...said)
    this.#heldBack = undefined
    await recorder.ended
    await Promise.all([cypress.browser!.settle(), afterSpec?.()])
  }

  leftovers(endsRun: boolean): Leftovers {
    const opening = this.#isAnnounced ? null : this.#opening
    return { automations: this.recorder.automations, usesTop: this.#usesTop, opening, endsRun }
  }

  receive(...said: Parameters<Turn['receive']>): void {
    if (this.#heldBack) this.#heldBack.push(said)
    else this.recorder.receive(...said)
  }

  handle(event: LifecycleEvent, args: unknown[]): Promise<Outcome> {
    if (event === 'before:spec') return this.#letIn(args)
    return event === 'after:screenshot' ? this.#keep(args[0] as Screenshot) : Promise.resolve({})
  }

  async #letIn(args: unknown[]): Promise<Outcome> {
    const { cypress, recorder } = this
    const [bundles, { error }] = await Promise.all([
      this.#bundles,
      cypress.process.router.call('invoke', 'before:spec', args),
    ])
    this.#isAnnounced = error !== undefined
    this.onCompiled()
    const broken = bundles.find((bundle) => bundle.error !== undefined)
    if (error) this.#stop.reject(handlerError('before:spec', error))
    if (broken) recorder.failWhole(compileError(broken.error!))
    const contents = error || broken ? [] : bundles.map(({ path }) => contentsOf(cypress.launch.root, path!))
    const needsLog = cypress.hidesLog && contents.some(({ usesLog }) => usesLog)
    if (needsLog) this.#stop.reject(new NeedsLog())
    if (error || broken || needsLog) {
      await this.#afterSpec?.()
      this.#stop.resolve(undefined)
      return never()
    }
    this.hasLoaded = true
    this.#usesTop = contents.some(({ usesTop }) => usesTop)
    sleep(LOAD_MS, undefined, { signal: this.#over.signal }).then(
      () =>
        recorder.isListed ||
        this.#heldBack?.length ||
        this.#stop.reject(new NeedsCold('the runner did not start the spec')),
      () => {},
    )
    return {}
  }

  async #keep(taken: Screenshot): Promise<Outcome> {
    const { launch, config, process } = this.cypress
    const overwrite = this.recorder.automations.findLast((each) => !each.includes('.')) === 'overwrite'
    const folder = resolve(launch.root, config.screenshotsFolder || '')
    const moved = refile(taken, this.spec.relativeToCommonRoot, folder, overwrite)
    const outcome = await process.router.call('invoke', 'after:screenshot', [moved])
    const shot = { ...moved, ...(outcome.value as object) } as Screenshot & Record<string, unknown>
    this.recorder.addScreenshot(shot.path)
    this.screenshots.push({
      name: shot.name ?? null,
      path: shot.path,
      takenAt: shot.takenAt,
      ...(shot.dimensions as object),
    })
    return outcome.error ? outcome : { value: shot }
  }
}

const pick = <T>(from: Record<string, T>, key: string) => (key in from ? { [key]: from[key]! } : {})
