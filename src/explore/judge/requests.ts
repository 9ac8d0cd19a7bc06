import { isApiCall, requestLine } from '../../steps/describe.ts'
import type { RequestSummary } from '../../steps/step.ts'
import { isHanging } from '../watcher.ts'
import { without } from '../../trace/multiset.ts'
import { clip } from '../../trace/text.ts'
import type { Attempt } from '../move.ts'
import { barePathOf, isOwn, NOISE, pathOf, routeOf } from '../urls.ts'
import { isLookup } from '../values.ts'
import {
  expectAnswer,
  hasMoved,
  SINCE_START,
  step,
  withoutNumbers,
  type Kind,
  type Setting,
  type Symptom,
} from './symptom.ts'

/** What a browser asks for by itself. */
const UNASKED = /favicon|apple-touch-icon|\.map$|\/\.well-known\//
const ASKS_WHO = /\b(?:me|session|user|auth|profile|whoami|account|token|admin)\b/i
const SAYS_LOG_IN = /\b(?:log|sign) ?in\b|unauthori[sz]ed|not allowed|permission|access denied|admins? only/i
/** Calls that use POST, and store nothing that the person made. */
const READS = /graphql|search|query|filter|valid|check|preview|\b(?:logs?|events?|metrics|stats)\b/i

/** Values that look right were refused, and the person is told nothing, or nothing about the values. */
function isUnexplained({ answer = '', kind }: RequestSummary, { move, views, untouched, activity }: Attempt): boolean {
  if (!move.control?.form || move.wrong || kind === 'document' || !untouched) return false
  const isTold =
    activity.notices.length > 0 ||
    views.some(
      ({ lines, screen }) =>
        without(lines.map(withoutNumbers), untouched.lines.map(withoutNumbers)).length > 0 ||
        screen.complaints.length > 0,
    )
  return !isTold || /^\W*(?:(?:error|message)\W*)?(?:bad request|invalid json|malformed)\W*$/i.test(answer)
}

/** Whether a request failed for a reason that is no fault of the app's. */
function isExcused(request: RequestSummary, attempt: Attempt, { origin, isLoggedIn }: Setting): boolean {
  const { url, status = 0, kind, method, answer = '' } = request
  const isForeign = !isOwn(url, origin) || (!isApiCall(request) && !url.startsWith(origin) && !status)
  if (isForeign || UNASKED.test(url) || kind === 'preflight') return true
  if (attempt.held.some((held) => held.url === url)) return true
  if (attempt.move.control === undefined && attempt.move.guessed && kind === 'document' && status < 500) return true
  if (status < 400 || status >= 500) return false
  if (status === 429 || status === 409) return true
  const lines = attempt.views.at(-1)?.lines ?? []
  if (status === 401 && !isLoggedIn) return true
  if (status === 403 && (kind === 'document' || SAYS_LOG_IN.test(answer))) return true
  if (status === 403 && !isLoggedIn && (ASKS_WHO.test(url) || lines.some((line) => SAYS_LOG_IN.test(line)))) return true
  if (attempt.sent.length === 0 || (!isApiCall(request) && kind !== 'document')) {
    // A refusal that the page explains, such as of an empty cart, is the app at work.
    const reason = /"(?:error|message)":\s*"([^"]{4,})"/.exec(answer)?.[1]
    return method !== 'GET' && [400, 422].includes(status) && !!reason && lines.some((line) => line.includes(reason))
  }
  if (status === 405 || status === 415 || (status !== 404 && isUnexplained(request, attempt))) return false
  const isAsked = ({ value, control }: Attempt['sent'][number]) =>
    !value ||
    (method === 'GET' && [encodeURIComponent(value), value.replaceAll(' ', '+')].some((text) => url.includes(text))) ||
    isLookup(control.field!)
  const saysNoRoute =
    !answer || /^\W*(?:error\W*)?(?:not found|cannot \w+ \/|no (?:such )?(?:route|endpoint))/i.test(answer)
  return status !== 404 || (method === 'GET' ? attempt.sent.some(isAsked) : !saysNoRoute)
}

/** The app's calls that failed through no fault of its own. */
export const refusalsIn = (attempt: Attempt, setting: Setting) =>
  attempt.activity.requests.filter(
    (request) => request.failed && isApiCall(request) && isExcused(request, attempt, setting),
  )

/** No page waits for such a call, so its failure explains nothing on the screen. */
export const isRoutine = ({ url, method, kind }: RequestSummary) =>
  kind === 'ping' || NOISE.test(url) || (method === 'GET' && ASKS_WHO.test(pathOf(url)))

function kindOf({ kind, error, status = 0, method, url }: RequestSummary, { move, views }: Attempt): Kind {
  if (error?.includes('TOO_MANY_REDIRECTS')) return 'redirect-loop'
  if (kind === 'document' && views.some(({ frames }) => frames.includes(url))) return 'broken-resource'
  if (kind === 'document') return move.control && method === 'GET' && status < 500 ? 'broken-link' : 'failed-request'
  return kind === 'image'
    ? 'broken-image'
    : /^(?:fetch|xhr|ping|eventsource)$/.test(kind)
      ? 'failed-request'
      : 'broken-resource'
}

