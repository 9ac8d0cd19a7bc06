import { randomUUID } from 'node:crypto'
import { WebStandardStreamableHTTPServerTransport as Transport } from '@modelcontextprotocol/server'
import { LRUCache } from 'lru-cache'
import type { Endpoint } from './server.ts'

/** Clients often leave without ending their session, so past this many the one used least lately is ended. */
const MAX_SESSIONS = 256

export const refusal = (status: number, message: string, headers?: HeadersInit) =>
  Response.json({ jsonrpc: '2.0', error: { code: -32000, message }, id: null }, { status, headers })

/** A client of the 2025 protocol cancels a call in a request of its own, which only a session can tie to the call. */
export class Sessions {
  readonly #open = new LRUCache<string, Transport>({
    max: MAX_SESSIONS,
    dispose: (transport, _, reason) => void (reason === 'evict' && transport.close()),
  })

  constructor(readonly endpoint: Endpoint) {}

  async fetch(request: Request): Promise<Response> {
    const id = request.headers.get('mcp-session-id')
    if (id === null) return (await this.#start()).handleRequest(request)
    const transport = this.#open.get(id)
    if (!transport) return refusal(404, 'This session has ended. Initialize a new one.')
    return transport.handleRequest(request)
  }

  async #start(): Promise<Transport> {
    const transport = new Transport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void this.#open.set(id, transport),
      onsessionclosed: (id) => void this.#open.delete(id),
    })
    await this.endpoint.createServer().connect(transport)
    return transport
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open.values()].map((transport) => transport.close()))
  }
}
