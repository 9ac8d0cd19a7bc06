// Kills the processes of runs at random moments, and edits files at random between warm runs. Linux only.
// Flags: --kills N, --edits N, --seed N
import { parseArgs } from 'node:util'
import { editAtRandom, killAtRandom } from '../test/support/fault-run.js'
import { printTable } from './support.mjs'

const { values: flags } = parseArgs({
  options: {
    kills: { type: 'string', default: '100' },
    edits: { type: 'string', default: '500' },
    seed: { type: 'string', default: '1' },
  },
})
const rows = [['Fault run', 'Problems']]
const options = { seed: Number(flags.seed), log: console.error }

function report(title, problems) {
  rows.push([title, problems.length])
  for (const problem of problems) console.log(problem)
  if (problems.length) process.exitCode = 1
}

if (Number(flags.kills)) {
  const { kills, problems } = await killAtRandom({ ...options, count: Number(flags.kills) })
  const victims = Object.entries(kills).map(([name, count]) => `${name} ${count}`)
  report(`SIGKILL at ${flags.kills} random moments (${victims.join(', ')})`, problems)
}
if (Number(flags.edits)) {
  const { problems } = await editAtRandom({ ...options, count: Number(flags.edits) })
  report(`${flags.edits} warm runs with random edits`, problems)
}
printTable(rows)
