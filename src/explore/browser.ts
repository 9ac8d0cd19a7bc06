import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { optional } from '../cdp/session.ts'
import type { LiveSession } from '../live/session.ts'
import type { LiveSessions } from '../live/sessions.ts'
import type { Tab } from '../live/tab.ts'
import { UserError } from '../platform/errors.ts'
import { builtFile } from '../platform/paths.ts'
import { originOf } from '../steps/describe.ts'
import type { Outcome, Step } from '../steps/step.ts'
import { Guard } from './guard.ts'
import { hashOf } from './hash.ts'
import { SCOUT_KEY, type Control, type Scout, type View } from './page/api.ts'
import type { Allowed } from './safety.ts'
import { routeOf } from './urls.ts'

const APP = 'explore'
/** An element that is in view needs this long only to stop moving. */
const FIND_MS = 800
const ANSWER_MS = 10_000

export interface BrowserOptions {
  sessions: LiveSessions
  env: Record<string, string | undefined>
  url: string
  allowed: Allowed
  headed?: boolean
  signal: AbortSignal
}

/** A live session of its own, behind the guard, with the scout in each page. */
export class Browser {
  /** By a hash of each control's route and key. */
  selectors = new Map<string, string>()

  #isAhead = false
  /** What has changed by itself, by path: a page that has just loaded has not shown it yet. */
  readonly #restless = new Map<string, string[]>()

  private constructor(
    readonly options: BrowserOptions,
    readonly session: LiveSession,
    readonly guard: Guard,
    readonly tab: Tab,
  ) {}

  static async launch(options: BrowserOptions): Promise<Browser> {
    const { sessions, env, headed, allowed, url } = options
    await sessions.end(APP)
    const launch: Step = { verb: 'launch', args: [], flags: headed ? { headed } : undefined }
    const { outcomes, runId } = await sessions.run([launch], { app: APP, env })
    const { failure } = outcomes[0]!
    if (failure) throw new UserError(failure.message, failure.evidence.join('\n') || undefined)
    const session = sessions.ofRun(runId!)!
    const targets = session.driver.connected()
    const isSubframe = (id: string) =>
      targets.tabs.some(({ frames }) => frames.all().some((frame) => frame.id === id && frame.parentId))
    const browser = new Browser(options, session, new Guard(originOf(url), allowed, isSubframe), targets.current!)
    try {
      await browser.guard.install(targets.link.browser.root)
      await browser.tab.session.send('Page.addScriptToEvaluateOnNewDocument', { source: browser.#script() })
      // A file chooser would stay open, and hold the page.
      await browser.tab.session.send('Page.setInterceptFileChooserDialog', { enabled: true })
    } catch (error) {
      await browser.close()
      throw error
    }
    return browser
  }

  #script = () =>
    `{const holdsSockets=${!this.options.allowed.writes};${readFileSync(builtFile('explore.page.js'), 'utf8')}}`

  get driver() {
    return this.session.driver
  }

  /** The outcomes, up to the first failure. Each step waits at most `settleMs` for what it started. */
  async run(steps: Step[], settleMs: number, timeoutMs = FIND_MS): Promise<Outcome[]> {
    const { sessions, env, signal, url } = this.options
    const { outcomes } = await sessions.run(steps, { app: APP, env, signal, settleMs, timeoutMs, baseUrl: url })
    signal.throwIfAborted()
    if (!this.session.link) throw new UserError('The browser has gone.')
    // Between steps too, an `alert` must be answered.
    this.session.isActive = true
    return outcomes
  }

  /** Undefined when the page does not answer, or is replaced meanwhile. */
  async scout<Method extends keyof Scout>(method: Method): Promise<Awaited<ReturnType<Scout[Method]>> | undefined> {
    this.#isAhead ||= method === 'hurry' || method === 'revealSpinner' || method === 'blur'
    const code = `(async () => JSON.stringify(await window[Symbol.for('${SCOUT_KEY}')].${method}()))()`
    const answer = await optional(
      this.driver.channel.wait(
        this.tab.session.send('Runtime.evaluate', {
          expression: code,
          awaitPromise: true,
          silent: true,
          timeout: ANSWER_MS,
        }),
      ),
    )
    return answer?.result.type === 'string' ? JSON.parse(answer.result.value) : undefined
  }

  async look(): Promise<View | undefined> {
    const view = (await this.scout('look')) ?? (await this.scout('look'))
    if (!view || !/^https?:/.test(view.url)) return undefined
    const { pathname } = new URL(view.url)
    const restless = [...new Set([...(this.#restless.get(pathname) ?? []), ...view.restless])]
    this.#restless.set(pathname, restless)
    return { ...view, restless }
  }

  pause(ms: number): Promise<void> {
    return sleep(ms, undefined, { signal: this.options.signal })
  }

  /** Closes the tabs that the app opened, and gives their URLs. */
  async closePopups(): Promise<string[]> {
    const others = this.driver.connected().tabs.filter((tab) => tab !== this.tab)
    for (const { number } of others) await optional(this.driver.useTab(String(number), true))
    return others.map(({ info }) => info.url)
  }

  /** A stable selector, and what a step takes now: the same, or a ref where CSS does not reach. */
  async targetOf({ node, key }: Control): Promise<{ stable: string; now: string }> {
    const { driver } = this
    // A timer may have changed the page since the last step's capture.
    if (this.#isAhead) await optional(driver.page('endStep', false))
    this.#isAhead = false
    const found =
      driver.mirror.selectorOf(node) ?? (await optional(driver.page('endStep', false)), driver.mirror.selectorOf(node))
    const id = hashOf(`${routeOf(driver.url)} ${key}`)
    const known = this.selectors.get(id)
    // One that has worked before keeps flows the same from run to run, unless the element has got a better hook since.
    if (found && known && known !== found.selector && !found.by.endsWith('id')) {
      const match = await optional(driver.page('find', { css: known }, 'any', false))
      if (match?.subject?.elements[0]?.node === node) found.selector = known
    }
    if (found) this.selectors.set(id, found.selector)
    const stable = found ? (/^[#.[]/.test(found.selector) ? found.selector : `css:${found.selector}`) : 'css:body'
    return { stable, now: found?.through.length === 0 ? stable : driver.mirror.refOf(node) }
  }

  close(): Promise<void> {
    return this.options.sessions.end(APP)
  }
}
