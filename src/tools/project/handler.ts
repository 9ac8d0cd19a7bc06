import type { Handler } from '../tool.ts'
import type { params } from './tool.ts'

const handler: Handler<typeof params> = async (args, context) => {
  const { action } = args
  const { host, root } = context
  if (action === 'init') return (await import('./init/init.ts')).init(args, context)
  if (action === 'import') return (await import('./import.ts')).importRuns(args.args ?? [], context)
  if (action === 'show') return (await import('./show.ts')).show(args, context)
  if (action === 'open') return (await import('./open.ts')).open(args.args ?? [], context)
  if (action === 'window') return (await import('./open-window.ts')).inWindow(args, context)
  if (action === 'doctor') return (await import('./doctor.ts')).doctor(context)
  if (action === 'config') return (await import('./config.ts')).showConfig(context)
  if (action === 'reset') return (await import('./reset.ts')).reset(context)
  if (action === 'cancel') {
    const cancelled = await host.use((await import('../run/runs.ts')).Runs).cancel()
    cancelled.push(...(await host.use((await import('../explore/jobs.ts')).Explorations).cancel()))
    return {
      parts: [cancelled.length ? `Cancelled ${cancelled.join(', ')}.` : 'No run is in progress.'],
      json: { cancelled },
    }
  }
  if (action === 'stop') {
    await host.close()
    return { parts: ['Stopped.'], json: { stopped: true } }
  }
  return { parts: [`project ${root}`, ...host.status()], json: { root, status: host.status() } }
}
export default handler
