import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js'
import { StreamableHTTPClientTransport as OldTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { once } from 'node:events'
import { request } from 'node:http'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { createProject } from './support/project.js'
import { serve } from './support/server.js'

const info = { name: 'test', version: '1.0.0' }
const project = createProject()

async function startServer(env) {
  const started = project.start(['mcp', '--http', '--json'], { env, stdio: ['ignore', 'pipe', 'pipe'] })
  await once(started.child.stdout, 'data')
  return { ...started, ...JSON.parse(started.output.stdout) }
}

let docs, server
beforeAll(async () => {
  docs = await serve({ '/llms.txt': () => {} })
  server = await startServer({ CYSCOPE_DOCS_URL: docs.url })
})
afterAll(async () => {
  server.child.kill()
  await server.done
  docs.close()
  await project.dispose()
})

async function post(headers, { url, token } = server) {
  const accept = 'application/json, text/event-stream'
  const all = { accept, 'content-type': 'application/json', authorization: `Bearer ${token}`, ...headers }
  const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: info }
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params })
  const [response] = await once(request(url, { method: 'POST', headers: all }).end(body), 'response')
  return response.resume().statusCode
}

describe.each([
  [
    '2026',
    () => new Client(info, { versionNegotiation: { mode: { pin: '2026-07-28' } } }),
    StreamableHTTPClientTransport,
  ],
  ['2025', () => new OldClient(info), OldTransport],
])('a client of the %s protocol', (year, createClient, Transport) => {
  async function connect() {
    const client = createClient()
    const requestInit = { headers: { authorization: `Bearer ${server.token}` } }
    await client.connect(new Transport(new URL(server.url), { requestInit }))
    onTestFinished(() => client.close())
    return client
  }

  test('calls a tool, and an unknown one is an error of the protocol', async () => {
    const client = await connect()
    expect((await client.callTool({ name: 'project', arguments: {} })).content[0].text).toContain(project.dir)
    await expect(client.callTool({ name: 'nope', arguments: {} })).rejects.toMatchObject({ code: -32602 })
  })

  test('cancels the work of a call', async () => {
    const client = await connect()
    const cancel = new AbortController()
    const options = [...(year === '2025' ? [undefined] : []), { signal: cancel.signal }]
    const call = client.callTool({ name: 'help', arguments: { topic: 'cy.get' } }, ...options)
    const [, response] = await once(docs.server, 'request')
    cancel.abort()
    await Promise.all([expect(call).rejects.toThrow(), once(response, 'close')])
    expect((await client.listTools()).tools.length).toBeGreaterThan(0)
  })
})

test.each([
  [200, { origin: 'http://localhost:6274' }],
  [401, { authorization: '' }],
  [401, { authorization: 'Bearer wrong' }],
  [403, { origin: 'https://site.example' }],
  [403, { origin: 'null' }],
  [403, { host: 'site.example' }],
  [404, { 'mcp-session-id': 'ended' }],
])('%i for a request with %j', async (status, headers) => {
  expect(await post(headers)).toBe(status)
})

test('each start has a token of its own, unless one is given', async () => {
  const token = 'k'.repeat(32)
  const [random, given] = await Promise.all([startServer(), startServer({ CYSCOPE_MCP_TOKEN: token })])
  onTestFinished(() => [random, given].forEach(({ child }) => child.kill()))
  expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/)
  expect(await post({}, { url: random.url, token: server.token })).toBe(401)
  expect(await post({}, { url: given.url, token })).toBe(200)
})

test('a taken port, a weak token and a port without --http each say what to do', async () => {
  const { port } = new URL(server.url)
  const weak = project.start(['mcp', '--http'], { env: { CYSCOPE_MCP_TOKEN: 'short' } })
  expect(
    await Promise.all([project.cli('mcp', '--http', '--port', port), weak.done, project.cli('mcp', '--port', port)]),
  ).toMatchObject(
    [/Name another/, /32 or more/, /needs --http/].map((text) => ({ code: 2, stdout: expect.stringMatching(text) })),
  )
})
