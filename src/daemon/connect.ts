import { once } from 'node:events'
import { closeSync, mkdirSync, openSync, rmSync, statSync, utimes } from 'node:fs'
import { createConnection } from 'node:net'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { UserError } from '../platform/errors.ts'
import { builtFile } from '../platform/paths.ts'
import { Peer } from '../platform/rpc.ts'
import { privateDir } from '../platform/user-dirs.ts'
import { installedBuild, readListing, type CallerApi, type DaemonApi } from './protocol.ts'

/** A lock older than this was left by a client that was killed. Its holder renews it. */
const STALE_LOCK_MS = 2000
/** Left to itself, V8 keeps tens of megabytes more for new objects in a process that has once been busy. */
const YOUNG_HEAP = '--max-semi-space-size=8'

/** The project's daemon, if one is running. One of another build is told to end, unless `anyBuild`. */
export async function findDaemon(root: string, caller: CallerApi, anyBuild = false) {
  const listing = readListing(root)
  if (!listing) return undefined
  const socket = createConnection(listing.address)
  try {
    await once(socket, 'connect')
  } catch {
    if (process.platform !== 'win32') rmSync(listing.address, { force: true })
    return undefined
  }
  const daemon = new Peer<DaemonApi>(socket, caller)
  if (anyBuild || listing.build === installedBuild()) return daemon
  await daemon.call('retire').catch(() => {})
  socket.destroy()
  return undefined
}

async function launch(root: string): Promise<void> {
  const { spawn } = await import('node:child_process')
  const logFile = join(privateDir(root), 'daemon.log')
  const log = openSync(logFile, 'w')
  const child = spawn(process.execPath, [YOUNG_HEAP, builtFile('daemon.js'), root], {
    cwd: privateDir(root),
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'ignore', log, 'ipc'],
    // Under Yarn Plug'n'Play, these options are how packages are found.
    env: { ...process.env, NODE_OPTIONS: process.versions.pnp && process.env.NODE_OPTIONS },
  })
  closeSync(log)
  const [said] = await Promise.race([once(child, 'message'), once(child, 'exit')])
  if (said !== 'listening') throw new UserError(`The daemon did not start (see ${logFile}). Add --no-daemon.`)
  child.disconnect()
  child.unref()
}

/** Starts the daemon. Of many clients that try at once, one does and the others wait for it. */
export async function startDaemon(root: string, caller: CallerApi): Promise<Peer<DaemonApi>> {
  const lock = join(privateDir(root), 'starting')
  for (;;) {
    if (mkdirSync(lock, { recursive: true })) {
      const renew = setInterval(() => utimes(lock, new Date(), new Date(), () => {}), STALE_LOCK_MS / 8)
      try {
        const started = await findDaemon(root, caller)
        if (started) return started
        await launch(root)
      } finally {
        clearInterval(renew)
        rmSync(lock, { recursive: true, force: true })
      }
    } else {
      const age = Date.now() - (statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now())
      if (age > STALE_LOCK_MS) rmSync(lock, { recursive: true, force: true })
      await sleep(20)
    }
    const daemon = await findDaemon(root, caller)
    if (daemon) return daemon
  }
}
