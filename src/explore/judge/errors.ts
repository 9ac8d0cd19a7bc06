import { errorLine } from '../../steps/describe.ts'
import type { PageError } from '../../steps/step.ts'
import type { Attempt } from '../move.ts'
import { isOwn } from '../urls.ts'
import { refusalsIn } from './requests.ts'
import { SINCE_START, step, waitForTimers, wasHeld, withoutNumbers, type Setting, type Symptom } from './symptom.ts'

/** The browser's own remarks, and what only an unattended browser runs into. */
const HARMLESS =
  /ResizeObserver loop|NotAllowedError|AbortError|^Script error|favicon|Failed to load resource|\[vite\]|\[HMR\]|webpack-dev-server|React DevTools|Permissions.Policy|Blocked autofocusing|Failed to launch '/i
/** The app's answer to a request that could not be made. */
const NETWORK =
  /fetch|network|load failed|request failed|xhr|\b40[0-9]\b|\b42[29]\b|unauthori|forbidden|\[object Object\]|^Object\b/i

/** What the language throws. A framework may log the same one several times, in its own words. */
const BUG = /\b(?:Type|Reference|Syntax|Range)Error: .*/

function isForeign({ at = '', text, kind }: PageError, origin: string): boolean {
  const url = (
    kind === 'browser' ? /\b(?:https?|wss?):\/\/[^\s'"]+/.exec(text) : /^https?:\/\/\S+?(?=(?::\d+)*$)/.exec(at)
  )?.[0]
  // A script of another origin is a third party's, unless it is on this machine and only on another port.
  return !!url && !isOwn(url, origin)
}

export function errorSymptoms(attempt: Attempt, setting: Setting): Symptom[] {
  const { activity, prompt, move } = attempt
  const isRefused = refusalsIn(attempt, setting).length > 0
  const isHeld = wasHeld(attempt)
  function isExpected(error: PageError): boolean {
    if (HARMLESS.test(error.text) || isForeign(error, setting.origin)) return true
    if (error.kind === 'exception') return isHeld && (!!move.control || NETWORK.test(error.text))
    const isOurDoing =
      move.control &&
      (!BUG.test(error.text) || NETWORK.test(error.text)) &&
      (move.wrong || ((isHeld || isRefused) && move.control.kind !== 'link'))
    return !!isOurDoing || ((isHeld || isRefused) && NETWORK.test(error.text))
  }
  return activity.errors
    .filter((error) => !isExpected(error))
    .map((error) => {
      const isLate = !prompt.errors.some(({ text }) => text === error.text)
      const isEarly = attempt.filled?.errors.some(({ text }) => text === error.text)
      return {
        kind: error.kind !== 'exception' ? 'console-error' : error.rejection ? 'rejection' : 'exception',
        signature: `${withoutNumbers(BUG.exec(error.text)?.[0] ?? error.text.split('\n')[0]!)} ${error.at?.split(':').at(-1) ?? ''}`,
        evidence: errorLine(error),
        // Nothing tells when an error has not come.
        checks: [
          ...(isLate ? [waitForTimers(attempt)] : []),
          { ...step('expect no-errors'), flags: isEarly ? SINCE_START : undefined },
        ],
        needsProof: isLate,
      }
    })
}
