import type { Protocol } from 'devtools-protocol'
import type { Capture } from '../cdp/capture.ts'
import { optional, within, type CdpSession } from '../cdp/session.ts'
import { UserError } from '../platform/errors.ts'
import { originOf } from '../steps/describe.ts'
import type { Changes } from './changes.ts'
import type { Dialogs } from './dialogs.ts'
import { TabFrames, type Frame } from './frames.ts'
import type { Link } from './links/link.ts'
import { countErrors, observe, record, type Observers } from './observe.ts'
import { fitsText, isExtension, isPage, targetLines, type Tab, type Target, type TargetInfo } from './tab.ts'

const READY_MS = 10_000
/** A busy worker must not hold up a check of the page. */
const OTHERS_SETTLE_MS = 200

/** The targets of one connection, and which tab and frame the steps work on. */
export class Targets {
  current?: Tab
  isOpen = true
  readonly changes: Changes
  readonly dialogs: Dialogs
  readonly #targets = new Map<string, Target>()
  #chosenFrame?: string
  #tabsOpened = 0
  #main?: Capture

  constructor(
    readonly link: Link,
    readonly observers: Observers,
  ) {
    this.changes = observers.traffic.changes
    this.dialogs = observers.dialogs
    void link.browser.closed.then(() => this.stop())
  }

  /** Whether all of the browser is the app, as against a person's own browser or a test runner's. */
  get isOneApp(): boolean {
    return this.link.isOneApp && !this.isGuest
  }

  get isGuest(): boolean {
    return !!this.observers.roleOf
  }

