import { entryText, type Entry } from '../../store/timeline/entries.ts'
import { eventLine, framePlace } from '../../store/timeline/lines.ts'
import type { NetRequest } from '../../store/timeline/requests.ts'
import type { StackFrame } from '../../trace/events.ts'
import type { Finding } from '../diagnosis.ts'
import { gist, withoutNumbers } from '../message.ts'
import { callEvidence } from '../scene/calls.ts'
import { isApiCall, wordsOfRequest } from '../scene/endpoints.ts'
import { backgroundness, isAddOn, isAdvice, isReaction, isTelemetry } from '../scene/noise.ts'
import type { Scene } from '../scene/scene.ts'
import { distinct, scoreOf, ties } from '../scene/suspects.ts'
import { featureWords, pathOf, subjectWords } from '../scene/topic.ts'
import { keywords, ranked, sharedWords } from '../words.ts'
import { storedEntries } from './leftover-state.ts'
import { faultyRequests, refusalEvidence } from './request.ts'

/** The engine's own errors: code met a value that it did not expect. */
const CRASH =
  /\b[A-Z][A-Za-z]+Error\b|DOMException|Failed to execute|is not (?:a function|defined|iterable|valid JSON)|Cannot (?:read|set) propert|Unexpected (?:token|end)/
const NEEDS_SCRIPT = /is not defined|Unexpected token '<'|dynamically imported|ChunkLoad|Loading chunk/
const ANSWER_TO_ERROR_MS = 400

const stackOf = ({ event }: Entry) => (event && 'stack' in event ? event.stack : undefined)

/** How many lines apart the error arose and the call was made. A minified line counts as one for each 40 characters. */
function codeDistance(stack: StackFrame[], { initiator = [] }: NetRequest): number {
  // The frames further down are the framework's, and the same for all.
  const distances = stack
    .slice(0, 2)
    .flatMap((thrown) =>
      initiator
        .filter(({ url }) => url === thrown.url)
        .map(
          ({ line, column }) => Math.abs(line - thrown.line) + Math.floor(Math.abs(column - thrown.column) / 200) * 5,
        ),
    )
  return Math.min(...distances)
}

/** The response that the code was handling when it threw. */
function responseBefore(
  scene: Scene,
  { t }: Pick<Entry, 't'>,
  text: string,
  stack: StackFrame[] = [],
): NetRequest | undefined {
  if (NEEDS_SCRIPT.test(text) && !text.includes("token '<'")) return undefined
  const since = [scene.visit, ...scene.actions].findLast((step) => step && step.t <= t)?.t ?? 0
  const recent = scene.requests.filter(
    (each) =>
      isApiCall(each) &&
      each.answeredAt! <= t + 5 &&
      each.t < t &&
      each.answeredAt! >= Math.max(since, t - ANSWER_TO_ERROR_MS) &&
      !backgroundness(scene, each),
  )
  const said = keywords(text.slice(0, 200))
  return ranked(recent.reverse(), (call) => {
    const { url, status, failed, responseBody } = call
    const words = wordsOfRequest(call)
    const distance = codeDistance(stack, call)
    const isNamed = text.includes(pathOf(url)) || (status! >= 400 && text.includes(String(status)))
    const isEchoed = sharedWords(said, keywords(pathOf(url), responseBody?.text)) > 0
    if (!isNamed && !CRASH.test(text) && !(isEchoed && distance <= 8)) return 0
    const isOnTopic =
      sharedWords(new Set([...words, ...keywords(responseBody?.text)]), subjectWords(scene)) ||
      sharedWords(words, featureWords(scene)) ||
      call.t >= (scene.action?.t ?? Infinity)
    // On any page some call has just failed, so that this one needs a tie.
    if (failed && !isNamed && !isEchoed && !isOnTopic && (distance > 8 || isAddOn(scene, pathOf(url)))) return 0
    const byCode = distance < Infinity ? 0.6 + 1 / (1 + distance) : 0.5
    return (isNamed ? 3 : 0) + (isEchoed ? 1 : 0) + (isOnTopic ? 1 : 0) + byCode
  })[0]?.item
}

function findingFor(scene: Scene, entry: Entry, score: number, call?: NetRequest): Finding {
  const text = entryText(entry)
  const source = stackOf(entry)?.find((frame) => frame.source && !frame.source.file.includes('node_modules/'))?.source
  const [stored] = /JSON|storage|quota/i.test(text) && !call ? storedEntries(scene) : []
  // What a script that did not load was to define is missing for those after it.
  const isAtLoad = entry.event!.type === 'exception' && entry.stepNumber === scene.visit?.n
  const scripts = isAtLoad || NEEDS_SCRIPT.test(text) ? faultyRequests(scene) : []
  const script = ranked(scripts, ({ request, finding }) =>
    request.kind === 'script' && finding.score >= 0.25 && !/SyntaxError(?!.*'<')/.test(text)
      ? finding.score + sharedWords(wordsOfRequest(request), keywords(text))
      : 0,
  )[0]?.item.request
  const [top] = stackOf(entry) ?? []
  return {
    category: entry.event!.type === 'exception' ? 'exception' : 'logged-error',
    side: call?.stubbed ? 'test' : 'app',
    score,
    summary: eventLine(entry.event!, { origin: scene.origin, max: 220 }),
    key: withoutNumbers(text),
    at: { step: entry.stepNumber, source },
    evidence: [
      source && !top!.source && { text: `thrown in ${top!.name ?? 'code'} at ${framePlace(top!, scene.origin)}` },
      call && callEvidence(scene, call, 'right after'),
      script && callEvidence(scene, script, 'script', false),
      script && refusalEvidence(scene, script),
      stored && { text: stored.text },
    ],
  }
}

