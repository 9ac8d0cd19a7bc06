import { cpSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs'
import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { createProject, repo } from './support/project.js'

const project = createProject()
afterAll(() => project.dispose())
const dist = join(project.dir, 'dist')
cpSync(join(repo, 'dist'), dist, { recursive: true })

const codeIn = (cache) => join(project.dir, cache, 'cyscope', 'code')
const filesIn = (cache) => readdirSync(codeIn(cache)).map((name) => join(codeIn(cache), name))
const stampsIn = (cache) => filesIn(cache).map((file) => statSync(file).ctimeMs)

function usage(cache, ...command) {
  const env = { ...project.env, XDG_CACHE_HOME: join(project.dir, cache) }
  const { status, stdout, stderr } = spawnSync(process.execPath, [join(dist, 'cli.js'), ...command, '--help'], { env })
  expect([status, String(stderr)]).toEqual([0, ''])
  return String(stdout)
}

test('compiled code is stored once for each command', () => {
  const first = usage('once', 'dom')
  const stamps = stampsIn('once')
  expect([usage('once', 'dom'), stampsIn('once')]).toEqual([first, stamps])
  usage('once', 'run')
  expect(stampsIn('once')).not.toEqual(stamps)
})

test('a cache that is cut short, or cannot be written, changes no reply', () => {
  const first = usage('cut')
  for (const file of filesIn('cut')) truncateSync(file, statSync(file).size >> 1)
  expect(usage('cut')).toBe(first)
  expect(usage('package.json')).toBe(first)
})

test('an edit that keeps the length of a built file is not hidden by the cache', () => {
  expect(usage('edit')).toContain('Print JSON')
  const main = join(dist, 'main.js')
  writeFileSync(main, readFileSync(main, 'utf8').replace('Print JSON', 'Write JSON'))
  expect(usage('edit')).toContain('Write JSON')
})
