import { connectCdp, type CdpConnection } from '../../cdp/connection.ts'
import { UserError } from '../../platform/errors.ts'
import type { Link } from './link.ts'

/** Only the path of the address is taken from the answer, so that the connection stays on this machine. */
async function connectTo(port: number, listing: 'version' | 'list'): Promise<CdpConnection | undefined> {
  for (const host of [`127.0.0.1:${port}`, `[::1]:${port}`]) {
    try {
      const response = await fetch(`http://${host}/json/${listing}`, {
        signal: AbortSignal.timeout(5000),
        redirect: 'error',
      })
      const [{ webSocketDebuggerUrl }] = [await response.json()].flat()
      return await connectCdp(`ws://${host}${new URL(webSocketDebuggerUrl).pathname}`)
    } catch {
      // A browser listens on one of the two.
    }
  }
}

export async function attachToPort({ port, inspect }: { port: number; inspect?: number }): Promise<Link> {
  const browser = await connectTo(port, 'version')
  if (!browser) {
    throw new UserError(
      `No browser has a debug port at ${port}. Start it with --remote-debugging-port=${port} and a --user-data-dir, or use \`launch\`.`,
    )
  }
  const main = inspect ? await connectTo(inspect, 'list') : undefined
  if (inspect && !main) {
    browser.close()
    throw new UserError(`No main process has an inspector at ${inspect}. Start the app with --inspect=${inspect}.`)
  }
  return {
    browser,
    main,
    isOneApp: (await browser.root.send('Browser.getVersion')).userAgent.includes('Electron/'),
    description: `port ${port}`,
    async close() {
      browser.close()
      main?.close()
    },
  }
}
