import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { capture, type Capture } from '../cdp/capture.ts'
import { connectCdp, type CdpConnection } from '../cdp/connection.ts'
import type { RoleOf } from '../cdp/frame-role.ts'
import type { Probes } from '../cdp/probes/registry.ts'
import { optional, within, type CdpSession } from '../cdp/session.ts'
import { builtFile } from '../platform/paths.ts'
import { BINDING, PLAN_KEY, type PageMessage, type Plan } from '../recorder/cypress/messages.ts'
import type { TraceWriter } from '../store/writer.ts'
import { isRunnerUrl, isCypressUrl, roleInRunner } from './runner-layout.ts'

const ATTACH_MS = 60_000
const AUTO_ATTACH = { autoAttach: true, waitForDebuggerOnStart: false, flatten: true }

export interface BrowserOptions {
  root: string
  /** Built page scripts to run first in each document. */
  scripts: string[]
  probes?: Probes
  sink(): TraceWriter | undefined
  onMessage(message: PageMessage, page: CdpSession): void
  /** Whether the runner's next load may go unwatched, which makes it faster. `beforeSpec` must then follow it. */
  skipsLoad?(): boolean
  onCrash?(): void
  onClose?(page: CdpSession): void
}

interface Page {
  session: CdpSession
  captured: Capture
  ready: Promise<unknown>
  planScript?: Promise<{ identifier: string } | undefined>
}

/** The debug port that a `before:browser:launch` event leaves the browser with, if it speaks CDP. */
export function debugPortOf([browser, given]: unknown[], returned: unknown, electronPort?: number): number | undefined {
  const { family, name } = browser as { family: string; name: string }
  if (name === 'electron') return electronPort
  const args = (returned as { args?: string[] } | undefined)?.args ?? (given as { args: string[] }).args
  const port = args.findLast((arg) => arg.startsWith('--remote-debugging-port='))?.split('=')[1]
  return family === 'chromium' && port ? Number(port) : undefined
}

async function connectWhenUp(port: number, signal: AbortSignal): Promise<CdpConnection> {
  for (const deadline = Date.now() + ATTACH_MS; ; await sleep(50)) {
    try {
      const answer = await fetch(`http://127.0.0.1:${port}/json/version`, { signal })
      return await connectCdp((await answer.json()).webSocketDebuggerUrl)
    } catch (error) {
      if (signal.aborted || Date.now() > deadline) throw error
    }
  }
}

/** Observes the browser that Cypress launched: every tab gets the recorder, whenever it opens. */
export class RunnerBrowser {
  /** Undefined when the browser never answered. */
  readonly connection: Promise<CdpConnection | undefined>
  readonly #pages = new Map<string, Page>()
  readonly #captures = new Set<Capture>()
  readonly #closing = new AbortController()
  #plan = ''

