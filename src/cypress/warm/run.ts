import type { LifecycleEvent } from '../config-process/protocol.ts'
import { contentsOf, filesOf } from '../recording/imports.ts'
import type { Ledger } from '../recording/ledger.ts'
import { handlerError, startError } from '../start-errors.ts'
import { untilAborted } from '../trouble.ts'
import { trashAssets } from './assets.ts'
import type { WarmCypress } from './cypress.ts'
import { commonRoot, publicSpec, runReport, specObject, specReport } from './handler-args.ts'
import { SpecTurn } from './turn.ts'

/** The specs of a run that no Cypress has begun yet. Workers share one. */
export interface SpecQueue {
  all: string[]
  waiting: string[]
  /** Set by the first Cypress that begins, since a second must not empty the folders that the first is filling. */
  hasBegun?: boolean
}

/** Whether one of the specs runs programs, which would get the environment that Cypress started with. */
export async function usesExec({ launch, config, process }: WarmCypress, specs: string[]): Promise<boolean> {
  if (specs.length > 3) return true
  const files = new Set(specs.flatMap((spec) => filesOf(launch.root, spec, config)))
  const bundles = await Promise.all([...files].map((file) => process.router.call('bundle', file)))
  return bundles.some(({ path }) => path && contentsOf(launch.root, path).usesExec)
}

/** Runs specs from the queue as one `cypress run` would, until it is empty or this Cypress is of no more use. */
export async function runWarm(cypress: WarmCypress, ledger: Ledger, queue: SpecQueue): Promise<void> {
  const { launch, config, details } = cypress
  const { router } = cypress.process
  const common = commonRoot(queue.all)
  const over = new AbortController()
  const interrupted = Promise.race([untilAborted(ledger, over.signal), cypress.untilTrouble(over.signal)]).then(
    () => {},
  )
  const compile = (spec?: string) =>
    spec && launch.testingType === 'e2e' && router.notify('compile', filesOf(launch.root, spec, config))
  async function invoke(event: LifecycleEvent, ...args: unknown[]) {
    const outcome = await Promise.race([router.call('invoke', event, args).catch(() => {}), interrupted])
    if (outcome?.error) throw handlerError(event, outcome.error)
  }

  try {
    compile(queue.waiting[0])
    ledger.learnDetails(details)
    ledger.learnConfig(config)
    if (config.video) ledger.note('no video in a warm run (--cold makes one)')
    if (!queue.hasBegun) trashAssets(launch.root, config)
    queue.hasBegun = true
    await invoke('before:run', {
      ...details,
      specs: queue.all.map((spec) => publicSpec(specObject(launch, spec, common))),
    })

    const turns: SpecTurn[] = []
    const reports: ReturnType<typeof specReport>[] = []
    while (queue.waiting.length) {
      const page = await Promise.race([cypress.page(), interrupted])
      if (ledger.signal.aborted) return await cypress.close()
      if (!page || !(await cypress.isClean())) {
        // One that ends before its first spec would do so again.
        if (!cypress.specsRun) throw startError(await cypress.process.kill())
        return await cypress.close()
      }
      const path = queue.waiting.shift()
      if (!path) break
      const spec = specObject(launch, path, common)
      const turn = new SpecTurn(cypress, ledger, path, spec, () => compile(queue.waiting[0]))
      const trouble = await turn.run(page).catch((error) => {
        queue.waiting.unshift(path)
        throw error
      })
      if (trouble) return
      if (turn.mustStartOver) {
        queue.waiting.unshift(path)
        cypress.clean({ ...turn.leftovers(false), opening: null })
        continue
      }
      const { result, startedAt } = turn.recorder
      turns.push(turn)
      reports.push(specReport(spec, result, startedAt, config.reporter, turn.screenshots))
      await invoke('after:spec', publicSpec(spec), reports.at(-1))
      if (queue.waiting.length && turn.hasLoaded) cypress.clean(turn.leftovers(false))
    }
    await invoke(
      'after:run',
      runReport(
        details,
        reports,
        turns.map(({ recorder }) => recorder.result),
      ),
    )
    // A run is most often followed by one of the spec that failed, or by the same run again.
    const failed = turns.find(({ recorder }) => recorder.result.failed)?.recorder.result.spec
    const likely = specObject(launch, failed ?? queue.all[0]!, failed ? commonRoot([failed]) : common)
    const last = turns.at(-1)
    if (last) cypress.clean(last.leftovers(true), likely)
  } finally {
    over.abort()
  }
}
