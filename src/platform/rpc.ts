import type { Socket } from 'node:net'
import { createInterface } from 'node:readline'
import { messageOf } from './errors.ts'

/** The methods that one end of a connection offers. Arguments and results are JSON. */
export type Methods<Api> = { [Name in keyof Api]: (...args: never[]) => unknown }

type Message = { id: number; method: string; args: unknown[] } | { id: number; result?: unknown; error?: string }

export class ConnectionLost extends Error {}

/** One end of a socket on which both ends call each other, a JSON line per message. */
export class Peer<Remote extends Methods<Remote>> {
  readonly closed: Promise<void>
  readonly #pending = new Map<number, { resolve(value: never): void; reject(error: Error): void }>()
  #calls = 0

  constructor(
    readonly socket: Socket,
    methods: object,
  ) {
    socket.on('error', () => {})
    this.closed = new Promise((resolve) => socket.once('close', () => resolve()))
    void this.closed.then(() => this.#pending.forEach(({ reject }) => reject(new ConnectionLost('connection lost'))))
    createInterface({ input: socket })
      .on('error', () => {})
      .on('line', (line) => void this.#receive(line, methods).catch(() => socket.destroy()))
  }

  call<Name extends keyof Remote & string>(
    method: Name,
    ...args: Parameters<Remote[Name]>
  ): Promise<Awaited<ReturnType<Remote[Name]>>> {
    if (this.socket.destroyed) return Promise.reject(new ConnectionLost('connection lost'))
    const id = ++this.#calls
    this.#send({ id, method, args })
    return new Promise((resolve, reject) => this.#pending.set(id, { resolve, reject }))
  }

  /** A call whose outcome does not matter. */
  notify<Name extends keyof Remote & string>(method: Name, ...args: Parameters<Remote[Name]>): void {
    this.#send({ id: 0, method, args })
  }

  #send(message: Message): void {
    // Line readers also split at these two, which JSON leaves as they are.
    const line = JSON.stringify(message).replace(/[\u2028\u2029]/g, (char) => `\\u${char.charCodeAt(0).toString(16)}`)
    if (this.socket.writable) this.socket.write(`${line}\n`)
  }

  async #receive(line: string, methods: object): Promise<void> {
    const message: Message = JSON.parse(line)
    const { id } = message
    if (!('method' in message)) {
      const waiting = this.#pending.get(id)
      this.#pending.delete(id)
      return message.error === undefined
        ? waiting?.resolve(message.result as never)
        : waiting?.reject(new Error(message.error))
    }
    try {
      const result = await (methods as Record<string, (...args: unknown[]) => unknown>)[message.method]!(
        ...message.args,
      )
      if (id) this.#send({ id, result })
    } catch (error) {
      if (id) this.#send({ id, error: messageOf(error) })
    }
  }
}
