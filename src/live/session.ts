import { setTimeout as sleep } from 'node:timers/promises'
import type { FrameInfo } from '../cdp/frame-role.ts'
import type { Probes } from '../cdp/probes/registry.ts'
import { optional, within } from '../cdp/session.ts'
import { isIgnored } from '../platform/settings.ts'
import { LAST_ACTION, type WayIn } from '../steps/driver.ts'
import type { Store } from '../store/store.ts'
import { Changes } from './changes.ts'
import { chooseTab } from './choose-tab.ts'
import { Conditions } from './conditions.ts'
import { Dialogs } from './dialogs.ts'
import { CdpDriver } from './driver.ts'
import { attachToPort } from './links/attach.ts'
import type { Env } from './links/child.ts'
import { launchElectron } from './links/electron.ts'
import { launchBrowser } from './links/launch.ts'
import type { Link } from './links/link.ts'
import { SessionLog } from './log.ts'
import type { Observers } from './observe.ts'
import { Targets } from './targets.ts'
import { Traffic } from './traffic.ts'

const RECONNECT_MS = 300
const RECONNECT_FOR_MS = 600_000
const FIRST_WINDOW_MS = 30_000

export interface SessionOptions {
  name: string
  store: Store
  probes: Probes
  way: WayIn
  env: Env
  baseUrl?: string
  /** Set for a test runner's browser: picks the app's frame, and nothing else there is touched. */
  isAppFrame?(frame: FrameInfo): boolean
}

function linkTo(way: WayIn, root: string, env: Env): Promise<Link> {
  if (way.kind === 'attach') return attachToPort(way)
  return way.kind === 'launch' ? launchBrowser(way, root, env) : launchElectron(way, root, env)
}

/** One app under observation. Its trace, rules and marks last through restarts of the app. */
export class LiveSession {
  readonly log: SessionLog
  readonly driver: CdpDriver
  /** Whether a call is using it. */
  isActive = false
  /** What the next reply must tell, since no step asked for it. */
  news?: string
  #targets?: Targets
  #connecting?: Promise<string>
  #ended = false
  readonly #observers: Observers

  constructor(readonly options: SessionOptions) {
    const { name, store, probes, way, isAppFrame } = options
    const log = (this.log = new SessionLog(store, name))
    this.driver = new CdpDriver(log, () => this.#targets!)
    const notice = (text: string) => log.notice(text)
    const isUnwatched = way.kind === 'launch' && !way.headed
    const isRunners = (frameId?: string) =>
      !!isAppFrame && !this.#targets?.current?.frames.all().some((frame) => frame.id === frameId && isAppFrame(frame))
    this.#observers = {
      root: store.root,
      name,
      probes,
      notice,
      trace: log,
      traffic: new Traffic(
        new Changes(),
        ({ method, url }, frameId) =>
          isRunners(frameId) || isIgnored(log.settings, 'network', `${method} ${url} pending`),
      ),
      conditions: new Conditions(),
      dialogs: new Dialogs(() => isUnwatched || this.isActive, notice),
      roleOf: isAppFrame && ((frame) => (isAppFrame(frame) ? 'app' : 'ignore')),
    }
    if (isUnwatched) this.#observers.conditions.emulation.screen = { width: 1280, height: 720 }
  }

  get runId(): string {
    return this.log.run.record.runId
  }

  get link(): Link | undefined {
    return this.#targets?.isOpen ? this.#targets.link : undefined
  }

  /** Connects unless it is connected. Gives what it connected to, and why it chose its tab. */
  connect(running?: Link): Promise<string> {
    if (this.link && !this.#connecting) return Promise.resolve(this.link.description)
    return (this.#connecting ??= this.#connect(running).finally(() => (this.#connecting = undefined)))
  }

  async #connect(running?: Link): Promise<string> {
    const { way, store, env, baseUrl, isAppFrame } = this.options
    const isRestart = !!this.#targets
    const link = running ?? (await linkTo(way, store.root, env))
    const targets = (this.#targets = new Targets(link, this.#observers))
    try {
      const waitMs = way.kind === 'attach' && !isRestart ? 2000 : FIRST_WINDOW_MS
      await targets.start()
      const reason = await chooseTab(targets, { text: way.kind === 'launch' ? undefined : way.target, baseUrl, waitMs })
      if (this.#ended) throw new Error('The session was closed.')
      // What the browser replays of a test runner's past is in the test's own trace.
      if (isAppFrame) await targets.flush().then(() => this.driver.mark(LAST_ACTION))
      if (isRestart)
        this.log.notice((this.news = link.pid ? 'the app had ended, and was started again' : 'the app has restarted'))
      if (way.kind === 'attach' && !isAppFrame) void link.browser.closed.then(() => this.#awaitRestart())
      this.log.run.record.browser = link.description
      this.log.run.save()
      if (way.kind === 'launch') return link.description
      if (way.kind === 'electron')
        await targets.changes.until(
          () => !/^(?:about:blank|:)?$/.test(this.driver.url) && !targets.frame().parsing,
          5000,
        )
      return `${link.description}, on ${this.driver.url} since ${reason}`
    } catch (error) {
      targets.stop()
      await link.close()
      throw error
    }
  }

  async #awaitRestart(): Promise<void> {
    for (const end = Date.now() + RECONNECT_FOR_MS; Date.now() < end;) {
      await sleep(RECONNECT_MS, undefined, { ref: false })
      if (this.#ended || this.link || (await optional(this.connect()))) return
    }
  }

  describe(): string {
    const { link } = this
    const state = link
      ? [link.description, link.pid && `pid ${link.pid}`, this.#targets!.current?.info.url]
      : ['not connected']
    return this.log.redactor.text([`${this.options.name} ${this.runId}`, ...state].filter(Boolean).join(' · '))
  }

  /** With `keepRunning`, gives the link to what cyscope launched, which is then no longer observed. */
  async end(keepRunning = false): Promise<Link | undefined> {
    this.#ended = true
    const { link } = this
    const kept = keepRunning && link?.pid ? link : undefined
    if (link) await optional(within(500, this.#targets!.flush()))
    if (kept) await this.#targets!.release()
    this.#targets?.stop()
    this.log.close()
    if (!kept) await link?.close()
    return kept
  }
}