/** The exception for which Cypress failed the test. */
export function uncaught(scene: Scene): Finding | undefined {
  if (!scene.isUncaught) return undefined
  const said = /^\s*> (.*)/m.exec(scene.error.message)?.[1] ?? ''
  const entry = scene.entries.findLast(
    ({ event }) => event?.type === 'exception' && event.message.includes(said.slice(0, 60)),
  )
  if (entry) return findingFor(scene, entry, 0.97, responseBefore(scene, entry, said, stackOf(entry)))
  const call = responseBefore(scene, { t: scene.failedAt }, said)
  return {
    category: 'exception',
    side: 'app',
    score: 0.97,
    summary: gist(scene.error),
    evidence: [call && callEvidence(scene, call, 'right after')],
  }
}

/** The app's exceptions, errors and warnings, scored by their ties to the failure. */
export function loggedErrors(scene: Scene): Finding[] {
  const isOwnLine = ({ event }: Entry) =>
    event?.type === 'exception' ||
    event?.type === 'console' ||
    (event?.type === 'browser-log' &&
      !event.text.startsWith('WebSocket connection') &&
      !scene.requests.some(({ url, failed }) => failed && event.text.includes(url)))
  const entries = scene.entries.filter(
    (entry) => (entry.level === 'error' || entry.level === 'warn') && entry.from !== 'test' && isOwnLine(entry),
  )
  return distinct(scene, entries).flatMap(({ entry, since }): Finding | [] => {
    const [text, stack] = [entryText(entry), stackOf(entry)]
    const call = responseBefore(scene, entry, text, stack)
    const isPolicy =
      entry.event!.type === 'browser-log' &&
      /Content.Security.Policy|Mixed Content|sandbox|X-Frame|Permissions.policy/i.test(text)
    const isThirdParty =
      !!stack?.[0] && !!scene.origin && stack[0].url.startsWith('http') && !stack[0].url.startsWith(scene.origin)
    const weight = isPolicy
      ? 3
      : entry.event!.type === 'exception'
        ? 2.5
        : CRASH.test(text)
          ? 2
          : entry.level === 'error'
            ? 0
            : -1
    const words = new Set([
      ...keywords(text.slice(0, 200).replace(/https?:\/\/[^/\s]*/g, ''), stack?.[0]?.name),
      ...(call ? wordsOfRequest(call) : []),
      ...keywords(CRASH.test(text) ? call?.responseBody?.text?.slice(0, 300) : ''),
    ])
    // A library or a widget signs its lines, as in `[maps] no key`.
    const tag = keywords(/^\[([^\]]{2,30})\]/.exec(text)?.[1])
    const isForeign = tag.size > 0 && !sharedWords(tag, subjectWords(scene)) && !sharedWords(tag, featureWords(scene))
    // An add-on that caught its own crash stopped no handler, however soon after an action it did so.
    const isContained = entry.event!.type === 'console' && isAddOn(scene, text)
    const isByChance = !call && (isContained || (weight <= 0 && !isReaction(scene, text, since)))
    const points =
      weight -
      (isForeign ? 1.5 : 0) +
      ties(scene, { entry, since: isByChance ? 0 : Math.min(since, call?.t ?? since), words, stack }) +
      (call && CRASH.test(text) ? 1.5 : 0) -
      (isAddOn(scene, text) ? (weight > 0 ? 1 : 2.5) : 0) -
      (isAdvice(text) ? 4 : 0) -
      (isTelemetry(text) || isTelemetry(stack?.[0]?.url ?? '') ? 6 : 0) -
      (isThirdParty ? 1.5 : 0)
    const finding = findingFor(scene, entry, scoreOf(points), call)
    // An error about a faulty response is that response's evidence, and each makes the other likelier.
    const fault = call && faultyRequests(scene).find(({ request }) => request.url === call.url)?.finding
    if (fault && points > -2) {
      const score = Math.max(fault.score, finding.score) + (CRASH.test(text) ? 0.05 : 0.001)
      return { ...fault, score, evidence: [{ ...finding.at, text: `then ${finding.summary}` }, ...fault.evidence!] }
    }
    return isPolicy ? { ...finding, category: 'request-blocked', side: 'environment' } : finding
  })
}
