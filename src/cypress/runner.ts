import { UserError } from '../platform/errors.ts'
import type { SpecPatterns } from '../source/find-specs.ts'
import { findSpecs } from '../source/find-specs.ts'
import { ColdRun } from './cold.ts'
import type { ResolvedConfig } from './config-process/protocol.ts'
import type { Launch } from './launch.ts'
import { CypressProcess, UNHOOKED } from './process.ts'
import type { Ledger } from './recording/ledger.ts'
import { startError } from './start-errors.ts'
import { never, untilAborted } from './trouble.ts'
import { NeedsCold, NeedsLog, WarmCypress } from './warm/cypress.ts'
import { runWarm, usesExec, type SpecQueue } from './warm/run.ts'
import { coldByCall, coldByConfig } from './warm/sameness.ts'

/** Picks the specs to run. `list` gives all that the config has, and may have to start Cypress. Undefined is all. */
export type Choose = (list: () => Promise<string[]>, isWarm: boolean) => Promise<string[] | undefined>

export interface RunOptions {
  cold?: boolean
  workers?: number
  /** The spec patterns, when they are known without Cypress. */
  patterns?: SpecPatterns
}

/** The config as Cypress resolves it, from a Cypress that is ended as soon as it has. */
export async function resolveConfig(launch: Launch, signal: AbortSignal): Promise<ResolvedConfig> {
  let found: ResolvedConfig | undefined
  const cypress: CypressProcess = await CypressProcess.start(
    launch,
    {},
    {
      configured(config) {
        found = config
        void cypress.kill()
        return never()
      },
    },
  )
  const kill = () => void cypress.kill()
  signal.addEventListener('abort', kill)
  const ending = await Promise.race([cypress.ended, cypress.unhooked])
  await cypress.kill()
  signal.removeEventListener('abort', kill)
  if (!ending) throw new UserError(`${UNHOOKED} to read its config. Update cyscope, or \`run\` specs by their paths.`)
  if (!found) throw startError(ending)
  return found
}

/** Runs specs warm where that is the same as cold, and keeps the warm Cypress processes. One run at a time. */
export class Runner {
  /** By testing type and worker. */
  readonly #warm = new Map<string, WarmCypress>()
  /** Why a launch went cold, so that the next does not start a warm Cypress only to end it. */
  readonly #coldBecause = new Map<string, string>()
  #drawsLog = false

