// The parts of Cypress's driver that the recorder uses. They are private, so a fault in using them costs only the trace.

export interface Attributes<Shape> {
  get<Key extends keyof Shape>(key: Key): Shape[Key]
}

export type Log = Attributes<{ id: string; hidden?: boolean; message?: string; $el?: ArrayLike<Element> }>

export type Command = Attributes<{
  id: string
  name: string
  args?: unknown[]
  type: string
  chainerId: string
  subject: unknown
  logs?: Log[]
  next?: Command
  currentAssertionCommand?: Command
  userInvocationStack?: string
}>

export interface DriverError {
  name?: string
  message?: string
  stack?: string
  type?: string
  docsUrl?: string | string[]
  actual?: unknown
  expected?: unknown
  showDiff?: boolean
  parsedStack?: { relativeFile?: string; absoluteFile?: string; line?: number; column?: number }[]
}

export interface Runnable {
  id: string
  type: 'test' | 'hook'
  title: string
  state?: 'passed' | 'failed' | 'pending'
  err?: DriverError
  hookName?: string
  duration?: number
  wallClockDuration?: number
  invocationDetails?: { line?: number; relativeFile?: string }
  _currentRetry?: number
  _retries?: number
  _ALREADY_RAN?: boolean
  _cypressTestStatusInfo?: { outerStatus?: 'passed' | 'failed' }
  isPending(): boolean
  titlePath(): string[]
}

export interface Suite {
  tests: Runnable[]
  suites: Suite[]
  _onlyTests: Runnable[]
  _onlySuites: Suite[]
}

export interface Route {
  alias?: string
  handler?: unknown
  options: { method?: unknown; url?: unknown }
}

interface State {
  current?: Command
  document?: Document
  runnable?: Runnable
  routes?: Record<string, Route>
}

export interface Driver {
  isCrossOriginSpecBridge?: boolean
  version: string
  spec: { relative: string }
  dom: { isVisible(element: Element): boolean; isElement(value: unknown): boolean; isJquery(value: unknown): boolean }
  cy: { fail(error: DriverError, ...rest: unknown[]): unknown }
  mocha: { getRootSuite(): Suite }
  runner: { normalizeAll(...args: unknown[]): unknown; stop(): unknown }
  on(event: string, listener: (...args: never[]) => unknown): void
  config(name: string): unknown
  env(): unknown
  state<Key extends keyof State>(key: Key): State[Key]
  onSpecWindow(specWindow: Window, ...rest: unknown[]): unknown
}

export const specOf = (driver: Driver) => driver.spec.relative.replaceAll('\\', '/')

/** Listens so that a fault of ours never reaches the test. */
export function listen<Args extends unknown[]>(driver: Driver, event: string, listener: (...args: Args) => unknown) {
  driver.on(event, (...args) => safely(() => listener(...(args as unknown as Args))))
}

export function safely<T>(work: () => T): T | undefined {
  try {
    return work()
  } catch {
    return undefined
  }
}

/** Calls `then` with each driver that the window gets. The runner makes one for every spec. */
export function onDriver(then: (driver: Driver) => void): void {
  const earlier = Object.getOwnPropertyDescriptor(window, 'Cypress')
  let current: Driver | undefined = earlier?.get ? earlier.get() : earlier?.value
  Object.defineProperty(window, 'Cypress', {
    configurable: true,
    enumerable: true,
    get: () => current,
    set(driver: Driver) {
      const isNew = driver !== current
      current = driver
      earlier?.set?.(driver)
      if (isNew) safely(() => then(driver))
    },
  })
}

/** Calls `then` when the spec's window is set up, before its scripts run. */
export function onSpecWindow(driver: Driver, then: (specWindow: Window) => void): void {
  const original = driver.onSpecWindow
  driver.onSpecWindow = function (specWindow, ...rest) {
    const result = original.call(this, specWindow, ...rest)
    safely(() => then(specWindow))
    return result
  }
}
