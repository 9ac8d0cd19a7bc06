import { hash, randomBytes, timingSafeEqual } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import {
  createMcpHandler,
  hostHeaderValidationResponse,
  isLegacyRequest,
  localhostAllowedHostnames,
  localhostAllowedOrigins,
  originValidationResponse,
} from '@modelcontextprotocol/server'
import { createRequestListener } from '@remix-run/node-fetch-server'
import { messageOf, UserError } from '../platform/errors.ts'
import { refusal, Sessions } from './http-sessions.ts'
import type { Endpoint } from './server.ts'

const PATH = '/mcp'

function takeToken(): string {
  const token = process.env.CYSCOPE_MCP_TOKEN || randomBytes(32).toString('base64url')
  // Calls hand this environment to Cypress and the app.
  delete process.env.CYSCOPE_MCP_TOKEN
  if (/^[\w.~+/=-]{32,}$/.test(token)) return token
  throw new UserError('CYSCOPE_MCP_TOKEN must be 32 or more random letters and digits. Unset it to have one made.')
}

const digest = (text: string) => hash('sha256', text, 'buffer')

function tokenRefusal(request: Request, token: string): Response | undefined {
  const given = /^Bearer +(\S+)$/i.exec(request.headers.get('authorization') ?? '')?.[1] ?? ''
  if (timingSafeEqual(digest(given), digest(token))) return undefined
  const message = 'Send the Authorization header that `cyscope mcp --http` printed.'
  return refusal(401, message, { 'www-authenticate': 'Bearer realm="cyscope"' })
}

/** Streamable HTTP on loopback, for both generations of the protocol. Port 0 takes a free one. */
export async function listen(endpoint: Endpoint, port: number) {
  const token = takeToken()
  const modern = createMcpHandler(() => endpoint.createServer(), { legacy: 'reject' })
  const legacy = new Sessions(endpoint)

  async function answer(request: Request): Promise<Response> {
    const refused =
      hostHeaderValidationResponse(request, localhostAllowedHostnames()) ??
      originValidationResponse(request, localhostAllowedOrigins()) ??
      (new URL(request.url).pathname === PATH ? undefined : refusal(404, `The endpoint is ${PATH}.`)) ??
      tokenRefusal(request, token)
    return refused ?? ((await isLegacyRequest(request)) ? legacy : modern).fetch(request)
  }

  const server = createServer(createRequestListener(answer))
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening')
  } catch (error) {
    throw new UserError(`Cannot listen on that port (${messageOf(error)}). Name another, or leave out --port.`)
  }
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${PATH}`,
    token,
    async close() {
      await Promise.all([modern.close(), legacy.close()])
      server.close().closeAllConnections()
    },
  }
}
