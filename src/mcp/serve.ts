import { serveStdio } from '@modelcontextprotocol/server/stdio'
import type { Client } from '../daemon/client.ts'
import { UserError } from '../platform/errors.ts'
import type { ArgsOf } from '../tools/tool.ts'
import type { mcpParams } from './params.ts'
import { Endpoint } from './server.ts'
import { warmUp } from './warm-up.ts'

type ServeFlags = ArgsOf<typeof mcpParams> & { json?: boolean }

async function overHttp(endpoint: Endpoint, { port = 0, json }: ServeFlags) {
  const { listen } = await import('./http.ts')
  const served = await listen(endpoint, port)
  const { url, token } = served
  console.log(json ? JSON.stringify({ url, token }) : `Serving MCP at ${url}\nAuthorization: Bearer ${token}`)
  return served
}

/** Serves until a signal comes or, on stdio, the client goes away. */
export async function serve(root: string, connect: (root: string) => Client, flags: ServeFlags): Promise<void> {
  if (flags.port !== undefined && !flags.http) throw new UserError('--port needs --http.')
  const endpoint = new Endpoint(root, connect, !!flags.readOnly)
  const ended = new Promise((resolve) => {
    if (!flags.http) process.stdin.once('close', resolve).once('end', resolve)
    process.once('SIGINT', resolve).once('SIGTERM', resolve)
  })
  const served = flags.http ? await overHttp(endpoint, flags) : serveStdio(() => endpoint.createServer())
  // A call that needs what failed to load reports it.
  warmUp().catch(() => {})
  await ended
  await served.close()
  await endpoint.close()
}
