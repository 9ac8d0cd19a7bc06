import { within } from '../../cdp/session.ts'
import { UserError } from '../../platform/errors.ts'
import type { RunRecord } from '../../trace/run.ts'
import { errorReply } from '../pipeline.ts'
import type { Reply } from '../reply.ts'
import { MCP_WAIT_MS, runReport } from '../results/report.ts'
import type { Context, Handler } from '../tool.ts'
import { withCloud } from './cloud.ts'
import { withGithub } from './github.ts'
import { startJob } from './job.ts'
import type { RunArgs } from './launches.ts'
import { PAUSE_MINUTES } from './pause.ts'
import { Runs } from './runs.ts'
import type { params } from './tool.ts'
import { nextSave } from './watch.ts'

function lastCall({ host, store, root }: Context): { args: RunArgs; cwd: string } {
  const known = host.use(Runs).lastCall
  if (known) return known
  const request = store.lastRun('test')?.request
  if (!request) throw new UserError('There is no earlier call to repeat. Run without --last.')
  if (JSON.stringify(request).includes('[redacted')) {
    throw new UserError('The last call had a secret in it, which is not stored. Give the call again, without --last.')
  }
  return { args: request as RunArgs, cwd: root }
}

async function runOnce(args: RunArgs, context: Context): Promise<Reply> {
  const { signal, via } = context
  const began = Date.now()
  let hasReplied = false
  const job = await startJob(
    args,
    {
      ...context,
      progress: (message) => hasReplied || context.progress(message),
    },
    () => hasReplied,
  )
  const cancel = () => job.cancel.abort('cancelled')
  if (signal.aborted) cancel()
  signal.addEventListener('abort', cancel)
  try {
    const waiting = job.pause ? Promise.race([job.done, job.pause.held]) : job.done
    await (via === 'mcp' ? within(MCP_WAIT_MS - (Date.now() - began), waiting) : waiting)
  } finally {
    hasReplied = true
    signal.removeEventListener('abort', cancel)
  }
  const run = job.writer.stored()
  if (!job.pause?.isHolding) return runReport(run, context)
  const { parts, json } = await runReport(
    { ...run, state: 'finished', durationMs: Date.now() - run.startedAt },
    context,
  )
  const paused = `paused at the failure: do, dom and probe use its page. The next run, or ${PAUSE_MINUTES} minutes, lets it go on`
  return { parts: [...parts, paused], json: { ...(json as object), state: run.state, paused: true }, exit: 1 }
}

async function runOnEachSave(args: RunArgs, context: Context): Promise<Reply> {
  const isNarrow = args.specs || args.test || args.failed
  for (let again = args; ; again = isNarrow ? args : { ...args, changed: true }) {
    const began = Date.now()
    const reply = await runOnce(again, context).catch(errorReply)
    if (!context.signal.aborted) context.interim(reply)
    context.progress('Waiting for a save. Ctrl-C ends it.')
    if (!(await nextSave(context, began))) return { parts: ['Stopped watching.'], json: reply.json, exit: reply.exit }
  }
}

const handler: Handler<typeof params> = ({ last, watch, ...given }, caller) => {
  if (watch && caller.via === 'mcp') throw new UserError('--watch is for a terminal. Call run with changed: true.')
  const earlier = last ? lastCall(caller) : undefined
  const args = { ...earlier?.args, ...given }
  const context = { ...caller, cwd: (!given.specs && earlier?.cwd) || caller.cwd }
  caller.host.use(Runs).lastCall = { args, cwd: context.cwd }
  if (watch) return runOnEachSave(args, context)
  return runOnce(args, context).then((reply) => {
    const run =
      args.record || context.env.GITHUB_ACTIONS ? context.store.findRun((reply.json as RunRecord).runId) : undefined
    return run ? withGithub(withCloud(reply, run), run, context) : reply
  })
}
export default handler
