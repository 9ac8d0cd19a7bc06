import { readBrowserState } from '../cdp/browser-state.ts'
import { optional, within } from '../cdp/session.ts'
import { UserError } from '../platform/errors.ts'
import type { Locator, Miss, PageApi } from '../recorder/live/api.ts'
import { originOf } from '../steps/describe.ts'
import type { Driver, Emulation, NetworkRule } from '../steps/driver.ts'
import type { Activity } from '../steps/step.ts'
import type { PageState, Subject } from '../trace/page.ts'
import { isDocumentGone, PageChannel } from './channel.ts'
import { evaluate } from './evaluate.ts'
import { CdpInput } from './input.ts'
import type { SessionLog } from './log.ts'
import { Mirror } from './mirror.ts'
import { navigate, settle } from './navigate.ts'
import { StepRecorder } from './step-recorder.ts'
import type { Targets } from './targets.ts'

/** Carries out steps over the DevTools protocol. */
export class CdpDriver implements Driver {
  readonly channel: PageChannel
  readonly input: CdpInput
  readonly recorder: StepRecorder
  readonly mirror = new Mirror()
  #lastFound?: number

  constructor(
    readonly log: SessionLog,
    readonly connected: () => Targets,
  ) {
    this.channel = new PageChannel(connected)
    this.input = new CdpInput(this.channel, () => this.page('clickMissed'))
    this.recorder = new StepRecorder(this)
  }

  get url(): string {
    return this.connected().current ? this.channel.frame.url : ''
  }

  async page<Method extends keyof PageApi>(
    method: Method,
    ...args: Parameters<PageApi[Method]>
  ): Promise<Awaited<ReturnType<PageApi[Method]>>> {
    const { mirror, log } = this
    const sent = method === 'find' || method === 'count' ? [mirror.resolve(args[0] as Locator), ...args.slice(1)] : args
    const answer = await this.channel.call(mirror.version, method, sent)
    for (const [value, kind] of answer.secrets) log.redactor.learn(value, kind)
    if (answer.captured) log.write({ type: 'dom', t: Date.now(), step: this.recorder.step, ...answer.captured.dom })
    mirror.apply(answer)
    if (method === 'find') {
      const found = answer.value as Miss
      found.evidence &&= found.evidence.map((line) => line.replace(/^@n(\d+)/, (_, node) => mirror.refOf(Number(node))))
      this.#lastFound = found.subject?.elements[0]?.node
    }
    return answer.value as Awaited<ReturnType<PageApi[Method]>>
  }

  async evaluate(code: string, { timeoutMs, inMain }: { timeoutMs: number; inMain?: boolean }) {
    const { main } = this.connected().link
    if (inMain && !main) throw new UserError('--main needs an Electron session, or `attach PORT --inspect PORT`.')
    const { session, parentId, contextId } = this.channel.frame
    try {
      return await (inMain
        ? evaluate(main!.root, { includeCommandLineAPI: true }, code, timeoutMs)
        : evaluate(session, { contextId: parentId ? contextId : undefined }, code, timeoutMs))
    } catch (error) {
      if (!isDocumentGone(error)) throw error
      return { value: undefined, truthy: false }
    }
  }

  navigate(to: string | number, timeoutMs: number): Promise<void> {
    return navigate(this.connected(), to, timeoutMs, this.channel.signal)
  }

  settle(mark: string, timeoutMs: number): Promise<void> {
    const { channel, log } = this
    const pending = (frame: boolean) => this.page('pending', frame)
    return settle(
      { channel, traffic: this.connected().observers.traffic, pending },
      log.journal.markOf(mark).t,
      timeoutMs,
    )
  }

  async activity(mark: string): Promise<Activity> {
    const { log } = this
    const targets = this.connected()
    await targets.flush()
    const view = {
      settings: log.settings,
      origin: originOf(this.url),
      isOpen: (id: string) => targets.observers.traffic.isOpen(id),
    }
    return log.redactor.data(log.journal.since(mark, view))
  }

  mark(name: string): void {
    this.log.write({ type: 'mark', t: Date.now(), name })
  }

