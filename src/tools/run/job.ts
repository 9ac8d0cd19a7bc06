import { Probes } from '../../cdp/probes/registry.ts'
import { Ledger, type LedgerHooks } from '../../cypress/recording/ledger.ts'
import { messageOf, UserError } from '../../platform/errors.ts'
import { readSettings } from '../../platform/settings.ts'
import type { Json } from '../../trace/events.ts'
import { totals, type RunRecord } from '../../trace/run.ts'
import type { Context } from '../tool.ts'
import { AppServer, isDirect } from './app-server.ts'
import { explainCloud } from './cloud.ts'
import { notePasses, type SpecEnd } from './changed.ts'
import { launchFor, type RunArgs } from './launches.ts'
import { Pause } from './pause.ts'
import { Runs, type Job } from './runs.ts'
import { Selection } from './selection.ts'
import { parseThrottle } from './throttle.ts'

const LIMITS = { repeat: 1000, workers: 32 }

function checkCounts(args: RunArgs): void {
  for (const name of ['repeat', 'workers'] as const) {
    const count = args[name] ?? 1
    if (Number.isInteger(count) && count >= 1 && count <= LIMITS[name]) continue
    throw new UserError(`--${name} takes a whole number from 1 to ${LIMITS[name]}.`)
  }
}

function progressOf({ runId, specs }: RunRecord): string {
  const { passed, failed } = totals(specs)
  return `${runId}: ${passed} passed, ${failed} failed · ${specs.at(-1)?.spec ?? 'starting'}`
}

/** Checks the call, and queues its run. One that cannot start is not stored, unless the caller has its id already. */
export async function startJob(args: RunArgs, context: Context, hasReplied: () => boolean): Promise<Job> {
  const { root, host, store, env } = context
  const settings = readSettings(root)
  checkCounts(args)
  const launchOf = launchFor(args, context, settings)
  const { options } = launchOf('e2e')
  const aroundSpec = parseThrottle(args.throttle)
  const selection = await new Selection(args, context, options).prepare()
  const runs = host.use(Runs)
  if (args.pause && !host.lasting) throw new UserError('--pause needs the daemon. Unset CI and leave out --no-daemon.')
  const pause = args.pause ? new Pause(context) : undefined

  const writer = store.createRun('test', { spare: true })
  const { record } = writer
  writer.redactor.learnNamed(env)
  writer.redactor.learnNamed(options.env)
  record.request = { ...args, env: options.env && [JSON.stringify(options.env)] } as { [key: string]: Json }
  record.shard = selection.shard
  context.progress(runs.ahead ? `${record.runId}: waiting for ${runs.ahead}` : progressOf(record))

  return runs.add(writer, pause, async (cancel) => {
    const { signal } = cancel
    const ends: SpecEnd[] = []
    if (args.changed) host.doChores()
    let progress = ''
    const hooks: LedgerHooks = {
      probes: host.use(Probes),
      aroundSpec,
      onFailure: pause?.hold,
      onChange() {
        if (!progress) store.markUsed(record.runId)
        if (progress !== (progress = progressOf(record))) context.progress(progress)
      },
      async requireApp(config) {
        if (!URL.canParse(config.baseUrl ?? '') || !isDirect(config, env)) return
        await host.use(AppServer).require(config.baseUrl!, settings.startCommand, env, signal)
      },
      onSpecEnd(spec, imports, config) {
        ends.push({ spec, imports, config, isWhole: !selection.plan.filter && !selection.plan.filters[spec.spec] })
      },
    }
    const seconds = args.timeout ?? settings.timeout
    const timer = seconds
      ? setTimeout(() => cancel.abort('timed-out'), Math.min(seconds * 1000, 2 ** 31 - 1))
      : undefined
    record.startedAt = Date.now()
    try {
      const ledger = new Ledger(root, writer, signal, selection.plan, hooks)
      for (const type of selection.types) {
        if (signal.aborted) break
        const { cold, workers } = args
        const choose = selection.choose.bind(selection, type)
        await runs.runner.run(launchOf(type), ledger, choose, { cold, workers, patterns: selection.patterns(type) })
      }
      const mayBeEmpty = record.shard?.suiteSize || (args.parallel && record.cloud)
      if (!record.specs.length && !signal.aborted && !mayBeEmpty) throw new UserError(selection.whyEmpty)
    } catch (thrown) {
      const error = args.record ? explainCloud(thrown) : thrown
      if (!signal.aborted) {
        const { redactor } = writer
        const detail = error instanceof UserError ? error.detail : undefined
        record.error = { message: messageOf(error), detail }
        if (!record.specs.length && !hasReplied()) {
          store.discardRun(record.runId)
          throw error instanceof UserError
            ? new UserError(redactor.text(error.message), detail && redactor.text(detail))
            : error
        }
      }
    } finally {
      clearTimeout(timer)
    }
    store.markUsed(record.runId)
    writer.finish(signal.aborted ? signal.reason : record.error ? 'crashed' : 'finished')
    host.later(() => {
      notePasses(store, record, ends)
      store.prune()
    })
  })
}
