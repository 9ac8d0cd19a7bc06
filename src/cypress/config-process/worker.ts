import { fork, type ChildProcess } from 'node:child_process'
import { killTree } from '../../platform/kill-tree.ts'
import { Stamps } from '../../platform/stamps.ts'
import { WORKER_VARIABLE, type Env, type Outcome, type WorkerReport } from './protocol.ts'

/** What Cypress and its config process send each other. */
export interface Message {
  event: string
  args: unknown[]
}

export interface Setup {
  setupConfig?: Record<string, unknown>
  registrations: { event: string; eventId: number }[]
}

const configFile = () => process.argv[process.argv.indexOf('--file') + 1]!

/** Cypress's real config process, with the project's plugins in it. */
export class Worker {
  readonly startedAt = Date.now()
  readonly exited: Promise<number | null>
  readonly ready: Promise<Message>
  readonly child: ChildProcess
  /** Takes the messages that no request waits for. */
  onMessage?: (message: Message) => void
  setup?: Setup
  readonly #awaited = new Map<string, (message: Message) => void>()
  #invocations = 0

  constructor(readonly env: Env) {
    this.child = fork(process.argv[1]!, process.argv.slice(2), {
      env: { ...env, [WORKER_VARIABLE]: '1' },
      // A group of its own lets the servers that plugins start end with it.
      detached: process.platform !== 'win32',
    })
    this.exited = new Promise((resolve) => this.child.once('exit', resolve).on('error', () => resolve(1)))
    this.child.on('message', (message: Message) => (this.#awaited.get(message.event) ?? this.onMessage)?.(message))
    void this.exited.then(() =>
      this.#awaited.forEach((answer) => answer({ event: 'exit', args: [{ message: 'The plugins ended.' }] })),
    )
    this.ready = this.#next(['ready'])
  }

  get isAlive(): boolean {
    return this.child.connected
  }

  #next(events: string[]): Promise<Message> {
    return new Promise((resolve) => {
      const answer = (message: Message) => {
        for (const event of events) this.#awaited.delete(event)
        resolve(message)
      }
      for (const event of events) this.#awaited.set(event, answer)
      if (!this.isAlive) answer({ event: 'exit', args: [{ message: 'The plugins ended.' }] })
    })
  }

  send(message: Message): void {
    if (this.isAlive) this.child.send(message, () => {})
  }

  /** The reply's first argument, or undefined when it failed. */
  async request<T>(event: string, ...args: unknown[]): Promise<T | undefined> {
    await this.ready
    const answering = this.#next([`${event}:reply`, `${event}:error`])
    this.send({ event, args })
    const answer = await answering
    return answer.event.endsWith(':reply') ? (answer.args[0] as T) : undefined
  }

  /** Calls the handler that was registered last for the event. */
  async invoke(event: string, args: unknown[]): Promise<Outcome> {
    const eventId = this.setup?.registrations.findLast((each) => each.event === event)?.eventId
    if (eventId === undefined) return {}
    const invocationId = `cyscope${++this.#invocations}`
    const answering = this.#next([`promise:fulfilled:${invocationId}`])
    this.send({ event: 'execute:plugins', args: [event, { eventId, invocationId }, args] })
    const [error, value] = (await answering).args
    return { error: error as Outcome['error'], value: value === '__cypress_undefined__' ? undefined : value }
  }

  async report(testingType: string): Promise<(WorkerReport & { stamps: Stamps }) | undefined> {
    const report = await this.request<WorkerReport>('cyscope:report', configFile(), testingType)
    return report && { ...report, stamps: new Stamps(report.files, this.startedAt) }
  }

  async end(): Promise<void> {
    this.onMessage = undefined
    if (this.child.exitCode !== null || this.child.signalCode || !this.child.pid) return
    // As when Cypress ends: the plugins' exit handlers run, and what they leave is killed.
    if (process.platform !== 'win32' && this.isAlive) {
      this.child.disconnect()
      await Promise.race([this.exited, new Promise((resolve) => setTimeout(resolve, 500))])
    }
    killTree(this.child.pid)
    await this.exited
  }
}
