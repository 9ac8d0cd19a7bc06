import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { repo } from './support/project.js'

test("the demo shows the shop's bug with its evidence, and stops the shop", async () => {
  const env = { ...process.env, CYPRESS_CRASH_REPORTS: '0' }
  const { stdout } = await promisify(execFile)(process.execPath, [join(repo, 'scripts', 'demo.mjs')], { env })
  const [, run, timeline, dom] = stdout.split(/^\$ cyscope .*$/m)
  expect(run).toMatch(/FAILED 1 of 4[^]*takes 10% off/)
  expect(timeline).toMatch(/500.*\/api\/quote|\/api\/quote.*500/)
  expect(dom).toContain('$32.00')
  await expect(fetch(/http:\/\/localhost:\d+/.exec(stdout)[0])).rejects.toThrow('fetch failed')
})
