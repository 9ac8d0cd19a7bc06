// All that cyscope knows of how Cypress's runner page is driven. `check` says whether this runner is such a one.
import { onDriver, onSpecWindow, safely, type Driver } from '../../recorder/cypress/driver.ts'
import { PLAN_KEY, type Plan } from '../../recorder/cypress/messages.ts'
import { evictBundles, REPORTER_FRAME, specHash } from '../runner-layout.ts'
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

/** Cypress's own takes a second for a large source map. */
const decodeBase64Unicode = (base64: string) => {
  const binary = atob(base64)
  const bytes = new Uint8Array(binary.length)
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i)
  return new TextDecoder().decode(bytes)
}

function install(runner: RunnerWindow): RunnerControl {
  let driver: Driver | undefined
  let taken: ReturnType<typeof snapshot> | undefined
  let starts = 0
  let onOpening: ((origin: string | null) => void) | undefined
  const ask = <T>(channel: string, ...args: unknown[]) =>
    new Promise<T | undefined>((resolve) =>
      runner.ws!.emit(channel, ...args, (answer?: { response: T }) => resolve(answer?.response)),
    )

  // The runner runs only specs that were there when Cypress started, and rebuilds its list when it reloads.
  let specs = runner.__RUN_MODE_SPECS__
  function listSpecs() {
    const { spec }: Partial<Plan> = Reflect.get(window, Symbol.for(PLAN_KEY)) ?? {}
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
    if (onOpening) watchOpening(made, onOpening)
    const utils = at(made, 'utils') as { decodeBase64Unicode?: unknown } | undefined
    if (utils?.decodeBase64Unicode) utils.decodeBase64Unicode = decodeBase64Unicode
    onSpecWindow(made, (specWindow) => {
      taken = snapshot([
        window,
        ...[Object, Array, String, Promise, Date, JSON, Math, console].flatMap((each) => [each, at(each, 'prototype')]),
        ...SHARED_BY_DRIVER.split(' ').map((path) => at(made, path)),
        ...SHARED_BY_SPEC.split(' ').map((path) => at(specWindow, path)),
      ])
    })
  })

  return {
    check: () => !!(runner.ws?.emit && Array.isArray(specs) && safely(() => runner.getEventManager!().setup)),

    start(supportFile, isAway) {
      const { spec }: Plan = Reflect.get(window, Symbol.for(PLAN_KEY))
      listSpecs()
      evictBundles(runner.ws!, supportFile)
      location.replace(`${specHash(spec!.relative)}&start=${Date.now()}-${++starts}`)
      return new Promise((resolve) => {
        onOpening = (origin) => {
          const canHold = String(at(driver!, '__proto__.action')).includes('command:start:async')
          resolve(canHold ? origin : null)
          if (!isAway || origin === location.origin) return
          // Stopping it would let the runner go on to hooks. Cypress waits for these listeners for ever.
          for (const event of ['command:start:async', 'test:before:run:async'])
            driver!.on(event, () => new Promise(() => {}))
        }
      })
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
