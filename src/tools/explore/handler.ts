import { within } from '../../cdp/session.ts'
import { Exploration } from '../../explore/exploration.ts'
import { LiveSessions } from '../../live/sessions.ts'
import { UserError } from '../../platform/errors.ts'
import { readSettings } from '../../platform/settings.ts'
import { AppServer } from '../run/app-server.ts'
import type { Context, Handler } from '../tool.ts'
import { Explorations, type Job } from './jobs.ts'
import { render, summary } from './render.ts'
import { credentialsOf, pagesInSource, urlOf, type Args } from './request.ts'
import type { params } from './tool.ts'

/** Many MCP clients give up on a call after a minute. */
const MCP_WAIT_MS = 36_000
const BUDGET = { usual: 180, most: 3600 }
const PROGRESS_MS = 2000

function start(args: Args, url: URL, context: Context): Job {
  const { root, store, host, env } = context
  const { mode = 'app', budget = BUDGET.usual, patience, skip = [] } = args
  if (patience !== undefined && !(patience > 0 && patience <= 120))
    throw new UserError('--patience is in seconds, above 0 and up to 120.')
  if (!(budget >= 1 && budget <= BUDGET.most)) throw new UserError(`--budget is in seconds, from 1 to ${BUDGET.most}.`)
  const allowed = { writes: !!args.allowWrites, destructive: !!args.allowDestructive, skip: skip.filter(Boolean) }
  const cancel = new AbortController()
  let toldAt = Date.now()
  const exploration = new Exploration({
    store,
    env,
    mode,
    allowed,
    url: url.href,
    headed: args.headed,
    budgetMs: budget * 1000,
    patienceMs: patience && patience * 1000,
    sessions: host.use(LiveSessions),
    signal: cancel.signal,
    credentials: credentialsOf(args, url, context),
    guesses: async () => (mode === 'app' || mode === 'scenarios' ? pagesInSource(url, context) : []),
    progress(report) {
      if (Date.now() - toldAt < PROGRESS_MS) return
      toldAt = Date.now()
      job.progress?.(summary(report))
    },
  })
  async function work() {
    const { startCommand, baseUrl } = readSettings(root)
    if (startCommand && (baseUrl ?? url.origin).startsWith(url.origin))
      await host.use(AppServer).require(url.href, startCommand, env, cancel.signal)
    await exploration.run()
  }
  const job: Job = { exploration, cancel, done: work().finally(() => (exploration.endedAt ??= Date.now())) }
  // It may fail while no call is waiting for it.
  job.done.catch(() => {})
  return job
}

const handler: Handler<typeof params> = async (args, context) => {
  const began = Date.now()
  const jobs = context.host.use(Explorations)
  const earlier = jobs.job?.exploration.request
  const url = !args.url && earlier ? new URL(earlier.url) : await urlOf(args, context)
  const isSame = earlier?.url === url.href && earlier.mode === (args.mode ?? earlier.mode)
  if (!isSame && jobs.busy)
    throw new UserError(
      'Another exploration is running. Call explore with no URL to wait for it, or end it with `cancel`.',
    )
  const job = isSame ? jobs.job! : (jobs.job = start(args, url, context))
  const cancel = () => job.cancel.abort()
  context.signal.addEventListener('abort', cancel)
  job.progress = context.progress
  let isOver = true
  try {
    const finished = job.done.then(() => true)
    isOver = !!(await (context.via === 'mcp'
      ? within(Math.min(MCP_WAIT_MS, (args.wait ?? Infinity) * 1000) - (Date.now() - began), finished)
      : finished))
  } finally {
    job.progress = undefined
    context.signal.removeEventListener('abort', cancel)
    if (isOver && jobs.job === job) jobs.job = undefined
  }
  return job.exploration.redact(await render(job.exploration, isOver, context))
}
export default handler
