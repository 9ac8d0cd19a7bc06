import { isSensitiveName } from '../../trace/sensitive.ts'
import { listen, type Command, type Driver, type DriverError } from './driver.ts'
import { now, type Outbox } from './outbox.ts'
import type { PageWatch } from './page-watch.ts'
import { toJson } from './values.ts'

/** Not steps of their own. An alias is recorded on the step that it names. */
const INTERNAL = new Set(['within-restore', 'end-logGroup', 'as'])
/** Commands that yield plain data. Objects from the others may be the app's own, and are not looked into. */
const YIELDS_DATA = /^(?:request|task|exec|fixture|readFile|wait|location|get(?:All)?Cookies?)$/
const MAX_RESULT = 16_000
const STACK_LINES = 8

/** Reports each command as a step, and the page after it. */
export function recordSteps(driver: Driver, outbox: Outbox, page: PageWatch): void {
  const keys = new WeakMap<Command, string>()
  const ended = new WeakSet<Command>()
  const frame = Math.random().toString(36).slice(2, 6)
  let count = 0
  let chain = { id: '', number: 0, elements: undefined as ArrayLike<Element> | undefined }

  function elementsOf(value: unknown): ArrayLike<Element> | undefined {
    if (!value || typeof value !== 'object' || !Object.hasOwn(value, 'length')) return undefined
    const list = value as ArrayLike<Element>
    return driver.dom.isJquery(list) && (!list.length || driver.dom.isElement(list[0])) ? list : undefined
  }

  function argsOf(command: Command): unknown[] {
    const args = command.get('args') ?? []
    const [text, options] = args as [unknown, { log?: boolean } | undefined]
    if (command.get('name') !== 'type' || typeof text !== 'string') return args
    const field = chain.elements?.[0]
    const isPassword = field?.getAttribute('type')?.toLowerCase() === 'password'
    if (isPassword || ['name', 'id'].some((name) => isSensitiveName(field?.getAttribute(name) ?? ''))) {
      for (const value of new Set([text.replace(/\{\w+\}/g, ''), text.replace(/\{enter\}$/, '')])) {
        outbox.add({ type: 'secret', value, kind: isPassword ? 'typed' : 'other' })
      }
    }
    return isPassword || options?.log === false ? ['[redacted]', ...args.slice(1)] : args
  }

  function start(command: Command) {
    if (keys.has(command) || INTERNAL.has(command.get('name'))) return
    const key = `${frame}${++count}`
    keys.set(command, key)
    const id = command.get('chainerId')
    if (id !== chain.id) chain = { id, number: count, elements: undefined }
    outbox.add({
      type: 'step',
      key,
      t: now(),
      name: command.get('name'),
      args: argsOf(command).map((arg) => toJson(arg)),
      chain: chain.number,
      hook: driver.state('runnable')?.type === 'hook' ? driver.state('runnable')!.hookName : undefined,
      stack: command.get('userInvocationStack')?.split('\n', STACK_LINES).join('\n'),
    })
  }

  function end(command: Command, state: 'passed' | 'failed', value: unknown, describe = true) {
    const key = keys.get(command)
    if (!key || ended.has(command)) return
    ended.add(command)
    const name = command.get('name')
    const elements = elementsOf(value)
    if (command.get('chainerId') === chain.id) chain.elements = elements
    const isData = typeof value === 'object' ? YIELDS_DATA.test(name) : value !== undefined
    outbox.add({
      type: 'step-end',
      key,
      t: now(),
      state,
      subject: elements && describe ? page.describe(elements, state === 'failed') : undefined,
      result: isData && !elements ? toJson(withoutRepeats(name, value), MAX_RESULT) : redirectsOf(command),
      log: command
        .get('logs')
        ?.find((log) => !log.get('hidden'))
        ?.get('id'),
      aliases: command.get('next')?.get('name') === 'as' ? [String(command.get('next')!.get('args')?.[0])] : undefined,
    })
  }

  /** A query fails for the assertion that follows it, unless it found nothing. */
  function fail(command: Command, error: DriverError) {
    const logged = (of?: Command) =>
      of
        ?.get('logs')
        ?.findLast((log) => log.get('$el'))
        ?.get('$el')
    const assertion = command.get('currentAssertionCommand')
    const isAction = command.get('type') !== 'parent' && command.get('name') !== 'contains'
    const subject = logged(command) ?? logged(assertion) ?? (isAction ? chain.elements : undefined)
    start(command)
    if (!assertion || keys.has(assertion) || error.type === 'existence') return end(command, 'failed', subject)
    end(command, 'passed', subject)
    page.capture()
    for (let next = command.get('next'); next && next !== assertion; next = next.get('next')) {
      start(next)
      end(next, 'passed', subject, false)
    }
    start(assertion)
    end(assertion, 'failed', subject)
  }

  listen(driver, 'command:start', (command: Command) => {
    page.captureFirst()
    start(command)
    outbox.send()
  })
  listen(driver, 'command:end', (command: Command) => {
    end(command, 'passed', command.get('subject'))
    page.capture()
  })
  listen(driver, 'skipped:command:end', (command: Command) => {
    start(command)
    end(command, 'passed', chain.elements, false)
  })
  listen(driver, 'command:failed', (command: Command | undefined, error: DriverError) => {
    if (command) fail(command, error)
    // The frame of `cy.origin` hears no more of the failure than this.
    if (driver.isCrossOriginSpecBridge) page.captureState()
    else page.capture()
    outbox.send()
  })
  listen(driver, 'command:queue:end', () => outbox.send())
}

/** Cypress follows the redirects of a visit itself, so the browser never sees them. Its log lists them. */
function redirectsOf(command: Command): { redirects: string[] } | undefined {
  const message = command.get('name') === 'visit' && command.get('logs')?.[0]?.get('message')
  const redirects = message ? message.split(' -> ').slice(1) : []
  return redirects.length ? { redirects } : undefined
}

/** `cy.request` yields its body and headers several times over. */
function withoutRepeats(name: string, value: unknown): unknown {
  if (name !== 'request' || !value) return value
  const { status, statusText, duration, headers, requestHeaders, redirects, body } = value as Record<string, unknown>
  return { status, statusText, duration, headers, requestHeaders, redirects, body }
}
