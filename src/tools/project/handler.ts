import { assertTaken, type Action } from '../actions.ts'
import type { Reply } from '../reply.ts'
import type { ArgsOf, Context, Handler } from '../tool.ts'
import { params } from './tool.ts'

type Args = ArgsOf<typeof params>

async function cancel(_: Args, { host }: Context): Promise<Reply> {
  const [{ Runs }, { Explorations }] = await Promise.all([import('../run/runs.ts'), import('../explore/jobs.ts')])
  const cancelled = [...(await host.use(Runs).cancel()), ...(await host.use(Explorations).cancel())]
  return {
    parts: [cancelled.length ? `Cancelled ${cancelled.join(', ')}.` : 'No run is in progress.'],
    json: { cancelled },
  }
}

async function stop(_: Args, { host }: Context): Promise<Reply> {
  await host.close()
  return { parts: ['Stopped.'], json: { stopped: true } }
}

function status(_: Args, { host, root }: Context): Reply {
  return { parts: [`project ${root}`, ...host.status()], json: { root, status: host.status() } }
}

/** Each loads its own code, so that `status` and `stop` start fast. */
const ACTIONS: Record<NonNullable<Args['action']>, Action<Args>> = {
  status: { run: status },
  cancel: { run: cancel },
  stop: { run: stop },
  config: { run: async (_, context) => (await import('./config.ts')).showConfig(context) },
  doctor: { run: async (_, context) => (await import('./doctor.ts')).doctor(context) },
  reset: { run: async (_, context) => (await import('./reset.ts')).reset(context) },
  init: {
    takes: ['yes', 'global', 'editor', 'noSkill'],
    run: async (args, context) => (await import('./init/init.ts')).init(args, context),
  },
  import: {
    takes: ['args'],
    run: async ({ args = [] }, context) => (await import('./import.ts')).importRuns(args, context),
  },
  show: {
    takes: ['args', 'screenshots'],
    run: async (args, context) => (await import('./show.ts')).show(args, context),
  },
  open: { takes: ['args'], run: async ({ args = [] }, context) => (await import('./open.ts')).open(args, context) },
  window: {
    takes: ['args', 'clear', 'keep', 'attempt', 'timeout'],
    run: async (args, context) => (await import('./open-window.ts')).inWindow(args, context),
  },
}

const handler: Handler<typeof params> = (args, context) => {
  const { action = 'status' } = args
  assertTaken(action, ACTIONS[action], params, args)
  return ACTIONS[action].run(args, context)
}
export default handler
