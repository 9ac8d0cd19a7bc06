import { UserError } from '../platform/errors.ts'
import type { Driver, Sessions, WayIn } from '../steps/driver.ts'
import type { Step } from '../steps/step.ts'
import type { Link } from './links/link.ts'
import { LiveSession, type SessionOptions } from './session.ts'

const sameWay = (a: WayIn, b: WayIn) => JSON.stringify(a) === JSON.stringify(b)

/** A session's name, and the session that runs under it now, if any. Calls to one name take turns. */
export class Slot {
  session?: LiveSession
  /** What cyscope launched and was then told to leave alone. It still ends with `close` or `stop`. */
  detached?: { link: Link; way: WayIn }
  #queue: Promise<unknown> = Promise.resolve()

  constructor(readonly name: string) {}

  inTurn<T>(work: () => Promise<T>): Promise<T> {
    const turn = this.#queue.then(work)
    this.#queue = turn.catch(() => {})
    return turn
  }

  /** `onStart` gets the session before it connects. */
  async start(options: Omit<SessionOptions, 'name'>, onStart?: (session: LiveSession) => void): Promise<string> {
    const { way } = options
    if (this.session && sameWay(this.session.options.way, way))
      return `${await this.session.connect()} (already running)`
    const running = this.detached && sameWay(this.detached.way, way) ? this.detached.link : undefined
    if (running) this.detached = undefined
    const previous = this.session ?? this.detached
    // A mistyped port must not cost the session that runs. A profile or an app can be open only once.
    if (way.kind !== 'attach') await this.close()
    const session = new LiveSession({ ...options, name: this.name })
    try {
      if (!this.session) this.session = session
      onStart?.(session)
      const description = await session.connect(running)
      if (this.session !== session) await this.close()
      this.session = session
      return previous ? `${description}; the session before it was closed` : description
    } catch (error) {
      if (this.session === session) this.session = undefined
      await session.end()
      options.store.discardRun(session.runId)
      throw error
    }
  }

  async detach(): Promise<string> {
    const { session } = this
    if (!session) return 'no session was open'
    this.session = undefined
    const link = await session.end(true)
    if (!link) return 'it keeps running'
    const detached = (this.detached = { link, way: session.options.way })
    void link.browser.closed.then(() => this.detached === detached && (this.detached = undefined))
    return `pid ${link.pid} keeps running until \`close\` or \`stop\``
  }

  async close(): Promise<string> {
    const { session, detached } = this
    this.session = this.detached = undefined
    await Promise.all([session?.end(), detached?.link.close()])
    if (!session && !detached) return 'no session was open'
    return session?.options.way.kind === 'attach' ? 'detached: cyscope did not start it' : ''
  }
}

/** A slot as the steps of one call see it. */
export function sessionsOf(
  slot: Slot,
  call: {
    options: Omit<SessionOptions, 'name' | 'way'>
    usualWay(): WayIn
    onUse(session: LiveSession): void
    list(): string[]
  },
): Sessions {
  const start = (way: WayIn) => slot.start({ ...call.options, way }, call.onUse)
  return {
    start,
    list: call.list,
    end: (how) => slot[how](),
    async driver(): Promise<Driver> {
      const way = slot.session ? undefined : (slot.detached?.way ?? call.usualWay())
      const started = way && (await start(way))
      const { session } = slot
      if (!session) throw new UserError('The session was closed.')
      if (way && way.kind !== 'launch') session.news = started
      call.onUse(session)
      await session.connect()
      return session.driver
    },
    doneSteps: (): Step[] =>
      slot.session?.driver.recorder.history.steps((text) => slot.session!.log.redactor.text(text)) ?? [],
    markSaved: () => slot.session?.driver.recorder.history.clear(),
  }
}
