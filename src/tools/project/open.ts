import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { Probes } from '../../cdp/probes/registry.ts'
import { optional } from '../../cdp/session.ts'
import { parseOpenArguments } from '../../cypress/open/arguments.ts'
import { OpenCypress } from '../../cypress/open/cypress.ts'
import { isAppFrame } from '../../cypress/runner-layout.ts'
import { startError } from '../../cypress/start-errors.ts'
import { LiveSessions } from '../../live/sessions.ts'
import { UserError } from '../../platform/errors.ts'
import { insideProject } from '../../platform/paths.ts'
import { readSettings } from '../../platform/settings.ts'
import type { Host, Service } from '../host.ts'
import type { Reply } from '../reply.ts'
import { MCP_WAIT_MS } from '../results/report.ts'
import { AppServer } from '../run/app-server.ts'
import { launchFor } from '../run/launches.ts'
import type { Context } from '../tool.ts'

/** What `do --app` calls the app in the window. */
export const WINDOW_APP = 'cypress'

/** The project's `cypress open`. */
export class Opened implements Service {
  cypress?: OpenCypress
  /** What `window wait` has told of, so that it misses nothing and repeats nothing. */
  told?: { runId: string; failures: number; hasEnded: boolean }

  constructor(private readonly host: Host) {}

  get busy(): boolean {
    return !!this.cypress && this.cypress.process?.isAlive !== false
  }

  require(): OpenCypress {
    if (!this.busy) throw new UserError('Cypress is not open. Start it with `cyscope open`.')
    return this.cypress!
  }

  async start(args: string[], context: Context): Promise<OpenCypress> {
    const { root, env, store } = context
    const { e2e, component, browser, configFile, config, ...rest } = parseOpenArguments(args)
    if (this.busy) throw new UserError('Cypress is open already. `window` shows it, and `window close` ends it.')
    const settings = readSettings(root)
    const given = {
      browser,
      configFile: configFile && insideProject(root, configFile),
      config: config ? [config] : undefined,
    }
    const testingType = component ? 'component' : e2e ? 'e2e' : undefined
    const launch = launchFor(given, context, settings)(testingType ?? 'e2e')
    const sessions = this.host.use(LiveSessions)
    const cypress = (this.cypress = new OpenCypress(launch, store, {
      probes: this.host.use(Probes),
      onWindowGone: () => void optional(sessions.end(WINDOW_APP)),
      onConfig: async ({ baseUrl }) => {
        if (!baseUrl || !settings.startCommand) return
        await this.host.use(AppServer).require(baseUrl, settings.startCommand, env, this.host.closing)
      },
    }))
    sessions.offer(WINDOW_APP, {
      isAppFrame: ({ name }) => isAppFrame(name),
      way: async () => {
        await this.require().requirePage()
        return { kind: 'attach', port: cypress.browser!.port }
      },
    })
    await cypress.start({ ...rest, testingType }).catch((error) => {
      this.cypress = undefined
      throw error
    })
    return cypress
  }

  status(): string[] {
    const { process, browserDetails, run } = this.cypress ?? {}
    const facts = [browserDetails?.name, run && `last run ${run.record.runId}`, `pid ${process?.pid}`]
    return this.busy ? [`open   Cypress, ${facts.filter(Boolean).join(', ')}`] : []
  }

  async close(): Promise<void> {
    await this.cypress?.close()
  }
}

export async function open(args: string[], context: Context): Promise<Reply> {
  const { host, signal, env } = context
  const cypress = await host.use(Opened).start(args, context)
  const { process: child, launch } = cypress
  const opensBrowser = launch.options.browser && args.some((arg) => /^--(?:e2e|component)$/.test(arg))
  const isReady = async () => (opensBrowser ? !!(await cypress.page()) : !!child.router)
  context.progress('Starting Cypress')
  for (const end = Date.now() + MCP_WAIT_MS; Date.now() < end && !signal.aborted; await sleep(100)) {
    if (!child.isAlive) throw startError(await child.ended)
    if (await isReady()) break
  }
  const browser = (await cypress.page()) && cypress.browserDetails?.name
  const reply: Reply = {
    parts: [
      `OPEN Cypress ${launch.install.version ?? ''}${browser ? ` in ${browser}` : ''} · each run in its window is stored`,
      !browser && 'next   start a browser in the Cypress window: Chrome, Edge or Electron',
      !child.router && 'note   cyscope has not attached to this Cypress. Until it does, no run is stored',
      process.platform === 'linux' &&
        !env.DISPLAY &&
        'note   DISPLAY is not set, so the window is on a screen that nobody sees',
      host.lasting && 'more   window · window spec PATH · window wait · help open',
    ],
    json: { pid: child.pid, browser },
  }
  if (host.lasting) return reply
  context.interim(reply)
  if (!signal.aborted) await Promise.race([child.ended, once(signal, 'abort')])
  return { parts: ['Cypress has closed.'], json: { closed: true } }
}
