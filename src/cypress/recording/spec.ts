import { isAbsolute } from 'node:path'
import { readBrowserState } from '../../cdp/browser-state.ts'
import { optional, within, type CdpSession } from '../../cdp/session.ts'
import { codeFrame } from '../../platform/code-frame.ts'
import { projectPath } from '../../platform/paths.ts'
import { RESUME_KEY, type PageMessage } from '../../recorder/cypress/messages.ts'
import type { TraceWriter } from '../../store/writer.ts'
import { FORMAT_VERSION, type TestError } from '../../trace/events.ts'
import type { SpecResult, TestResult } from '../../trace/run.ts'
import type { RunnerBrowser } from '../browser.ts'
import { AttemptRecorder } from './attempt.ts'
import type { Ledger } from './ledger.ts'
import type { Places } from './places.ts'

type Message<Type> = Extract<PageMessage, { type: Type }>

/** Turns the page's messages about one spec into its result and traces. */
export class SpecRecorder {
  readonly result: SpecResult
  readonly startedAt = Date.now()
  readonly #end = Promise.withResolvers<void>()
  /** Resolves when the page has run the spec to its end. */
  readonly ended = this.#end.promise
  /** The runner's tab, once it has said something. */
  page?: CdpSession
  /** The commands that tests sent over CDP themselves. */
  readonly automations: string[] = []
  /** Whether the page has listed the tests. */
  isListed = false
  readonly #tests = new Map<string, TestResult>()
  readonly #attempts = new Map<string, AttemptRecorder>()
  #running?: { test: TestResult; attempt: AttemptRecorder }
  #failedToLoad = false
  #isFilteredOut = false

  constructor(
    private readonly ledger: Ledger,
    spec: string,
    private readonly places: Places,
    private readonly browser: () => RunnerBrowser | undefined,
  ) {
    this.result = { spec, passed: 0, failed: 0, pending: 0, skipped: 0, flaky: 0, durationMs: 0, tests: [] }
    ledger.writer.record.specs.push(this.result)
    ledger.changed()
  }

  get trace(): TraceWriter | undefined {
    return this.#running?.attempt.trace
  }

  receive(message: PageMessage, page: CdpSession): void {
    const { redactor } = this.ledger.writer
    this.page = page
    switch (message.type) {
      case 'secret':
        return redactor.learn(message.value, message.kind)
      case 'env':
        return redactor.learnNamed(message.env)
      case 'automation':
        return void this.automations.push(message.command)
      case 'tests':
        return this.#list(message)
      case 'attempt':
        return this.#begin(message, page)
      case 'failure':
        return void optional(this.#fail(message, page))
      case 'outcome':
        return this.#conclude(message)
      case 'attempt-end':
        return this.#endAttempt(message.t)
      case 'script-error':
        this.failWhole({ name: 'CompileError', message: message.message })
        return this.#end.resolve()
      case 'spec-end':
        return this.#end.resolve()
      default:
        this.#running?.attempt.add(message)
    }
  }

  /** The runner lists the tests again after it has reloaded on a new origin. */
  #list({ tests, declared, uncaught }: Message<'tests'>): void {
    this.isListed = true
    this.#failedToLoad ||= uncaught && !this.#tests.size
    this.#isFilteredOut = declared > 0 && !tests.length && !this.#tests.size
    for (const { id, ...listed } of tests.filter((test) => !this.#tests.has(test.id))) {
      const test: TestResult = {
        id: this.ledger.nextTestId(),
        ...listed,
        state: 'skipped',
        durationMs: 0,
        attempts: [],
      }
      this.#tests.set(id, test)
      this.result.tests.push(test)
    }
  }

  #begin({ t, id, retry }: Message<'attempt'>, page: CdpSession): void {
    this.#endAttempt(t)
    const test = this.#tests.get(id)
    if (!test) return
    const { spec } = this.result
    const trace = this.ledger.writer.openTrace()
    const attempt = new AttemptRecorder(trace, (stack) => this.places.locate(stack, spec, page))
    trace.write({
      type: 'start',
      t,
      version: FORMAT_VERSION,
      source: 'cypress',
      title: test.title,
      spec,
      attempt: retry + 1,
    })
    // An attempt that the runner's reload starts over replaces its first part.
    this.#attempts.get(`${id} ${retry}`)?.trace.close()
    this.#attempts.set(`${id} ${retry}`, attempt)
    test.attempts.splice(retry, Infinity, attempt.result)
    this.#running = { test, attempt }
    this.ledger.changed()
  }

