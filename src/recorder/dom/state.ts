import type { PageState } from '../../trace/page.ts'
import { attempt } from './attempt.ts'
import { labelOf } from './facts.ts'
import type { Ids } from './ids.ts'
import { isRendered } from './layout.ts'
import * as native from './native.ts'

/** After the first, the quick rule of visibility takes over from the given one. After the second, the search ends. */
const EXACT_MS = 300
const TOTAL_MS = 900
const MAX_LISTED = 50
const MAX_STORED_LENGTH = 10_000

interface FakeTimer {
  type?: string
  callAt: number
}
interface FakeClock {
  now: number
  timers?: Record<string, FakeTimer> | Map<number, FakeTimer>
}

/** A data property, so that no getter runs. */
const own = (target: object | undefined, name: string) => target && Object.getOwnPropertyDescriptor(target, name)?.value

function entriesOf(storage: Storage): Record<string, string> {
  const keys = Array.from({ length: native.storageLength(storage) }, (_, index) => native.storageKey(storage, index)!)
  return Object.fromEntries(
    keys.sort().map((key) => {
      const value = native.storageItem(storage, key) ?? ''
      return [key, value.length > MAX_STORED_LENGTH ? `${value.slice(0, MAX_STORED_LENGTH)}…` : value]
    }),
  )
}

/** Sinon puts its clock on each function that it replaces. */
function fakeClock(view: Window): PageState['clock'] {
  const clock: FakeClock | undefined = ['setTimeout', 'setInterval', 'Date']
    .map((name) => own(own(view, name), 'clock'))
    .find(Boolean)
  if (typeof clock?.now !== 'number') return undefined
  const { now, timers = {} } = clock
  const pending: FakeTimer[] = typeof timers.values === 'function' ? [...timers.values()] : Object.values(timers)
  const listed = pending.map(({ type = 'Timeout', callAt }) => ({ kind: type.toLowerCase(), due: callAt - now }))
  return { now, timers: listed.sort((a, b) => a.due - b.due).slice(0, MAX_LISTED) }
}

function surveyElements(doc: Document, ids: Ids, isVisible: (element: Element) => boolean): PageState {
  const hidden: number[] = []
  const invalidFields: NonNullable<PageState['invalidFields']> = []
  const start = native.now()
  let spent = 0
  let count = 0
  native.eachElement(doc, (element) => {
    if (spent > TOTAL_MS) return false
    if (spent < EXACT_MS || ++count % 200 === 0) spent = native.now() - start
    if (!(spent < EXACT_MS ? isVisible(element) : isRendered(element))) hidden.push(ids.of(element))
    const isField = /^(?:input|select|textarea)$/.test(native.htmlName(element))
    // `checkValidity` would fire an event.
    if (isField && invalidFields.length < MAX_LISTED && native.matches(element, ':invalid')) {
      const message = (element as HTMLInputElement).validationMessage
      invalidFields.push({ node: ids.of(element), label: labelOf(element), message })
    }
    return true
  })
  return { hidden, invalidFields, ...(spent > TOTAL_MS && { hiddenPartial: true }) }
}

export function readState(doc: Document, ids: Ids, isVisible: (element: Element) => boolean): PageState {
  const view = native.defaultView(doc)
  if (!view) return {}
  return {
    readyState: native.readyState(doc),
    online: attempt(() => native.onLine(view.navigator)),
    localStorage: attempt(() => entriesOf(native.localStorageOf(view))),
    sessionStorage: attempt(() => entriesOf(native.sessionStorageOf(view))),
    clock: attempt(() => fakeClock(view)),
    ...attempt(() => surveyElements(doc, ids, isVisible)),
  }
}