  answerDialog(answer: { accept: boolean; text?: string }): Promise<void> {
    return this.connected().dialogs.answer(answer)
  }

  #conditions(what: string) {
    const targets = this.connected()
    if (targets.isGuest)
      throw new UserError(`${what} would disturb Cypress's browser. Use a session of its own: add --app NAME.`)
    return { conditions: targets.observers.conditions, targets: targets.observed }
  }

  async changeRules(change: (rules: NetworkRule[]) => NetworkRule[]): Promise<void> {
    const { conditions, targets } = this.#conditions('A network rule')
    conditions.rules = change(conditions.rules)
    await this.#onAll(targets.map(({ session }) => conditions.applyRules(session)))
  }

  async emulate(changes: Emulation): Promise<void> {
    const { conditions, targets } = this.#conditions('Emulation')
    Object.assign(conditions.emulation, changes)
    await this.#onAll(
      targets.map((target) => conditions.applyEmulation(target.session, target.tab === target, changes)),
    )
    await this.page('pending', true)
  }

  /** A worker that is asleep answers only when it wakes. */
  async #onAll(calls: Promise<unknown>[]): Promise<void> {
    await within(1000, Promise.all(calls))
  }

  async readState(): Promise<PageState> {
    const [inPage, inBrowser] = await Promise.all([
      this.page('state'),
      readBrowserState(this.channel.frame.session, this.url),
    ])
    return { ...inPage, ...inBrowser }
  }

  async state(): Promise<PageState> {
    const state = await this.readState()
    this.log.write({ type: 'state', t: Date.now(), step: this.recorder.step, ...state })
    return this.log.redactor.data(state)
  }

  async clearCookies(keep: (name: string) => boolean): Promise<number> {
    const { session, url } = this.channel.frame
    const host = URL.parse(url)?.hostname ?? ''
    const { cookies } = await session.send('Storage.getCookies', {})
    // In a person's own browser, other sites' logins are not ours to end.
    const isOurs = (domain: string) => this.connected().isOneApp || `.${host}`.endsWith(domain.replace(/^\.?/, '.'))
    const doomed = cookies.filter(({ name, domain }) => isOurs(domain) && !keep(name))
    await Promise.all(
      doomed.map(({ name, domain, path, partitionKey }) =>
        session.send('Network.deleteCookies', { name, domain, path, partitionKey }),
      ),
    )
    return doomed.length
  }

  async outline({ inTarget, diff }: { inTarget: boolean; diff: boolean }): Promise<string> {
    await this.page('endStep', false)
    const hidden = this.mirror.needsVisibility ? (await this.page('state')).hidden : undefined
    const redact = (text: string) => this.log.redactor.text(text)
    const lines = this.mirror.outline({ root: inTarget ? this.#lastFound : undefined, diff, hidden, redact })
    return lines.join('\n') || (diff ? 'nothing changed' : 'the page is blank')
  }

  async screenshot(): Promise<string> {
    const { session } = this.connected().current ?? this.channel.frame
    const { data } = await this.channel.wait(session.send('Page.captureScreenshot', {}))
    return data
  }

  selectorOf({ elements }: Subject) {
    const { selector, through } = this.mirror.selectorOf(elements[0]?.node) ?? {}
    return { selector, through: through?.length ? through : undefined }
  }

  async targets(): Promise<string[]> {
    await this.connected().readTitles()
    return this.connected().lines()
  }

  async useTab(which: string, close: boolean): Promise<boolean> {
    const targets = this.connected()
    await targets.readTitles()
    const tab = targets.findTab(which)
    if (!tab) return false
    if (close) {
      await targets.link.browser.root.send('Target.closeTarget', { targetId: tab.info.targetId })
      await targets.changes.until(() => !targets.tabs.includes(tab), 5000)
    } else await Promise.all([targets.use(tab), optional(tab.session.send('Page.bringToFront'))])
    return true
  }

  async useFrame(which: string): Promise<boolean> {
    return this.connected().useFrame(which)
  }
}
