import { listen, type Driver } from './driver.ts'
import { now, type Outbox } from './outbox.ts'
import { toJson } from './values.ts'

/** The trace has these from the browser itself, or as steps. */
const KNOWN = /^(?:request|xhr|fetch|new url|page load|form sub|route|intercept|uncaught exception)$/
const RUNS_CALLBACK = /^(?:then|each|within|spread|origin|session)$/
const MAX_NOTES = 500

interface Entry {
  name?: string
  displayName?: string
  message?: unknown
  instrument?: string
  event?: boolean
  hidden?: boolean
  state?: string
}

/** Reports the entries of the command log that are no steps: `expect`, calls of spies, warnings. */
export function recordNotes(driver: Driver, outbox: Outbox): void {
  let count = 0
  listen(driver, 'test:before:run', () => (count = 0))
  listen(driver, 'log:added', ({ name = '', message, instrument, event, hidden, state }: Entry) => {
    const command = driver.state('current')?.get('name')
    if (instrument !== 'command' || hidden || !name || KNOWN.test(name) || name === command) return
    if (name === 'assert' ? command && !RUNS_CALLBACK.test(command) : !event && command === 'origin') return
    if (++count > MAX_NOTES) return
    const verdict = name === 'assert' && (state === 'passed' || state === 'failed') ? state : undefined
    const text = String(toJson(String(message ?? '').replaceAll('**', ''), 1000))
    outbox.add({ type: 'note', t: now(), name, message: text, state: verdict })
  })
}
