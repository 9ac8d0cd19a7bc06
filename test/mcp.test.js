import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { encode } from 'gpt-tokenizer/encoding/o200k_base'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { bin, createProject } from './support/project.js'

const project = createProject()
let mcp
beforeAll(async () => (mcp = await project.mcp()))
afterAll(() => project.dispose())

test('the tool list is at most 12 flat tools and 2,000 tokens', async () => {
  const { tools } = await mcp.client.listTools()
  const listed = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }))
  expect(tools.length).toBeLessThanOrEqual(12)
  expect(encode(JSON.stringify(listed)).length).toBeLessThanOrEqual(2000)
  expect(JSON.stringify(tools)).not.toMatch(/\$schema|outputSchema|"maximum"/)
})

test('a client of the first protocol generation gets the text that the CLI prints', async () => {
  const client = new Client({ name: 'test', version: '1.0.0' })
  const { dir: cwd, env } = project
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [bin, 'mcp'], cwd, env }))
  const result = await client.callTool({ name: 'project', arguments: { action: 'status' } })
  await client.close()
  expect(result).toEqual({ content: [{ type: 'text', text: (await project.cli('status')).stdout.trimEnd() }] })
})

test.each([
  [{ acton: 'status' }, /acton.*takes action/],
  [{ action: 'nope' }, /action: .*status/],
  [{ options: '--nope' }, /unknown option '--nope'/],
  [{ options: '--max-tokens lots' }, /Use a number/],
  [{ options: '--project ..' }, /outside the project/],
])('%j is an error that says why', async (args, message) => {
  expect(await mcp.call('project', args)).toMatchObject({ isError: true, text: expect.stringMatching(message) })
})

test('an unknown flag on the command line exits with 2', async () => {
  expect(await project.cli('status', '--nope')).toMatchObject({ code: 2, stdout: expect.stringMatching(/--nope/) })
})
