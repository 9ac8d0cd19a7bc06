import type { FrameInfo } from '../cdp/frame-role.ts'
import { Probes } from '../cdp/probes/registry.ts'
import { optional, within } from '../cdp/session.ts'
import { UserError } from '../platform/errors.ts'
import { readSettings } from '../platform/settings.ts'
import type { Sessions, WayIn } from '../steps/driver.ts'
import { runSteps, type RunOptions } from '../steps/run.ts'
import type { Outcome, Step } from '../steps/step.ts'
import type { Store } from '../store/store.ts'
import { DEFAULT_APP, usualWayOf } from './apps.ts'
import type { Env } from './links/child.ts'
import type { LiveSession } from './session.ts'
import { sessionsOf, Slot } from './slot.ts'

const MAX_SESSIONS = 16

interface Host {
  root: string
  store: Store
  use(service: typeof Probes): Probes
}

export interface LiveCall extends Pick<RunOptions, 'cwd' | 'signal' | 'timeoutMs' | 'settleMs' | 'onOutcome'> {
  /** A session's name, a debug port or a git worktree. Default: a test runner's browser if one is joined, else `default`. */
  app?: string
  env?: Env
  /** Whether a browser that has to be launched shows its window. */
  headed?: boolean
  baseUrl?: string
}

export interface LiveResult {
  /** Redacted. The last is the failure, if there is one. */
  outcomes: Outcome[]
  /** What happened that no step asked for: the tab that was chosen, or a restart of the app. */
  news: string[]
  runId?: string
  /** Where the page is now. */
  url: string
}

/** A test runner's browser that calls may name. */
interface Offer {
  way(): Promise<WayIn>
  isAppFrame(frame: FrameInfo): boolean
}

/** A project's live sessions, by name. Get it with `host.use(LiveSessions)`. */
export class LiveSessions {
  readonly #slots = new Map<string, Slot>()
  readonly #offers = new Map<string, Offer>()
  #guest?: Slot

  constructor(readonly host: Host) {}

