import { spawn, type ChildProcess } from 'node:child_process'
import type { Socket } from 'node:net'
import { within } from '../../cdp/session.ts'
import { messageOf } from '../../platform/errors.ts'
import { builtFile } from '../../platform/paths.ts'
import { Peer } from '../../platform/rpc.ts'
import type { RecorderApi } from './recording.ts'

const answerSeconds = () => Number(process.env.CYSCOPE_PLUGIN_SECONDS) || 60

/** The recorder has a process of its own, so that whatever happens to it, Cypress's run goes on. No call rejects. */
export class RecorderProcess {
  #child?: ChildProcess
  #peer?: Peer<RecorderApi>

  constructor(root: string) {
    try {
      const child = (this.#child = spawn(process.execPath, [builtFile('plugin-recorder.js'), root], {
        stdio: ['ignore', 'ignore', 'ignore', 'overlapped'],
        windowsHide: true,
        // Cypress has added its TypeScript loader to these options.
        env: { ...process.env, NODE_OPTIONS: process.env.ORIGINAL_NODE_OPTIONS },
      }))
      child.on('error', (error) => this.#giveUp(error.message))
      this.#peer = new Peer(child.stdio[3] as Socket, {})
    } catch (error) {
      this.#giveUp(messageOf(error))
    }
  }

  async call<Name extends keyof RecorderApi>(name: Name, ...args: Parameters<RecorderApi[Name]>) {
    if (!this.#peer) return undefined
    try {
      const answering = this.#peer.call(name, ...args).then((value) => ({ value }))
      const answer = await within(answerSeconds() * 1000, answering)
      if (!answer) throw new Error(`it gave no answer in ${answerSeconds()} s`)
      return answer.value
    } catch (error) {
      return void this.#giveUp(messageOf(error))
    }
  }

  /** Ends the run's record, and prints its report. */
  async finish(): Promise<void> {
    const report = await this.call('finish')
    if (report) console.log(report)
  }

  #giveUp(reason: string): void {
    if (this.#child?.killed) return
    console.warn(`cyscope has stopped recording, and the tests go on. The recorder's fault: ${reason}`)
    this.#peer = undefined
    this.#child?.kill('SIGKILL')
  }
}