  get warm(): WarmCypress[] {
    return [...this.#warm.values()].filter((each) => each.isUsable && each.config)
  }

  async run(launch: Launch, ledger: Ledger, choose: Choose, options: RunOptions): Promise<void> {
    const { record } = ledger.writer
    const key = JSON.stringify([launch.testingType, launch.options.browser, launch.options.configFile, launch.install])
    let reason = options.cold ? '' : (coldByCall(launch) ?? this.#coldBecause.get(key))
    const queue: SpecQueue = { all: [], waiting: [] }
    if (reason === undefined) {
      try {
        record.mode ??= 'warm'
        return await this.#runWarm(launch, ledger, choose, queue, options.workers ?? 1)
      } catch (error) {
        const keeps = error instanceof UserError && !queue.hasBegun
        if (!keeps) await this.#closeAll(launch)
        if (!(error instanceof NeedsCold)) throw error
        this.#coldBecause.set(key, (reason = error.message))
      }
    }
    record.mode = 'cold'
    await Promise.all(this.warm.map((each) => each.holdsFixedPort && each.close()))
    if (reason) ledger.note(`cold: ${reason}`)
    const list = async () => findSpecs(launch.root, options.patterns ?? (await resolveConfig(launch, ledger.signal)))
    const specs = queue.hasBegun ? queue.waiting : await choose(list, false)
    const config = await runCold(launch, ledger, specs, options.workers ?? 1, list)
    if (reason?.endsWith('reporter') && config && !coldByConfig(config)) this.#coldBecause.delete(key)
  }

  async #runWarm(launch: Launch, ledger: Ledger, choose: Choose, queue: SpecQueue, workers: number): Promise<void> {
    const first = await this.#ready(launch, ledger, 0)
    if (!first) return
    try {
      const list = () => findSpecs(launch.root, first.config)
      queue.all = (await choose(list, true)) ?? (await list())
      queue.waiting = [...queue.all]
      if (!queue.all.length) return
      const work = async (slot: number, ready?: WarmCypress) => {
        for (let cypress = ready; queue.waiting.length && !ledger.signal.aborted; cypress = undefined) {
          cypress ??= await this.#ready(launch, ledger, slot)
          if (cypress?.changedVariables.length && (await usesExec(cypress, queue.all))) await cypress.close()
          else if (cypress) await runWarm(cypress, ledger, queue).catch((error) => this.#drawLogOn(error, cypress!))
        }
      }
      const slots = Array.from({ length: Math.min(workers, queue.all.length) }, (_, slot) => slot)
      await allOrFirstError(slots.map((slot) => work(slot, slot ? undefined : first)))
    } finally {
      // After the reply.
      setTimeout(() => this.warm.forEach((each) => each.isIdle && each.process.router.notify('retire')))
      for (const each of this.#warm.values()) each.isIdle = true
    }
  }

  async #drawLogOn(error: unknown, cypress: WarmCypress): Promise<void> {
    if (!(error instanceof NeedsLog)) throw error
    this.#drawsLog = true
    await cypress.close()
  }

  /** A warm Cypress that is as a new one would be. Undefined when the run was cancelled meanwhile. */
  async #ready(launch: Launch, ledger: Ledger, slot: number): Promise<WarmCypress | undefined> {
    const key = `${launch.testingType} ${slot}`
    const over = new AbortController()
    const prepare = async () => {
      const known = this.#warm.get(key)
      if (known) known.isIdle = false
      if (known && (await known.refresh(launch)) === undefined) {
        if (launch.testingType === 'e2e') await ledger.hooks.requireApp?.(known.config)
        return known
      }
      await known?.close()
      if (over.signal.aborted) return undefined
      const cypress = new WarmCypress(launch, { drawsLog: this.#drawsLog })
      this.#warm.set(key, cypress)
      await cypress.boot(ledger).catch(async (error) => {
        await cypress.close()
        throw error
      })
      return cypress
    }
    try {
      return await Promise.race([prepare(), untilAborted(ledger, over.signal).then(() => undefined)])
    } finally {
      over.abort()
      if (ledger.signal.aborted) await this.#warm.get(key)?.close()
    }
  }

  async #closeAll(launch?: Launch): Promise<void> {
    const closing = [...this.#warm].filter(([key]) => key.startsWith(launch?.testingType ?? ''))
    for (const [key] of closing) this.#warm.delete(key)
    await Promise.all(closing.map(([, cypress]) => cypress.close()))
  }

  close(): Promise<void> {
    this.#coldBecause.clear()
    return this.#closeAll()
  }
}

/** Unlike `Promise.all`, it leaves no work running. */
async function allOrFirstError<T>(works: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(works)
  return Promise.all(works)
}

async function runCold(
  launch: Launch,
  ledger: Ledger,
  specs: string[] | undefined,
  workers: number,
  list: () => Promise<string[]>,
) {
  let config: ResolvedConfig | undefined
  async function work(share: string[] | undefined, trashes: boolean) {
    for (let left = share; left?.length !== 0 && !ledger.signal.aborted; trashes = false) {
      // Cypress runs a spec once however often it is named.
      const now = left && [...new Set(left)]
      const later = left?.filter((spec, index) => left!.indexOf(spec) !== index) ?? []
      const kept = { ...launch.options, config: { ...launch.options.config, trashAssetsBeforeRuns: false } }
      const cold = new ColdRun(trashes ? launch : { ...launch, options: kept }, ledger)
      left = [...(await cold.run(now)).left, ...later]
      config = cold.config
    }
  }
  const all = workers > 1 ? (specs ?? (await list())) : undefined
  const shares = all
    ? Array.from({ length: workers }, (_, slot) => all.filter((_, i) => i % workers === slot))
    : [specs]
  await allOrFirstError(shares.map((share, slot) => work(share, slot === 0)))
  return config
}
