import { isSensitiveName } from '../../trace/sensitive.ts'
import { focusedElement } from '../dom/layout.ts'
import { eachElement } from '../dom/native.ts'
import type { PageRecorder } from '../page-recorder.ts'
import type { PageApi } from './api.ts'
import { selectOptions, startFill, watchRefusal } from './fields.ts'
import { guardClick } from './guard.ts'
import { Finder } from './locate.ts'
import { nameOf } from './match.ts'
import { controlFor, obstacle, pointOn } from './ready.ts'
import { scroll } from './scroll.ts'
import { status } from './status.ts'
import { clearStorage, readRecords } from './storage.ts'
import { changesBetween, shows, visibleLines } from './text.ts'
import type { Timers } from './timers.ts'
import { isMiss } from './tree.ts'

const isChecked = (element: Element) =>
  (element as HTMLInputElement).checked ??
  (element.getAttribute('aria-checked') ?? element.getAttribute('aria-pressed')) === 'true'

/** `capture` has the page's changes sent along with the answer. */
export function createPageApi(documentId: string, recorder: PageRecorder, timers: Timers, capture: () => void) {
  let target: Element | undefined
  let endGuard: (() => boolean) | undefined
  const clickMissed = () => {
    const missed = !!endGuard?.()
    endGuard = undefined
    return missed
  }
  const isSecretField = (element: Element | null) =>
    !!element?.matches('input,textarea') && (recorder.isSecretField(element) || isSensitiveName(nameOf(element)))
  let action: { linesBefore: string[]; endWatch: () => string | undefined } | undefined
  const finder = new Finder({
    idOf: (element) => recorder.idOf(element),
    elementOf(at) {
      if (at.documentId !== documentId) return undefined
      let found: Element | undefined
      eachElement(document, (element) => !(found ??= recorder.knownId(element) === at.node ? element : undefined))
      return found
    },
  })

  const api: PageApi = {
    find(locator, need, explain) {
      if (location.href === 'about:blank' && !window.opener && !document.body?.firstChild)
        return { problem: 'no page is open. Begin with `open URL`', final: true }
      const match = finder.one(locator, need, explain)
      if (isMiss(match)) return match
      const element = controlFor(match, need)
      const isFileInput = element.matches('input[type=file]')
      const point = obstacle(element, need) ?? (/^(?:click|hover|check)$/.test(need) ? pointOn(element) : undefined)
      const isBlocked = point && 'problem' in point
      if (isBlocked && !explain) return point
      const subject = recorder.describe([element], isBlocked)
      capture()
      if (isBlocked) return { ...point, subject }
      target = element
      clickMissed()
      if (need === 'click' || need === 'check') endGuard = guardClick(element)
      const value =
        need === 'value' ? ((element as HTMLInputElement).value ?? (element as HTMLElement).innerText) : undefined
      return { subject, point, secret: isSecretField(element), checked: isChecked(element), isFileInput, value }
    },
    clickMissed,
    focus: () => (target as HTMLElement).focus(),
    isChecked: () => (target?.isConnected ? isChecked(target) : null),
    startFill: (value) => startFill(target as HTMLElement, value),
    selectOptions: (wanted) => selectOptions(target as HTMLSelectElement, wanted),
    scrollIntoView: () => target!.scrollIntoView({ block: 'center', behavior: 'instant' }),
    scroll: (to, inTarget) => scroll(to, inTarget ? target : undefined),
    count(locator) {
      const found = finder.all(locator, 'visible')
      if (isMiss(found)) return locator.ref === undefined ? found : 0
      return locator.nth ? Number(found.shown.length >= locator.nth) : found.shown.length
    },
    shows: (text, inTarget, explain) => shows(inTarget ? target! : document, text, explain),
    focusIsSecret: () => isSecretField(focusedElement(document)),
    status,
    beginAction() {
      action?.endWatch()
      action = { linesBefore: visibleLines(document), endWatch: watchRefusal() }
      timers.follow(true)
    },
    pending: (frame) => timers.pending(frame),
    endStep(wasAction) {
      const changes = wasAction && action ? changesBetween(action.linesBefore, visibleLines(document)) : undefined
      const refusal = action?.endWatch()
      action = undefined
      clickMissed()
      timers.follow(false)
      capture()
      return { url: location.href, title: document.title, changes, refusal }
    },
    state: () => recorder.state(document),
    readRecords,
    clearStorage,
  }
  return { api, target: () => target }
}
