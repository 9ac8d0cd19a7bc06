import { UserError } from '../platform/errors.ts'
import { originOf } from '../steps/describe.ts'
import type { Store } from '../store/store.ts'
import type { Exploration as Stored } from '../trace/run.ts'
import { Actor } from './actor.ts'
import { Browser, type BrowserOptions } from './browser.ts'
import { Explorer, type Scope } from './explorer.ts'
import { Login } from './login.ts'
import { compare, recall, remember } from './memory.ts'
import { fieldsOf, type Credentials, type Move } from './move.ts'
import { Report } from './report.ts'
import { isRiskyControl } from './safety.ts'
import { Walker } from './walker.ts'

/** Of the budget, what is kept for replays, and what the part before a login may take. */
const SHARES = { replays: 0.25, anonymous: 0.35 }
const MAX_PATIENCE_MS = 30_000

export interface Request extends BrowserOptions {
  store: Store
  mode: 'app' | 'page' | 'list' | 'scenarios'
  budgetMs: number
  patienceMs?: number
  /** The pages that the app's source names. */
  guesses(): Promise<string[]>
  credentials: Credentials
  progress(report: Report): void
}

/** One exploration, from the browser's launch to the stored result. `report` can be read while it runs. */
export class Exploration {
  readonly report: Report
  readonly startedAt = Date.now()
  endedAt?: number
  fixed: string[] = []
  #browser?: Browser

  constructor(readonly request: Request) {
    this.report = new Report(originOf(request.url))
    this.report.isWhole = request.mode !== 'page'
  }

  get runId(): string | undefined {
    return this.#browser?.session.runId
  }

  redact = <T>(value: T): T => this.#browser?.session.log.redactor.data(value) ?? value

  async run(): Promise<void> {
    const { request, report } = this
    const { store, credentials, signal, mode } = request
    const browser = (this.#browser = await Browser.launch(request))
    const { redactor } = browser.session.log
    const origin = originOf(request.url)
    const memory = recall(store, origin)
    const actor = new Actor(browser)
    const { watcher } = actor
    browser.selectors = new Map(memory?.selectors)
    watcher.patienceMs =
      request.patienceMs ?? Math.min(Math.max(watcher.patienceMs, 2 * (memory?.slowestMs ?? 0)), MAX_PATIENCE_MS)
    if (credentials.password) redactor.learn(credentials.password.value, 'typed')
    try {
      await (mode === 'list' ? this.#list(actor) : this.#explore(actor))
    } catch (error) {
      if (!signal.aborted && report.trials.length === 0) throw error
      report.hasConverged = false
      if (!signal.aborted && !(error instanceof UserError)) throw error
      report.error = signal.aborted ? new UserError('It was cancelled.') : (error as UserError)
    } finally {
      this.endedAt = Date.now()
      if (mode !== 'list') {
        this.fixed = compare(report, memory).fixed.map(({ title }) => title)
        const variables = credentials.password
          ? { user: credentials.user?.variable, password: credentials.password.variable }
          : memory?.variables
        if (report.routes.size > 0)
          remember(store, redactor, origin, report, {
            slowestMs: watcher.slowestMs,
            selectors: [...browser.selectors],
            variables,
          })
        browser.session.log.run.record.exploration = this.stored()
      }
      await browser.close()
    }
  }

  stored(): Stored {
    const { report } = this
    return {
      url: this.request.url,
      findings: [...report.findings.values()].map(({ kind, title, route, detail, flow, step, status }) => ({
        kind,
        title,
        route,
        detail,
        flow,
        step,
        status,
      })),
      fixed: this.fixed,
      routes: [...report.routes].map(([path, { visited, controls, tried }]) => ({
        path,
        visited,
        controls: new Set([...controls, ...tried]).size,
        tried: tried.size,
      })),
    }
  }

  async #list(actor: Actor): Promise<void> {
    const { browser } = actor
    const { failure } = await actor.make({ open: this.request.url })
    if (failure || !actor.view) throw new UserError(`${this.request.url} did not open.`, failure)
    const login = new Login(actor, {}, this.request.store.root)
    if (login.saved) await login.restore().then(() => actor.make({ open: this.request.url }))
    for (const control of actor.view.controls) {
      const risky = isRiskyControl(control, fieldsOf(control, actor.view), this.request.allowed)
      this.report.controls.push({
        label: control.label,
        selector: (await browser.targetOf(control)).stable.replace(/^css:/, ''),
        risky,
      })
    }
  }

  async #explore(actor: Actor): Promise<void> {
    const { report, request, startedAt } = this
    const { url, budgetMs, credentials, store } = request
    const guesses = await request.guesses()
    const walker = new Walker(actor)
    const login = new Login(actor, credentials, store.root)
    const progress = () => request.progress(report)
    async function explore(
      isLoggedIn: boolean,
      endsAt: number,
      more: Partial<Scope> = {},
    ): Promise<Move[] | undefined> {
      const began = Date.now()
      const deadline = endsAt - (endsAt - began) * SHARES.replays
      const scope = {
        startUrl: url,
        guesses,
        isOnePage: request.mode === 'page',
        startedAt: began,
        deadline,
        progress,
        ...more,
      }
      const explorer = new Explorer(walker, { origin: report.origin, isLoggedIn }, scope, report)
      await explorer.run()
      if (!(await explorer.suspects.settle(endsAt, progress))) report.hasConverged = false
      return explorer.loginWay
    }
    const logsIn = login.isPossible || !!login.saved
    if (credentials.steps) actor.browser.guard.isStarting = false
    const way = await explore(false, startedAt + budgetMs * (logsIn ? SHARES.anonymous : 1))
    if (logsIn) await walker.reset(url)
    if (!logsIn || !(await login.resume())) {
      if (!login.isPossible) return void (report.needsLogin = !!way)
      await walker.reset(url)
      await login.perform(way)
    }
    const { landing, flow } = login.saved!
    walker.login = login
    report.prefix = flow
    const wasComplete = report.hasConverged
    await explore(
      true,
      startedAt + budgetMs,
      request.mode === 'page' ? {} : { startUrl: landing, guesses: [url, ...guesses] },
    )
    report.hasConverged &&= wasComplete
  }
}
