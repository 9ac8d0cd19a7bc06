import type { ChildProcess } from 'node:child_process'
import type { Readable, Writable } from 'node:stream'
import { speakCdp, type CdpConnection } from '../../cdp/connection.ts'
import { optional, within } from '../../cdp/session.ts'
import { UserError } from '../../platform/errors.ts'
import { killTree, spawnGuarded } from '../../platform/processes.ts'

const START_MS = 30_000
const QUIT_MS = 2500

export type Env = Record<string, string | undefined>

/** Chromium refuses to start as root with its sandbox on. */
export const sandboxFlags = () => (process.getuid?.() === 0 ? ['--no-sandbox'] : [])

/** Messages on a pipe end with a zero byte. */
function pipeTo(child: ChildProcess, exited: Promise<unknown>): CdpConnection {
  const [toBrowser, fromBrowser] = [child.stdio[3] as Writable, child.stdio[4] as Readable]
  for (const stream of [toBrowser, fromBrowser]) stream.on('error', () => {})
  let isOpen = true
  const ended = new Promise((resolve) => fromBrowser.once('close', resolve))
  return speakCdp({
    send: (message) => toBrowser.write(`${message}\0`),
    onMessage(listener) {
      let partial = ''
      fromBrowser.setEncoding('utf8').on('data', (chunk: string) => {
        const messages = chunk.split('\0')
        messages[0] = partial + messages[0]
        partial = messages.pop()!
        for (const message of messages) listener(message)
      })
    },
    isOpen: () => isOpen,
    closed: Promise.race([exited, ended]).then(() => (isOpen = false)),
    close: () => toBrowser.end(),
  })
}

/** A Chromium that we start, and drive over a pipe, so that no port is open. */
export class Child {
  readonly process: ChildProcess
  readonly connection: CdpConnection
  readonly exited: Promise<void>
  /** The end of what it printed. */
  output = ''

  constructor(
    readonly command: string,
    args: string[],
    options: { env: Env; cwd?: string },
  ) {
    // Editors leave this in the environment, and it turns Electron into plain Node.
    const env = { ...options.env, ELECTRON_RUN_AS_NODE: undefined }
    this.process = spawnGuarded(command, args, { ...options, env, stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'] })
    const keep = (text: string) => void (this.output = (this.output + text).slice(-3000))
    this.process.stderr!.setEncoding('utf8').on('data', keep)
    this.exited = new Promise((resolve) => {
      this.process.once('exit', () => resolve()).on('error', ({ message }) => resolve(keep(message)))
    })
    this.connection = pipeTo(this.process, this.exited)
  }

  /** Waits for a stage of its start, and explains when that never comes. */
  async reach<T>(stage: Promise<T>): Promise<T> {
    const reached = await within(START_MS, Promise.race([optional(stage), this.exited.then(() => undefined)]))
    if (reached !== undefined) return reached
    await within(200, this.exited)
    await this.#kill()
    const hint = /X server|\$DISPLAY/.test(this.output) ? ' It needs a display: set DISPLAY, or use xvfb-run.' : ''
    throw new UserError(`${this.command} did not start.${hint}`, this.output.trim().split('\n').slice(-8).join('\n'))
  }

  /** Asks first, so that it writes its storage to the disk. */
  async quit(): Promise<void> {
    void optional(this.connection.root.send('Browser.close'))
    await within(QUIT_MS, this.exited)
    await this.#kill()
  }

  async #kill(): Promise<void> {
    const { pid, exitCode, signalCode } = this.process
    if (pid && exitCode === null && signalCode === null) killTree(pid)
    await within(QUIT_MS, this.exited)
  }
}