const signatureOf = ({ method, url, kind }: RequestSummary) =>
  `${method} ${/fetch|xhr/.test(kind) ? routeOf(url) : barePathOf(url)}`

/** One click that stores the same thing twice. A retry follows a failure, and a page that loads may ask twice in development. */
function repeatedWrite(attempt: Attempt, origin: string): Symptom[] {
  const { move, prompt } = attempt
  if (!move.control?.form && (move.control?.kind !== 'button' || hasMoved(attempt))) return []
  const keyOf = ({ method, url, sent }: RequestSummary) => `${method} ${url} ${sent}`
  const early = attempt.filled?.requests.map(keyOf) ?? []
  const writes = prompt.requests.filter(
    (request) =>
      isApiCall(request) &&
      request.method === 'POST' &&
      isOwn(request.url, origin) &&
      !isRoutine(request) &&
      !READS.test(pathOf(request.url)) &&
      !early.includes(keyOf(request)) &&
      !request.failed &&
      (request.status === 201 || (request.status && attempt.sent.some(({ value }) => value && request.sent))),
  )
  const twice = writes.find((request, index) => writes.slice(0, index).some((each) => keyOf(each) === keyOf(request)))
  if (!twice) return []
  // The page's own list of its requests does not tell their methods apart.
  const count = prompt.requests.filter(({ url }) => url === twice.url).length
  const calls = `performance.getEntriesByName(new URL(${JSON.stringify(twice.url.replace(`${origin}/`, '/'))}, location).href)`
  return [
    {
      kind: 'repeated-request',
      signature: `${signatureOf(twice)} repeats`,
      evidence: `one click sent ${requestLine(twice, origin)} more than once, with the same data`,
      setup: [step('eval', 'performance.clearResourceTimings()')],
      checks: [step('expect eval', `${calls}.length < ${count}`)],
      needsProof: true,
    },
  ]
}

function failedRequests(attempt: Attempt, setting: Setting): Symptom[] {
  const { activity, prompt, move } = attempt
  const { origin } = setting
  const failed = activity.requests.filter((request) => request.failed)
  const faulty = failed.filter((request) => !isExcused(request, attempt, setting))
  // What our own values or the guard brought about does not come back in another flow.
  const isUnprovoked = attempt.sent.length === 0 && attempt.held.length === 0 && (move.control || !move.guessed)
  if (isUnprovoked && failed.length > faulty.length) setting.isNoisy = true
  function expectNoFailure({ url, status, error }: RequestSummary) {
    if (!status || error || (failed.length === 1 && !setting.isNoisy)) return step('verify')
    const isIt = `name.includes(${JSON.stringify(barePathOf(url))}) && responseStatus >= 400`
    return step('expect eval', `!performance.getEntries().some(({ name, responseStatus }) => ${isIt})`)
  }
  return faulty.map((request): Symptom => {
    const kind = kindOf(request, attempt)
    const isLate = !prompt.requests.some(({ url }) => url === request.url)
    const isEarly = attempt.filled?.requests.some(({ url }) => url === request.url)
    const isWrong = move.control && move.wrong
    // A call that the server failed will be made again. Any other may be repaired by asking for something else.
    const isAskedAgain = isApiCall(request) && (isLate || (request.status ?? 0) >= 500)
    const check = isAskedAgain ? expectAnswer(request, isWrong ? '4xx' : undefined) : expectNoFailure(request)
    return {
      kind,
      signature:
        kind === 'redirect-loop'
          ? `loop ${move.control?.href ?? move.open}`
          : kind === 'broken-image'
            ? `${kind} ${pathOf(request.url)}`
            : `${signatureOf(request)} ${request.status ?? request.error}`,
      evidence: requestLine(request, origin) + (request.answer ? ` ${clip(request.answer, 200)}` : ''),
      checks: [isEarly ? { ...check, flags: { ...check.flags, ...SINCE_START } } : check],
    }
  })
}

function hangingRequests(attempt: Attempt, origin: string): Symptom[] {
  const { activity, move, waitedMs, views } = attempt
  // What a page asks for as it loads, and shows no sign of waiting for, may be a long poll.
  const screen = views.at(-1)?.screen
  const isAwaited =
    screen?.spinner ||
    screen?.blank ||
    (move.control && move.control.kind !== 'link' && views[0]?.documentId === attempt.before?.documentId)
  const hanging = waitedMs && isAwaited ? activity.requests.filter((each) => isHanging(each, origin)) : []
  return hanging.map((request) => ({
    kind: 'hanging-request',
    signature: `${signatureOf(request)} hangs`,
    evidence: `${request.method} ${pathOf(request.url)} had no answer after ${Math.round(waitedMs / 1000)} s`,
    checks: [expectAnswer(request)],
    needsProof: !screen?.spinner && !screen?.blank,
  }))
}

export const requestSymptoms = (attempt: Attempt, setting: Setting): Symptom[] => [
  ...failedRequests(attempt, setting),
  ...repeatedWrite(attempt, setting.origin),
  ...hangingRequests(attempt, setting.origin),
]
