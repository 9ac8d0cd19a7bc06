import { readdirSync } from 'node:fs'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { createProject } from './support/project.js'

const project = createProject()
let full, limited
beforeAll(async () => ([full, limited] = await Promise.all([project.mcp(), project.mcp('--read-only')])))
afterAll(() => project.dispose())

const toolsOf = async ({ client }) =>
  Object.fromEntries((await client.listTools()).tools.map((tool) => [tool.name, tool]))

test('a tool is hinted read-only only if all its calls are', async () => {
  const tools = await toolsOf(full)
  expect(tools.help.annotations).toEqual({ readOnlyHint: true, destructiveHint: false })
  expect(tools.project.annotations).toEqual({ readOnlyHint: false, destructiveHint: true })
})

test('--read-only lists only what it serves', async () => {
  const tools = await toolsOf(limited)
  expect(Object.values(tools).every((tool) => tool.annotations.readOnlyHint)).toBe(true)
  for (const name of ['run', 'do', 'probe', 'explore', 'export']) expect(tools).not.toHaveProperty(name)
  expect(tools.project.inputSchema.properties.action.enum).toEqual(['status'])
})

test('--read-only refuses a call that would change something, listed or not', async () => {
  expect((await limited.call('project')).isError).toBeUndefined()
  const hidden = Object.keys(await toolsOf(full)).filter((name) =>
    ['run', 'do', 'probe', 'explore', 'export'].includes(name),
  )
  const calls = [
    ['project', { action: 'init', options: '--yes' }],
    ['project', { action: 'stop' }],
    ...hidden.map((name) => [name]),
  ]
  for (const call of calls) {
    expect(await limited.call(...call)).toMatchObject({ isError: true, text: expect.stringContaining('--read-only') })
  }
  expect(readdirSync(project.dir)).toEqual(['node_modules', 'package.json'])
})
