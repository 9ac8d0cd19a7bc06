import type { PageMessage } from './messages.ts'

// Taken before any test can fake them.
const { now } = Date
const { stringify } = JSON
const later = setTimeout.bind(globalThis)

export { later, now }

/** Sends messages in batches, since each call of the binding crosses two processes. */
export class Outbox {
  #waiting: PageMessage[] = []

  constructor(private readonly binding: (payload: string) => void) {}

  add(message: PageMessage): void {
    if (this.#waiting.push(message) === 1) later(() => this.send(), 20)
  }

  /** Sends all that waits, and `message`. */
  send(message?: PageMessage): void {
    const messages = message ? [...this.#waiting, message] : this.#waiting
    this.#waiting = []
    if (messages.length) this.binding(stringify(messages))
  }
}
