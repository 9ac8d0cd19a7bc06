// All that cyscope knows of how Cypress's runner page is driven. `check` says whether this runner is such a one.
import { onDriver, onSpecWindow, safely, type Driver } from '../../recorder/cypress/driver.ts'
import { PLAN_KEY, type Plan } from '../../recorder/cypress/messages.ts'
import { evictBundles, REPORTER_FRAME, specHash } from '../runner-layout.ts'
import { decodeBase64Unicode, fetchUncompressed } from './bundle-loading.ts'
import { CONTROL_KEY, type RunnerControl } from './control.ts'
import { watchOpening } from './opening.ts'
import { restore, snapshot } from './shared-state.ts'

type Spec = NonNullable<Plan['spec']>

interface RunnerWindow {
  ws?: { emit(event: string, ...args: unknown[]): void }
  __RUN_MODE_SPECS__?: Spec[]
  getEventManager?(): { setup?: unknown }
}

/** What specs and plugins extend, by its path from the driver or from the spec's window. */
const SHARED_BY_DRIVER =
  '_ _.prototype $ $.fn $.expr.pseudos Promise Promise.prototype Buffer Blob sinon sinon.match dom utils Keyboard Screenshot LocalStorage Log Mocha Runner Cy.prototype Chainer.prototype Command.prototype __proto__ __proto__.__proto__'
const SHARED_BY_SPEC =
  'chai chai.config chai.util chai.assert chai.expect chai.Assertion chai.Assertion.prototype chai.Assertion.prototype.__methods Mocha Mocha.Runnable.prototype Mocha.Runner.prototype Mocha.Suite.prototype Mocha.Test.prototype Mocha.Hook.prototype Mocha.Context.prototype'
const DEFAULTS = ['Keyboard', 'Screenshot', 'SelectorPlayground', 'ElementSelector']

const at = (from: object, path: string) =>
  safely(() => path.split('.').reduce((object, key) => Reflect.get(object, key), from))

const plannedSpec = () => (Reflect.get(window, Symbol.for(PLAN_KEY)) as Plan | undefined)?.spec

function install(runner: RunnerWindow): RunnerControl {
  let driver: Driver | undefined
  let taken: ReturnType<typeof snapshot> | undefined
  let starts = 0
  let onOpening: ((origin: string | null) => void) | undefined
  /** Set while `prepare` waits for the spec's frame. */
  let onHeld: (() => void) | undefined
  let goOn: (() => void) | undefined
  const ask = <T>(channel: string, ...args: unknown[]) =>
    new Promise<T | undefined>((resolve) =>
      runner.ws!.emit(channel, ...args, (answer?: { response: T }) => resolve(answer?.response)),
    )

  // The runner runs only specs that were there when Cypress started, and rebuilds its list when it reloads.
  let specs = runner.__RUN_MODE_SPECS__
  function listSpecs() {
    const spec = plannedSpec()
    const index = specs?.findIndex(({ relative }) => relative === spec?.relative) ?? -1
    if (spec) specs?.splice(index, index < 0 ? 0 : 1, spec)
    return specs
  }
  Object.defineProperty(window, '__RUN_MODE_SPECS__', {
    configurable: true,
    get: listSpecs,
    set(list) {
      specs = list
    },
  })

  onDriver((made) => {
    driver = made
    watchOpening(made, (origin) => onOpening?.(origin))
    // Later, so that it holds back the recorder's hooks too.
    if (onHeld) queueMicrotask(() => holdSpecWindow(made))
    const utils = at(made, 'utils') as { decodeBase64Unicode?: unknown } | undefined
    if (utils?.decodeBase64Unicode) utils.decodeBase64Unicode = decodeBase64Unicode
    onSpecWindow(made, (specWindow) => {
      fetchUncompressed(specWindow)
      taken = snapshot([
        window,
        ...[Object, Array, String, Promise, Date, JSON, Math, console].flatMap((each) => [each, at(each, 'prototype')]),
        ...SHARED_BY_DRIVER.split(' ').map((path) => at(made, path)),
        ...SHARED_BY_SPEC.split(' ').map((path) => at(specWindow, path)),
      ])
    })
  })

  function holdSpecWindow(made: Driver) {
    const original = made.onSpecWindow
    made.onSpecWindow = (...args) => {
      made.onSpecWindow = original
      goOn = () => void made.onSpecWindow(...args)
      onHeld?.()
    }
  }

  function openSpec(supportFile: string | null) {
    listSpecs()
    evictBundles(runner.ws!, supportFile)
    location.replace(`${specHash(plannedSpec()!.relative)}&start=${Date.now()}-${++starts}`)
  }

  const opening = (isAway: boolean) =>
    new Promise<string | null>((resolve) => {
      onOpening = (origin) => {
        const canHold = String(at(driver!, '__proto__.action')).includes('command:start:async')
        resolve(canHold ? origin : null)
        if (!isAway || origin === location.origin) return
        // Stopping it would let the runner go on to hooks. Cypress waits for these listeners for ever.
        for (const event of ['command:start:async', 'test:before:run:async'])
          driver!.on(event, () => new Promise(() => {}))
      }
    })

  return {
    check: () => !!(runner.ws?.emit && Array.isArray(specs) && safely(() => runner.getEventManager!().setup)),

    start(supportFile, isAway) {
      openSpec(supportFile)
      return opening(isAway)
    },

    async prepare(supportFile) {
      openSpec(supportFile)
      await new Promise<void>((resolve) => (onHeld = resolve))
      onHeld = undefined
      // Opening the spec made the server take its old bundle. The answer shows that it has let go again.
      evictBundles(runner.ws!, supportFile)
      await ask('backend:request', 'reset:cached:test:state')
    },

    resume(isAway) {
      const opened = opening(isAway)
      // As when it opens a spec. The server lets go of a bundle only if it was watched.
      runner.ws!.emit('watch:test:file', plannedSpec())
      goOn!()
      return opened
    },

    async clearOtherOrigins() {
      await (at(driver!, 'session') as { clearCurrentSessionData(): Promise<void> }).clearCurrentSessionData()
    },

    async clean(allSessions) {
      for (const frame of document.querySelectorAll(`iframe:not(${REPORTER_FRAME})`)) frame.remove()
      const isClean = !taken || restore(taken)
      taken = undefined
      if (driver) for (const name of DEFAULTS) safely(() => (at(driver!, name) as { reset(): void }).reset())
      sessionStorage.clear()
      window.name = ''
      // Clearing them by name also empties the jar that Cypress's proxy keeps.
      const cookies = await ask<unknown[]>('automation:request', 'get:cookies', {})
      await Promise.all([
        cookies?.length && ask('automation:request', 'clear:cookies', cookies),
        ask('backend:request', 'clear:sessions', allSessions),
        ask('backend:request', 'reset:cached:test:state'),
        ask('automation:request', 'reset:browser:state', {}),
      ])
      return isClean
    },

    sendCdp: (command, params) => ask('automation:request', 'remote:debugger:protocol', { command, params }),
  }
}

const key = Symbol.for(CONTROL_KEY)
if (window === window.top && !(key in window)) Reflect.set(window, key, install(window as RunnerWindow))
