import { randomUUID } from 'node:crypto'
import { WebStandardStreamableHTTPServerTransport as Transport } from '@modelcontextprotocol/server'
import type { Endpoint } from './server.ts'

/** Clients often leave without ending their session, so past this many the one used least lately is ended. */
const MAX_SESSIONS = 256

export const refusal = (status: number, message: string, headers?: HeadersInit) =>
  Response.json({ jsonrpc: '2.0', error: { code: -32000, message }, id: null }, { status, headers })

/** A client of the 2025 protocol cancels a call in a request of its own, which only a session can tie to the call. */
export class Sessions {
  readonly #open = new Map<string, Transport>()

  constructor(readonly endpoint: Endpoint) {}

  async fetch(request: Request): Promise<Response> {
    const id = request.headers.get('mcp-session-id')
    if (id === null) return (await this.#start()).handleRequest(request)
    const transport = this.#open.get(id)
    if (!transport) return refusal(404, 'This session has ended. Initialize a new one.')
    this.#open.delete(id)
    this.#open.set(id, transport)
    return transport.handleRequest(request)
  }

  async #start(): Promise<Transport> {
    const transport = new Transport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: async (id) => {
        this.#open.set(id, transport)
        if (this.#open.size > MAX_SESSIONS) await this.#end(this.#open.keys().next().value!)
      },
      onsessionclosed: (id) => void this.#open.delete(id),
    })
    await this.endpoint.createServer().connect(transport)
    return transport
  }

  async #end(id: string): Promise<void> {
    const transport = this.#open.get(id)
    this.#open.delete(id)
    await transport?.close()
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open.keys()].map((id) => this.#end(id)))
  }
}