  /** A window that a person may be using keeps the daemon up. */
  get busy(): boolean {
    return [...this.#slots.values()].some(({ session, detached }) => {
      const way = session?.link?.pid ? session.options.way : detached?.way
      return way?.kind === 'electron' || (way?.kind === 'launch' && !!way.headed)
    })
  }

  #slot(app?: string): Slot {
    if (app === undefined && this.#guest?.session?.link) return this.#guest
    const name = app ?? DEFAULT_APP
    if (!/^[^\s\p{C}]{1,100}$/u.test(name))
      throw new UserError('--app takes a name without spaces, a port or a worktree.')
    const all = [...this.#slots.values()]
    const onPort = all.find(
      ({ session }) => session?.options.way.kind === 'attach' && String(session.options.way.port) === name,
    )
    if (onPort) return onPort
    if (!this.#slots.get(name)?.session && all.filter(({ session }) => session).length >= MAX_SESSIONS) {
      throw new UserError(
        `${MAX_SESSIONS} sessions are open, which is the limit. End one with \`do close --app NAME\`.`,
      )
    }
    return this.#slots.getOrInsertComputed(name, () => new Slot(name))
  }

  /** Lends the call its session, which starts when `work` first asks for its driver. */
  async #lend<T>(slot: Slot, call: LiveCall, work: (sessions: Sessions, baseUrl?: string) => Promise<T>) {
    const { root, store } = this.host
    const settings = readSettings(root)
    const { env = process.env, baseUrl = settings.baseUrl } = call
    const used = new Set<LiveSession>()
    function onUse(session: LiveSession) {
      if (used.has(session)) return
      used.add(session)
      session.isActive = true
      session.driver.channel.signal = call.signal
      session.log.settings = settings
      session.log.redactor.learnNamed(env)
      session.driver.mark('do')
      store.markUsed(session.runId)
    }
    const offer = this.#offers.get(slot.name)
    const offered = await offer?.way()
    const sessions = sessionsOf(slot, {
      options: { store, env, baseUrl, probes: this.host.use(Probes), isAppFrame: offer?.isAppFrame },
      usualWay: () => offered ?? usualWayOf(slot.name, { root, settings, headed: call.headed }),
      onUse,
      list: () => this.status(),
    })
    try {
      return { value: await work(sessions, baseUrl), used: [...used] }
    } finally {
      for (const session of used) {
        session.isActive = false
        session.driver.channel.signal = undefined
      }
    }
  }

  /** The session that a call names, started if need be. No step is recorded. */
  use(call: LiveCall): Promise<LiveSession> {
    const slot = this.#slot(call.app)
    return slot.inTurn(async () => (await this.#lend(slot, call, (sessions) => sessions.driver())).used.at(-1)!)
  }

  /** Runs steps up to the first that fails, starting the session if need be. */
  run(steps: Step[], call: LiveCall = {}): Promise<LiveResult> {
    const { root } = this.host
    const slot = this.#slot(call.app)
    return slot.inTurn(async () => {
      const { value: outcomes, used } = await this.#lend(slot, call, (sessions, baseUrl) =>
        runSteps(steps, { ...call, root, sessions, baseUrl }),
      )
      const news = used.flatMap((session) => session.news ?? [])
      for (const session of used) session.news = undefined
      const { session } = slot
      if (session?.link?.checkpoint) await optional(session.link.checkpoint())
      const redactors = [...new Set([...used, ...(session ? [session] : [])])].map(({ log }) => log.redactor)
      const url = session?.link ? await optional(Promise.try(() => session.driver.url)) : ''
      const redact = <T>(value: T) => redactors.reduce((data, redactor) => redactor.data(data), value)
      return {
        outcomes: outcomes.map(({ image, ...outcome }) => ({
          ...redact<Outcome>({ ...outcome, step: { ...outcome.step, env: undefined } }),
          image,
        })),
        news: redact(news),
        runId: used.at(-1)?.runId,
        url: redact(url ?? ''),
      }
    })
  }

  /**
   * Makes a session of a test runner's browser, on its debug port. Until `end`, calls that name no app go there.
   * It installs nothing for later documents, pauses no target and intercepts no request.
   */
  async join(runner: { name: string; port: number; isAppFrame(frame: FrameInfo): boolean; env?: Env }): Promise<void> {
    const { name, port, isAppFrame, env = process.env } = runner
    const slot = this.#slot(name)
    await slot.inTurn(async () => {
      if (!slot.session?.link) await slot.close()
      await slot.start({
        store: this.host.store,
        probes: this.host.use(Probes),
        way: { kind: 'attach', port },
        env,
        isAppFrame,
      })
    })
    this.#guest = slot
  }

  /** Like `join`, for a browser that a person uses: it is joined only when a call names it. */
  offer(name: string, offer: Offer): void {
    this.#offers.set(name, offer)
  }

  /** Ends a session as the step `close` does. */
  async end(name: string): Promise<void> {
    await this.#slots.get(name)?.close()
  }

  /** The session that is writing that run. */
  ofRun(runId: string): LiveSession | undefined {
    return [...this.#slots.values()].find(({ session }) => session?.runId === runId && session.link)?.session
  }

  /** Brings a run's trace up to the page as it is now, if a session is writing it. */
  async refresh(runId: string, { state = false } = {}): Promise<void> {
    const session = this.ofRun(runId)
    if (!session || session.isActive) return
    const { driver } = session
    const capturing = driver.page('endStep', false).then(() => (state ? driver.state() : undefined))
    await within(5000, Promise.allSettled([capturing, driver.connected().flush()]))
  }

  status(): string[] {
    return [...this.#slots.values()].flatMap(({ name, session, detached }) =>
      session ? `session ${session.describe()}` : detached ? `session ${name} detached · pid ${detached.link.pid}` : [],
    )
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#slots.values()].map((slot) => slot.close()))
  }
}
