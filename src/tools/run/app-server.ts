import type { ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { createConnection } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { stripVTControlCharacters } from 'node:util'
import type { ResolvedConfig } from '../../cypress/config-process/protocol.ts'
import { UserError } from '../../platform/errors.ts'
import { killTree, spawnGuarded } from '../../platform/processes.ts'
import type { Host, Service } from '../host.ts'
import type { Context } from '../tool.ts'

/** An app that was started a moment ago gets time to come up: in CI as much as Cypress gives it. */
const graceMs = (env: Context['env']) => (env.CI ? 10_000 : 2000)
const START_MS = 120_000

async function answers(url: string): Promise<boolean> {
  const { hostname, port, protocol } = new URL(url)
  const host = hostname.endsWith('.localhost') ? 'localhost' : hostname.replace(/^\[|\]$/g, '')
  const socket = createConnection({ host, port: Number(port) || (protocol === 'https:' ? 443 : 80) })
  const connecting = once(socket, 'connect', { signal: AbortSignal.timeout(5000) })
  return connecting.then(Boolean, () => false).finally(() => socket.destroy())
}

/** Through a proxy or a mapped host name, only Cypress can tell whether the app is up. */
export function isDirect(config: ResolvedConfig & { hosts?: object }, env: Context['env']): boolean {
  const isLocal = /^(?:localhost|127\.0\.0\.1|\[::1\])$/.test(new URL(config.baseUrl!).hostname)
  return isLocal || (!config.hosts && !Object.entries(env).some(([name, value]) => /proxy$/i.test(name) && value))
}

/** Sees that the app under test is up, and starts it when the settings say how. */
export class AppServer implements Service {
  #child?: ChildProcess
  #output = ''

  constructor(private readonly host: Host) {}

  async require(url: string, command: string[] | undefined, env: Context['env'], signal: AbortSignal): Promise<void> {
    if (await answers(url)) return
    if (command && !this.#child) this.#start(command, env)
    const deadline = Date.now() + (command ? START_MS : graceMs(env))
    while (Date.now() < deadline && !signal.aborted && (!command || this.#child)) {
      await sleep(100)
      if (await answers(url)) return
    }
    if (!command) {
      throw new UserError(
        `The app does not answer at ${url} (baseUrl). Start its server and run again, or set "startCommand" in cyscope.config.json.`,
      )
    }
    this.close()
    const output = stripVTControlCharacters(this.#output).trim() || undefined
    throw new UserError(`"startCommand" did not bring the app up at ${url}. Fix it in cyscope.config.json.`, output)
  }

  #start([program, ...args]: string[], env: Context['env']): void {
    const child = spawnGuarded(program!, args, { cwd: this.host.root, env, stdio: ['ignore', 'pipe', 'pipe'] })
    const keep = (text: unknown) => void (this.#output = (this.#output + String(text)).slice(-2000))
    const forget = () => void (this.#child === child && (this.#child = undefined))
    this.#child = child.on('error', keep).on('close', forget)
    this.#output = ''
    for (const stream of [child.stdout, child.stderr]) stream?.setEncoding('utf8').on('data', keep)
  }

  status = () => (this.#child ? [`app    started by startCommand, pid ${this.#child.pid}`] : [])

  close(): void {
    if (this.#child?.pid) killTree(this.#child.pid)
    this.#child = undefined
  }
}
