import type { Handler } from '../tool.ts'
import type { params } from './tool.ts'

const handler: Handler<typeof params> = async ({ action }, { host, root }) => {
  if (action === 'stop') {
    await host.close()
    return { parts: ['Stopped.'], json: { stopped: true } }
  }
  return { parts: [`project ${root}`, ...host.status()], json: { root, status: host.status() } }
}
export default handler