  constructor(
    readonly port: number,
    private readonly options: BrowserOptions,
  ) {
    this.connection = optional(
      connectWhenUp(port, this.#closing.signal).then(async (connection) => {
        await this.#watchTargets(connection, connection.root)
        return connection
      }),
    )
  }

  #watchTargets(connection: CdpConnection, parent: CdpSession): Promise<unknown> {
    const endings = new Map<string, () => void>()
    parent.on('Target.detachedFromTarget', ({ sessionId }) => endings.get(sessionId)?.())
    parent.on('Target.attachedToTarget', ({ sessionId, targetInfo: { type, targetId, url } }) => {
      const session = connection.session(sessionId)
      const isPage = type === 'page' && parent === connection.root
      const isApps = parent !== connection.root && /worker|iframe/.test(type) && /^(?:https?|blob):/.test(url)
      if (!isPage && !isApps) return
      const roleOf = isPage ? roleInRunner(targetId) : undefined
      const { root, sink } = this.options
      const from = type.includes('worker') ? 'worker' : undefined
      const captured = capture(session, { root, sink, roleOf, from, ignoreUrl: isCypressUrl })
      this.#captures.add(captured)
      const detaching = isPage ? this.#addPage(connection, session, targetId, captured, roleOf) : undefined
      endings.set(sessionId, () => {
        captured.stop()
        this.#captures.delete(captured)
        endings.delete(sessionId)
        if (this.#pages.delete(targetId)) this.options.onClose?.(session)
        void detaching?.then((detach) => detach?.())
      })
    })
    return optional(parent.send('Target.setAutoAttach', AUTO_ATTACH))
  }

  #addPage(connection: CdpConnection, session: CdpSession, targetId: string, captured: Capture, roleOf?: RoleOf) {
    const { scripts, probes, sink, onMessage, onCrash, skipsLoad } = this.options
    session.on('Inspector.targetCrashed', () => onCrash?.())
    session.on('Page.frameNavigated', ({ frame: { parentId, urlFragment = '' } }) => {
      if (!parentId) void captured.watchNetwork(!(isRunnerUrl(urlFragment) && skipsLoad?.()))
    })
    session.on('Runtime.bindingCalled', ({ name, payload }) => {
      if (name !== BINDING) return
      // `beforeSpec` comes by another way, and can overtake the news of the load.
      void captured.watchNetwork(true)
      for (const message of JSON.parse(payload)) onMessage(message, session)
    })
    const ready = Promise.allSettled([
      captured.ready,
      session.send('Runtime.addBinding', { name: BINDING }),
      ...scripts.map((name) => inject(session, readFileSync(builtFile(name), 'utf8'))),
      this.#watchTargets(connection, session),
    ])
    const page: Page = { session, captured, ready }
    this.#pages.set(targetId, page)
    if (this.#plan) this.#sendPlan(page)
    const detaching = probes && optional(probes.attach(session, { sink, name: 'cypress', roleOf }))
    page.ready = Promise.all([ready, detaching])
    return detaching
  }

  #sendPlan(page: Page): void {
    const { session, planScript } = page
    void planScript?.then((old) => old && optional(session.send('Page.removeScriptToEvaluateOnNewDocument', old)))
    page.planScript = inject(session, this.#plan)
  }

  /** Tells the runner, as it is and whenever it reloads, what to run. */
  setPlan(plan: Plan): void {
    const key = `Symbol.for(${JSON.stringify(PLAN_KEY)})`
    this.#plan = `if (window === top) window[${key}] = JSON.parse(${JSON.stringify(JSON.stringify(plan))})`
    for (const page of this.#pages.values()) this.#sendPlan(page)
  }

  /** The runner's tab, once it has the recorder and the plan. Undefined when the browser cannot be observed. */
  async runner(isWanted = isRunnerUrl): Promise<CdpSession | undefined> {
    const connection = await this.connection
    const listed = connection && (await optional(connection.root.send('Target.getTargets')))
    const page = listed?.targetInfos
      .flatMap(({ url, targetId }) => (isWanted(url) && this.#pages.get(targetId)) || [])
      .at(-1)
    await within(10_000, Promise.all([page?.ready, page?.planScript]))
    return page?.session
  }

  /** The runner has loaded, and waits for this before it goes on to the spec. */
  async beforeSpec(): Promise<void> {
    await within(10_000, Promise.all([...this.#pages.values()].map(({ captured }) => captured.watchNetwork(true))))
  }

  /** Resolves when what the browser has sent so far is in the trace. */
  async settle(): Promise<void> {
    await Promise.all([...this.#captures].map((each) => each.settle()))
  }

  close(): void {
    this.#closing.abort()
    for (const each of this.#captures) each.stop()
    void this.connection.then((connection) => connection?.close())
  }
}

/** Runs a script in the tab's top document now, and first in each document from now on. */
async function inject(session: CdpSession, source: string) {
  const [added] = await Promise.all([
    optional(session.send('Page.addScriptToEvaluateOnNewDocument', { source })),
    optional(session.send('Runtime.evaluate', { expression: `${source};0`, silent: true })),
  ])
  return added
}
