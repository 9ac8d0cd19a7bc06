// Runs the tests in two lanes at once: those that start Cypress, one file after another, and the rest.
// With arguments, such as a file's name, it is plain `vitest run`.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { repo } from './setup/commands.mjs'

const given = process.argv.slice(2)
const lanes = given.length ? [given] : [['.cypress.test.js'], ['--exclude', '**/*.cypress.test.js']]
const vitest = join(repo, 'node_modules', 'vitest', 'vitest.mjs')

const codes = await Promise.all(
  lanes.map(async (args) => {
    // Two reporters that redraw the terminal would overwrite each other.
    const stdio = ['ignore', lanes.length > 1 ? 'pipe' : 'inherit', 'inherit']
    const lane = spawn(process.execPath, [vitest, 'run', ...args], { cwd: repo, stdio })
    lane.stdout?.pipe(process.stdout)
    return (await once(lane, 'close'))[0]
  }),
)
process.exitCode = codes.every((code) => code === 0) ? 0 : 1
