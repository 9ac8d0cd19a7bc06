// The process that records for `cyscope/plugin`. The plugin calls it on a socket, and it ends when that closes.
import { Socket } from 'node:net'
import { PluginRecording, type RecorderApi } from '../cypress/plugin/recording.ts'
import { findProject } from '../platform/paths.ts'
import { Peer } from '../platform/rpc.ts'
import { Store } from '../store/store.ts'
import { toAnswer } from '../tools/pipeline.ts'
import { runReport } from '../tools/results/report.ts'
import { withCloud } from '../tools/run/cloud.ts'
import { withGithub } from '../tools/run/github.ts'

const { env } = process
const root = findProject(process.cwd(), process.argv[2])
const store = new Store(root)
const context = { root, store, env, via: 'cli' as const }
const recording = new PluginRecording(store)

async function finish(): Promise<string | undefined> {
  const run = await recording.end('finished')
  if (!run) return undefined
  const reply = await withGithub(withCloud(await runReport(run, context), run), run, context)
  const { text, annotations = [] } = toAnswer(reply, { env, args: {} }, store.secrets.redactor({}))
  return [`\ncyscope: ${text}`, ...annotations].join('\n')
}

const api: { [Name in keyof RecorderApi]: (...args: Parameters<RecorderApi[Name]>) => unknown } = {
  configured: (config) => recording.configured(config),
  before: (event, args) => recording.before(event, args),
  after: (event, args, returned) => recording.after(event, args, returned),
  finish,
}
const plugin = new Peer(new Socket({ fd: 3 }), api)
const interrupted = new Promise<'cancelled'>((resolve) => {
  for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => resolve('cancelled'))
})
void Promise.race([interrupted, plugin.closed.then(() => 'crashed' as const)]).then(async (state) => {
  await recording.end(state)
  process.exit()
})
