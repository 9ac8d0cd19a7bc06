// Calls the project's Cypress through its module API, in a process that can be killed with all that it starts.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createRequire } from 'node:module'
import os from 'node:os'
import { join } from 'node:path'
import type { Readable } from 'node:stream'
import { messageOf } from '../platform/errors.ts'
import type { Order } from './process.ts'

/** Cypress would start Xvfb too, but on a display number that it guesses, and with a lock file that a kill leaves. */
async function startDisplay(): Promise<void> {
  const xvfb = spawn('Xvfb', ['-displayfd', '3', '-nolisten', 'tcp', '-screen', '0', '1280x1024x24'], {
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
  })
  const [display] = await Promise.race([once(xvfb.stdio[3] as Readable, 'data'), once(xvfb, 'exit').then(() => [])])
  if (display) process.env.DISPLAY = `:${String(display).trim()}`
}

async function launch({ method, install, options, nodeOptions, scratchDir }: Order): Promise<void> {
  // The module API gets its results, with the config's secrets, in a temporary file that a kill would leave.
  os.tmpdir = () => scratchDir
  try {
    // Without Xvfb, Cypress says how to install it.
    const display = process.platform === 'linux' && !process.env.DISPLAY && startDisplay().catch(() => {})
    const require = createRequire(join(process.cwd(), 'package.json'))
    if (install.pnp) require(install.path).setup()
    const cypress = require(install.pnp ? 'cypress' : install.path)
    await display
    process.env.NODE_OPTIONS = nodeOptions
    process.send!((await (cypress.default ?? cypress)[method](options)) ?? {})
  } catch (error) {
    process.send!({ status: 'failed', message: messageOf(error) })
  }
}

process.once('message', (order: Order) => void launch(order))
