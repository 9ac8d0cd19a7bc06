import { once } from 'node:events'
import { optional, within } from '../../cdp/session.ts'
import type { HeldTest } from '../../cypress/recording/ledger.ts'
import { isAppFrame } from '../../cypress/runner-layout.ts'
import type { Context } from '../tool.ts'

const SESSION = 'paused'
export const PAUSE_MINUTES = 5

/** Holds a run at its first failure, with the app as a live session, until it is released or time is up. */
export class Pause {
  readonly #holding = Promise.withResolvers<void>()
  /** Resolves when a test is held. */
  readonly held = this.#holding.promise
  isHolding = false
  readonly #release = new AbortController()

  constructor(private readonly context: Pick<Context, 'host' | 'env'>) {}

  hold = async ({ port, showAsFailed }: HeldTest): Promise<void> => {
    const { signal } = this.#release
    if (signal.aborted || this.isHolding) return
    this.isHolding = true
    const released = once(signal, 'abort')
    const sessions = this.context.host.use((await import('../../live/sessions.ts')).LiveSessions)
    try {
      await sessions.join({ name: SESSION, port, env: this.context.env, isAppFrame: ({ name }) => isAppFrame(name) })
      showAsFailed()
      this.#holding.resolve()
      await within(PAUSE_MINUTES * 60_000, released)
    } finally {
      this.release()
      await optional(sessions.end(SESSION))
    }
  }

  release(): void {
    this.isHolding = false
    this.#release.abort()
  }
}
