// Starts the example shop, runs its spec, and shows the failure with its evidence.
import { fork, spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { repo } from './setup/commands.mjs'

const shop = join(repo, 'examples', 'shop')
const app = fork(join(shop, 'server.js'), { env: { ...process.env, PORT: '0' }, stdio: ['ignore', 'pipe', 2, 'ipc'] })
const [url] = await once(createInterface({ input: app.stdout }), 'line')

/** Without the daemon, Cypress ends with each command, even when the demo is interrupted. */
async function cyscope(why, ...args) {
  console.log(`\n# ${why}\n$ cyscope ${args.map((arg) => (/^[\w./-]+$/.test(arg) ? arg : `'${arg}'`)).join(' ')}`)
  const env = { ...process.env, CYPRESS_BASE_URL: url }
  const cli = [join(repo, 'dist', 'cli.js'), ...args, '--no-daemon']
  const [code] = await once(spawn(process.execPath, cli, { cwd: shop, env, stdio: 'inherit' }), 'close')
  return code
}

try {
  const failedATest = (await cyscope(`The shop is at ${url}. It has a bug, and its spec finds it.`, 'run')) === 1
  const showedEvidence =
    failedATest &&
    (await cyscope('What the browser did in that test', 'timeline')) === 0 &&
    (await cyscope('The total on the page when it failed', 'dom', '--selector', '[data-cy=total]')) === 0
  if (showedEvidence)
    console.log('\nThe bug is in examples/shop/pricing.js. examples/shop/README.md says how to go on.')
  else console.error('\nThe demo expects one failed test and its evidence, and did not get them.')
  process.exitCode = showedEvidence ? 0 : 1
} finally {
  app.kill()
}