  get tabs(): Tab[] {
    return [...this.#targets.values()].filter((target): target is Tab => target.tab === target)
  }

  get observed(): Target[] {
    return [...this.#targets.values()].filter((target) => target.observed)
  }

  async start(): Promise<void> {
    const { browser, main, resume } = this.link
    const { root } = browser
    this.#listen(root)
    root.on('Target.targetInfoChanged', ({ targetInfo }) => this.#update([targetInfo]))
    this.#main = main && record(main.root, this.observers, 'main')
    const attaching = Promise.all([
      root.send('Target.setDiscoverTargets', { discover: true }),
      root.send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: !this.isGuest, flatten: true }),
    ])
    await Promise.all([attaching, within(1000, Promise.resolve(this.#main?.ready)).then(resume)])
  }

  #update(infos: TargetInfo[]): void {
    for (const target of this.#targets.values())
      target.info = infos.find(({ targetId }) => targetId === target.info.targetId) ?? target.info
    this.changes.notify()
  }

  /** The browser does not announce a new title. */
  async readTitles(): Promise<void> {
    this.#update((await optional(this.link.browser.root.send('Target.getTargets', {})))?.targetInfos ?? [])
  }

  #listen(parent: CdpSession, tab?: Tab): void {
    parent.on('Target.attachedToTarget', (event) => this.isOpen && this.#add(event, tab))
    parent.on('Target.detachedFromTarget', ({ sessionId }) => this.#remove(sessionId))
  }

  #add({ sessionId, targetInfo: info, waitingForDebugger }: Protocol.Target.AttachedToTargetEvent, parent?: Tab): void {
    const session = this.link.browser.session(sessionId)
    const target: Target = { info, session, tab: parent }
    const isTab = isPage(info) && !isExtension(info)
    if (isTab) target.tab = Object.assign(target, { number: ++this.#tabsOpened, frames: new TabFrames(this.changes) })
    if (isTab || parent || isExtension(info) || info.type.endsWith('worker')) this.#targets.set(sessionId, target)
    const opener = this.tabs.find((tab) => tab.observed && tab.info.targetId === info.openerId)
    if (isExtension(info)) countErrors(target)
    else if (parent || opener || (this.#targets.has(sessionId) && this.#belongs(target))) this.#observe(target)
    if (waitingForDebugger) {
      // A worker's first lines would run before the network is watched. A popup answers nothing until it is resumed.
      const prepared = within(isTab ? 0 : 500, Promise.resolve(target.observed?.ready))
      void prepared.then(() => optional(session.send('Runtime.runIfWaitingForDebugger')))
    }
    if (isTab && target.observed && (!this.current || (waitingForDebugger && this.dialogs.mayAnswer()))) {
      if (this.current) this.observers.notice(`opened tab ${target.tab!.number}, now current`)
      this.#makeCurrent(target.tab)
    }
    this.changes.notify()
  }

  /** In another's browser, only the workers of the app's origin do. */
  #belongs({ info, tab }: Target): boolean {
    return (
      this.isOneApp ||
      (!tab && this.tabs.some((each) => each.observed && originOf(each.info.url) === originOf(info.url)))
    )
  }

  #observe(target: Target): void {
    if (target.observed) return
    this.#listen(target.session, target.tab)
    target.observed = observe(target, this.observers)
  }

  #remove(sessionId: string): void {
    const target = this.#targets.get(sessionId)
    if (!target) return
    this.#targets.delete(sessionId)
    target.observed?.stop()
    this.observers.traffic.abandon(target.info.targetId)
    for (const [id, child] of this.#targets) if (child.tab === target) this.#remove(id)
    if (target === this.current) {
      const others = this.tabs.filter((tab) => tab.observed)
      this.#makeCurrent(others.find(({ info }) => info.targetId === target.info.openerId) ?? others.at(-1))
      if (this.current && this.isOpen)
        this.observers.notice(`tab ${target.tab!.number} closed, now on tab ${this.current.number}`)
    }
    this.changes.notify()
  }

  #makeCurrent(tab: Tab | undefined): void {
    this.current = tab
    this.#chosenFrame = undefined
  }

  async use(tab: Tab): Promise<void> {
    this.#makeCurrent(tab)
    this.#observe(tab)
    for (const target of this.#targets.values())
      if (!target.tab && !isExtension(target.info) && this.#belongs(target)) this.#observe(target)
    await within(READY_MS, tab.observed!.ready)
  }

  findTab(which: string): Tab | undefined {
    return /^\d+$/.test(which)
      ? this.tabs.find(({ number }) => number === Number(which))
      : this.tabs.find(({ info }) => fitsText(info, which))
  }

  /** `main` is the app's own frame. */
  useFrame(which: string): boolean {
    const frames = this.current?.frames.all().filter(({ parentId }) => parentId) ?? []
    const frame =
      frames.find(({ name }) => name === which) ??
      (which === 'main' ? undefined : frames.find(({ url }) => url.includes(which)))
    if (!frame && which !== 'main') return false
    this.#chosenFrame = frame?.id
    return true
  }

  frame(): Frame {
    const tab = this.current
    if (!tab) throw new UserError(this.isOpen ? 'No tab is open. `open URL` makes one.' : 'The browser has gone.')
    const { roleOf } = this.observers
    const frames = tab.frames.all()
    const home = roleOf
      ? frames.find((frame) => roleOf(frame) === 'app')
      : tab.frames.of(tab.info.targetId, tab.session)
    if (!home) throw new UserError("The test runner shows no frame of the app's. Run a test first.")
    return frames.find(({ id }) => id === this.#chosenFrame) ?? home
  }

  /** Resolves when all that the targets have reported is in the trace. */
  async flush(): Promise<void> {
    const others = [this.#main, ...this.observed.flatMap((target) => (target === this.current ? [] : target.observed))]
    const current = this.current?.crashed || this.dialogs.isOpen ? undefined : this.current?.observed
    await Promise.all([
      current?.settle(),
      others.some(Boolean) && within(OTHERS_SETTLE_MS, Promise.all(others.map((each) => each?.settle()))),
    ])
  }

  lines(): string[] {
    return [...(this.#main ? ['main process'] : []), ...targetLines([...this.#targets.values()], this.current)]
  }

  /** Lets go of every target, which undoes all that was set on it. */
  async release(): Promise<void> {
    await optional(
      this.link.browser.root.send('Target.setAutoAttach', {
        autoAttach: false,
        waitForDebuggerOnStart: false,
        flatten: true,
      }),
    )
  }

  /** Stops observing. The connection stays. */
  stop(): void {
    this.isOpen = false
    this.#main?.stop()
    for (const sessionId of this.#targets.keys()) this.#remove(sessionId)
  }
}
