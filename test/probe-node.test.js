import { spawn } from 'node:child_process'
import { expect, onTestFinished, test, vi } from 'vitest'
import { capture } from '../src/cdp/capture.ts'
import { connectCdp } from '../src/cdp/connection.ts'
import { Probes } from '../src/cdp/probes/registry.ts'
import { debugUrlOf, memoryTrace } from './support/cdp-page.js'
import { createProject } from './support/project.js'

const main = `globalThis.saves = 0
globalThis.save = (name) => {
  return ++saves
}
process.stdin.on('data', (line) => {
  while (line.includes('hang'));
  save('notes')
})
console.log('ready')
`

test("probes a process such as Electron's main one, and says when it is stalled", async () => {
  const project = createProject({ 'main.cjs': main }, { modules: null })
  onTestFinished(project.dispose)
  const child = spawn(process.execPath, ['--inspect=0', 'main.cjs'], { cwd: project.dir })
  onTestFinished(() => child.kill('SIGKILL'))
  const { root: session } = await connectCdp(await debugUrlOf(child))
  const trace = memoryTrace()
  const sink = () => trace
  const eventually = (check) => vi.waitFor(check, { timeout: 20_000 })
  await capture(session, { root: project.dir, sink }).ready
  await eventually(() => expect(trace.of('console')).toHaveLength(1))

  const probes = new Probes({ root: project.dir })
  await probes.attach(session, { sink, name: 'default', from: 'main' })
  await probes.add({ kind: 'log', file: 'main.cjs', line: 3, expression: 'name', rate: 20 })
  await probes.add({ kind: 'trace', path: 'save', from: 'main', rate: 20 })
  await probes.add({ kind: 'watch', expression: 'saves', from: 'main', rate: 20 })
  await probes.add({ kind: 'watch', expression: 'document.title', rate: 20 })
  child.stdin.write('go')
  await eventually(() => expect(trace.of('watch').map(({ text }) => text)).toEqual(['0', '1']))
  expect(trace.of('probe').map(({ text, from }) => `${from} ${text}`)).toEqual(['main "notes"', 'main ("notes") → 1'])
  expect((await probes.statesOf(probes.all)).map(({ state }) => state)).toEqual(['hit', 'hit', 'hit', 'no target'])

  child.stdin.write('hang')
  await eventually(async () =>
    expect(await probes.statesOf(probes.all)).toContainEqual(expect.objectContaining({ state: 'stalled' })),
  )
})
