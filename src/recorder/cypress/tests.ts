import { listen, safely, specOf, type Driver, type Runnable } from './driver.ts'
import { watchErrors } from './errors.ts'
import { PLAN_KEY, RESUME_KEY, type Plan } from './messages.ts'
import { later, now, type Outbox } from './outbox.ts'
import type { PageWatch } from './page-watch.ts'
import { occurrences, prune, testsOf } from './selection.ts'
import { toJson } from './values.ts'

const UNCAUGHT_TITLE = 'An uncaught error was detected outside of a test'
const NativePromise = Promise

const currentPlan = (): Plan | undefined => Reflect.get(window, Symbol.for(PLAN_KEY))
let isUnanswered = false

/** After a wait that nobody ended, later failures do not wait, until an answer comes again. */
function untilResumed(): Promise<void> {
  const patienceMs = currentPlan()?.patienceMs
  const giveUp = patienceMs !== undefined && isUnanswered
  isUnanswered = true
  return new NativePromise((resolve) => {
    Reflect.set(window, Symbol.for(RESUME_KEY), () => resolve(void (isUnanswered = false)))
    if (patienceMs !== undefined) later(resolve, giveUp ? 0 : patienceMs)
  })
}

/** Selects the spec's tests, and reports them and how each attempt ends. */
export function recordTests(driver: Driver, outbox: Outbox, page: PageWatch, specWindow: Window): void {
  const describeError = watchErrors(driver, specWindow)
  /** A hook that fails later can still change an attempt, so each is kept with what was last said of it. */
  const attempts = new Map<Runnable, { said?: string; hook?: string }>()
  let current: Runnable | undefined
  let lastEnv = ''

  function sendEnv() {
    // `Cypress.env` throws where it is turned off, and from 16 on. The config then has all the values.
    if (parseInt(driver.version) >= 16 || driver.config('allowCypressEnv') === false) return
    const env = toJson(
      safely(() => driver.env()),
      200_000,
    )
    if (lastEnv !== (lastEnv = JSON.stringify(env))) outbox.add({ type: 'env', env })
  }

  function sendOutcomes() {
    for (const [test, known] of attempts) {
      const { id, state, err, _currentRetry: retry = 0 } = test
      const verdict = test._cypressTestStatusInfo?.outerStatus
      const saying = `${state} ${verdict} ${test.wallClockDuration} ${err?.message?.length}`
      if (!state || saying === known.said) continue
      known.said = saying
      const error = state === 'failed' && err ? describeError(err, known.hook) : undefined
      const durationMs = Math.round(test.wallClockDuration ?? test.duration ?? 0)
      outbox.add({ type: 'outcome', id, retry, state, verdict, durationMs, error })
    }
  }

  /** Gives all that the spec declares. */
  function select(): Map<Runnable, number> {
    const root = driver.mocha.getRootSuite()
    const plan = currentPlan()
    const filter = plan?.filters[specOf(driver)] ?? plan?.filter
    const all = occurrences(root)
    if (filter) prune(root, all, filter)
    return all
  }

  function sendTests(all: Map<Runnable, number>, isResumed: boolean) {
    const spec = specOf(driver)
    const tests = testsOf(driver.mocha.getRootSuite()).map((test) => {
      const { line, relativeFile } = test.invocationDetails ?? {}
      const inSpec = relativeFile && spec.endsWith(relativeFile.replaceAll('\\', '/').replace(/^(?:\.*\/)+/, ''))
      return {
        id: test.id,
        title: test.titlePath(),
        occurrence: all.get(test) || undefined,
        line: inSpec ? line : undefined,
      }
    })
    sendEnv()
    const uncaught = tests[0]?.title[0] === UNCAUGHT_TITLE
    outbox.send({ type: 'tests', spec, tests, declared: all.size, uncaught, isResumed })
  }

  // The runner would wait for ever if this threw.
  const { normalizeAll } = driver.runner
  driver.runner.normalizeAll = function (...args) {
    const all = safely(select)
    const normalized = normalizeAll.apply(this, args)
    if (all) safely(() => sendTests(all, !!args[0]))
    return normalized
  }

  listen(driver, 'test:before:run', (_: unknown, test: Runnable) => {
    sendOutcomes()
    if (test._ALREADY_RAN) return
    attempts.set(test, {})
    if (test.isPending()) return
    current = test
    page.reset()
    sendEnv()
    outbox.send({ type: 'attempt', t: now(), id: test.id, retry: test._currentRetry ?? 0 })
  })

  listen(driver, 'runnable:after:run:async', (_: unknown, runnable: Runnable) => {
    const { err } = runnable
    if (!err || runnable.isPending() || (err as { isPending?: boolean }).isPending) return undefined
    const known = attempts.get(current!) ?? {}
    // After a failed `beforeEach`, a test that will be retried throws the same error again.
    if (runnable.type === 'test' && known.hook) return undefined
    known.hook = runnable.type === 'hook' ? runnable.hookName : undefined
    sendEnv()
    page.captureState()
    const isFinal = !!known.hook?.endsWith(' all') || (current?._currentRetry ?? 0) >= (current?._retries ?? 0)
    outbox.send({ type: 'failure', t: now(), error: describeError(err, known.hook), url: page.url, isFinal })
    // Cookies and unread bodies are read from outside, before Cypress clears them.
    return untilResumed()
  })

  listen(driver, 'test:after:run', (_: unknown, test: Runnable) => {
    sendOutcomes()
    outbox.send(test === current ? { type: 'attempt-end', t: now() } : undefined)
  })

  let isStopped = false
  const { stop } = driver.runner
  driver.runner.stop = function () {
    isStopped = true
    return stop.call(this)
  }

  listen(driver, 'run:end', () => {
    for (const test of testsOf(driver.mocha.getRootSuite())) {
      if (test.state === 'pending' && !test._ALREADY_RAN && !attempts.has(test)) attempts.set(test, {})
    }
    sendOutcomes()
    page.reset()
    outbox.send({ type: 'spec-end', isStopped })
  })
}
