import { once } from 'node:events'
import { existsSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { createServer, type Socket } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { Peer } from '../platform/rpc.ts'
import { privateSocket } from '../platform/sockets.ts'
import { Host, idleMs } from '../tools/host.ts'
import { findTool } from '../tools/index.ts'
import { execute } from '../tools/pipeline.ts'
import { installedBuild, listingFile, readListing, type CallerApi, type DaemonApi } from './protocol.ts'

const CHECK_MS = 1000

class DaemonStatus {
  status = () => [`daemon pid ${process.pid}, ${Math.round(process.memoryUsage.rss() / 1e6)} MB`]
  close() {}
}

/** Hosts a project's tools until it is stopped, replaced, idle for long, or the project is gone. */
export async function serveProject(root: string): Promise<void> {
  const host = new Host(root, true)
  host.use(DaemonStatus)
  // `stop` must work after an update has replaced the files of this build.
  void findTool('project').load()
  const ending = new AbortController()
  let calls = 0
  let lastUse = Date.now()
  let retired = false

  const isListed = () => readListing(root)?.pid === process.pid
  const unlist = () => isListed() && rmSync(listingFile(root), { force: true })
  function endIfDone() {
    if (!existsSync(root)) return ending.abort()
    if (calls || host.busy) lastUse = Date.now()
    else if (retired || !isListed() || Date.now() - lastUse > idleMs()) ending.abort()
  }

  function accept(socket: Socket) {
    const cancel = new AbortController()
    let answered = false
    const api: DaemonApi = {
      async call(call) {
        calls++
        const stop = () => cancel.abort()
        host.closing.addEventListener('abort', stop)
        const answer = await execute(host, call, {
          signal: cancel.signal,
          progress: (message) => caller.notify('progress', message),
          interim: (interim) => caller.notify('interim', interim),
        })
        host.closing.removeEventListener('abort', stop)
        answered = true
        calls--
        lastUse = Date.now()
        if (host.closing.aborted && !calls) setImmediate(() => ending.abort())
        return { ...answer, stopping: host.closing.aborted }
      },
      cancel: () => cancel.abort(),
      retire() {
        retired = true
        unlist()
        endIfDone()
      },
    }
    const caller = new Peer<CallerApi>(socket, api)
    void caller.closed.then(() => answered || cancel.abort())
  }

  const address = privateSocket(root)
  const server = createServer(accept).listen(address)
  await once(server, 'listening')
  const draft = `${listingFile(root)}.${process.pid}`
  writeFileSync(draft, JSON.stringify({ address, pid: process.pid, build: installedBuild() }))
  renameSync(draft, listingFile(root))
  process.send?.('listening', () => {})

  host.closing.addEventListener('abort', () => {
    unlist()
    setTimeout(() => ending.abort(), 4 * CHECK_MS)
  })
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => ending.abort())
  setInterval(endIfDone, CHECK_MS)
  await once(ending.signal, 'abort')
  server.close()
  await Promise.race([host.close(), sleep(4 * CHECK_MS)])
}
