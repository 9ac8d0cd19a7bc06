// Runs each benchmark in bench/, or those named, one after another. Flags go to the benchmark: `npm run bench -- run --rounds 3`.
import { spawnSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { repo } from './setup/commands.mjs'

const all = readdirSync(join(repo, 'bench'))
  .map((file) => file.replace('.mjs', ''))
  .filter((name) => name !== 'support')
const [named, ...flags] = process.argv.slice(2)
if (named && !all.includes(named)) throw new Error(`The benchmarks are ${all.join(', ')}.`)
for (const name of named ? [named] : all) {
  console.log(`\n## ${name}`)
  const { status } = spawnSync(process.execPath, [join(repo, 'bench', `${name}.mjs`), ...flags], { stdio: 'inherit' })
  if (status) process.exitCode = 1
}