  #endAttempt(t: number): void {
    this.#running?.attempt.end(t)
    this.#running = undefined
  }

  #withFrame(error: TestError): TestError {
    if (!error.source) return error
    const { file } = error.source
    const source = { ...error.source, file: isAbsolute(file) ? projectPath(this.ledger.root, file) : file }
    const frame = codeFrame(this.ledger.root, source)
    return frame ? { ...error, source, codeFrame: frame } : { ...error, source: undefined }
  }

  async #fail({ t, error, url, isFinal }: Message<'failure'>, page: CdpSession): Promise<void> {
    const [running, browser] = [this.#running, this.browser()]
    try {
      if (!running || !browser) return
      const { test, attempt } = running
      const outside = url?.startsWith('http') ? optional(readBrowserState(page, url)) : Promise.resolve(undefined)
      const described = this.#withFrame(error)
      attempt.result.error ??= described
      await Promise.all([attempt.fail(t, described, outside), browser.settle()])
      const showAsFailed = () => {
        test.state = attempt.result.state = 'failed'
        this.#tally(test)
      }
      if (isFinal) await this.ledger.hooks.onFailure?.({ port: browser.port, showAsFailed })
    } finally {
      const expression = `window[Symbol.for(${JSON.stringify(RESUME_KEY)})]()`
      void optional(page.send('Runtime.evaluate', { expression, silent: true }))
    }
  }

  #conclude({ id, retry, state, verdict, durationMs, error }: Message<'outcome'>): void {
    const test = this.#tests.get(id)
    if (!test) return
    const attempt = this.#attempts.get(`${id} ${retry}`)
    if (!attempt && state !== 'pending') test.attempts[retry] ??= { state, durationMs }
    const result = attempt?.result ?? test.attempts[retry]
    if (result) Object.assign(result, { state, durationMs, error: error && this.#withFrame(error) })
    if (retry >= test.attempts.length - 1)
      test.state = state === 'passed' ? (verdict ?? state) : verdict === 'passed' && !error?.hook ? verdict : state
    this.#tally(test)
  }

  #tally(test: TestResult): void {
    const hasFailed = test.attempts.some(({ state }) => state === 'failed')
    test.durationMs = test.attempts.reduce((sum, { durationMs }) => sum + durationMs, 0)
    test.flaky = (hasFailed && test.state === 'passed') || undefined
    if ((hasFailed || test.state === 'failed') && !this.#failedToLoad) test.failure ??= this.ledger.nextFailureId()
    this.#count(false)
    this.ledger.changed()
  }

  #count(isOver: boolean): void {
    const { result } = this
    Object.assign(result, { passed: 0, failed: 0, pending: 0, skipped: 0, flaky: 0 })
    for (const { state, flaky } of result.tests) {
      if (isOver || state !== 'skipped') result[state]++
      if (flaky) result.flaky++
    }
    if (result.error) result.failed ||= 1
  }

  addScreenshot(path: string): void {
    const attempt = this.#running?.attempt.result
    if (attempt) (attempt.screenshots ??= []).push(this.ledger.writer.keepScreenshot(path))
  }

  /** The spec did not compile or load, or broke off outside any test. */
  failWhole(error: TestError): void {
    this.result.error ??= error
    this.result.failure ??= this.ledger.nextFailureId()
  }

  /** The browser or Cypress is gone, or is about to be: the running test takes the blame, as under plain Cypress. */
  async interrupt(name: string, message: string): Promise<void> {
    const running = this.#running
    if (!running) return this.failWhole({ name, message })
    const { test, attempt } = running
    await within(1000, attempt.written)
    const error = this.#withFrame({ name, message, source: attempt.lastSource })
    Object.assign(attempt.result, { state: 'failed', error, durationMs: Date.now() - attempt.startedAt })
    void attempt.fail(Date.now(), error, Promise.resolve(undefined))
    test.state = 'failed'
    this.#tally(test)
  }

  /** Takes it out of the run, which will run it again. */
  withdraw(): void {
    const { specs } = this.ledger.writer.record
    if (specs.includes(this.result)) specs.splice(specs.indexOf(this.result), 1)
  }

  async finish(): Promise<void> {
    const { result } = this
    this.#endAttempt(Date.now())
    await within(3000, Promise.all([...this.#attempts.values()].map(({ written }) => written)))
    for (const { trace } of this.#attempts.values()) trace.close()
    const loadError = this.#failedToLoad && result.tests[0]?.attempts.at(-1)?.error
    if (loadError) {
      this.failWhole({ ...loadError, name: `LoadError: ${loadError.name}` })
      result.tests = []
    }
    this.#count(true)
    result.durationMs = Date.now() - this.startedAt
    if (this.#isFilteredOut) this.withdraw()
    this.ledger.changed()
  }
}
