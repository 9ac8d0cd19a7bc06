import { outcomeOf } from '../../store/timeline/lines.ts'
import type { NetRequest } from '../../store/timeline/requests.ts'
import type { Json } from '../../trace/events.ts'
import { clip, formatDuration, joinWords, withoutOrigin } from '../../trace/text.ts'
import type { Evidence } from '../diagnosis.ts'
import { isBranch, leavesOf, parseJson, showValue } from '../values.ts'
import { keywords, ranked, sharedWords } from '../words.ts'
import { isApiCall, operationOf, wordsOfRequest } from './endpoints.ts'
import { backgroundness } from './noise.ts'
import { once, type Scene } from './scene.ts'
import { comparedIn, featureWords, subjectWords, wantedText } from './topic.ts'

const bodies = new WeakMap<NetRequest, Json | undefined>()
export const jsonOf = (request: NetRequest) =>
  bodies.getOrInsertComputed(request, () => parseJson(request.responseBody?.text))

const MESSAGE_KEY =
  /^(?:errors?|message|msg|detail|title|reason|code|error_description|total|count|next\w*|has_?more)\b(?!.*(?:stack|locations|path))/i

const FAULTS_KEY = /error|violation|issues|invalid|^details?$/i

/** A value with its lists cut short, which keeps its shape and the fields around them. Errors come first. */
function outline(value: Json, items = 1, depth = 0): string {
  if (!isBranch(value)) return showValue(value, 60)
  if (depth > 5) return '…'
  if (Array.isArray(value)) {
    const shown = value.slice(0, items).map((item) => outline(item, 1, depth + 1))
    return `[${shown.join(',')}${value.length > items ? `, ${value.length - items} more` : ''}]`
  }
  const fields = ranked(Object.entries(value).slice(0, 30), ([key]) => 1 + Number(FAULTS_KEY.test(key)))
  const shown = fields.map(
    ({ item: [key, each] }) => `${JSON.stringify(key)}:${outline(each, FAULTS_KEY.test(key) ? 4 : 1, depth + 1)}`,
  )
  return `{${shown.join(',')}}`
}

/** A short body whole. Of a long one, the values that bear on the failure, after its outline. */
export function excerpt(scene: Scene, text: string, max = 180): string {
  const json = parseJson(text)
  if (!isBranch(json)) {
    const isPage = /^\s*<(?:!doctype|html|head|body|h1)/i.test(text)
    const plain = text.slice(0, 20_000).replace(/<(script|style)\b[^]*?(?:<\/\1>|$)|<[^<>]*>/gi, ' ')
    const oddity = /^\s*[[{]/.test(text) ? text.search(/\b(?:NaN|Infinity|undefined)\b|,\s*[\]}]/) : -1
    if (oddity > max - 20) return `…${clip(text.slice(oddity - 60), max)}`
    return isPage ? joinWords('HTML:', clip(plain, max)) : clip(text, max)
  }
  const whole = JSON.stringify(json)
  if (whole.length <= max) return whole
  const telling = ranked(
    leavesOf(json),
    ([path, value]) => bearing(scene, path, value) + Number(MESSAGE_KEY.test(path)) * 2,
  )
  const short = clip(outline(json), max + 40)
  const shown = telling
    .slice(0, 3)
    .filter(({ item: [path, value] }) => !short.includes(`${path.split('.').at(-1)}":${showValue(value, 120)}`))
    .map(({ item: [path, value] }) => `${path}: ${showValue(value, 120)}`)
  return shown.length ? `${short} with ${clip(shown.join(', '), max)}` : short
}

const fits = (value: Json, text: unknown) => {
  if (isBranch(value) || value === null || typeof value === 'boolean' || text == null || isBranch(text)) return false
  const [part, whole] = [String(value), String(text).trim()]
  return part === whole
    ? !!part
    : (part.length > 2 && whole.includes(part)) || (whole.length > 3 && part.includes(whole))
}

/** How much one value of a response has to do with the failure. */
export function bearing(scene: Scene, path: string, value: Json): number {
  const byValue = Number(fits(value, comparedIn(scene).actual)) * 2 + Number(fits(value, wantedText(scene))) * 2
  const byName = Math.min(2, sharedWords(subjectWords(scene), keywords(path.split('.').at(-1))))
  return byValue + byName * (value ? 1 : 1.5)
}

/** Such as `GET /api/cart 500 {"error":"price is null"}`. */
export function callLine(scene: Scene, request: NetRequest, withBody = true): string {
  const { method, url, body, responseBody, responseHeaders, stubbed, status = 0, t } = request
  const isPending = scene.isPending(request)
  const target = status >= 300 && status < 400 && responseHeaders?.location
  return joinWords(
    method,
    scene.url(url),
    operationOf(body),
    isPending ? `unanswered after ${formatDuration(scene.failedAt - t)}` : outcomeOf(request),
    target && `→ ${scene.url(target)}`,
    stubbed ? '(stubbed)' : request.cached && isApiCall(request) && '(from the browser cache)',
    request.byServiceWorker && isApiCall(request) && '(from a service worker)',
    withBody && !isPending && excerpt(scene, responseBody?.text ?? ''),
  )
}

export const callEvidence = (scene: Scene, request: NetRequest, lead = '', withBody = true): Evidence => ({
  text: joinWords(lead, callLine(scene, request, withBody)),
  request: request.n,
  step: request.step,
})

const typedTexts = once(({ actions, isLive }) =>
  actions
    .filter(({ name }) => /^(?:type|fill|select)$/.test(name))
    .map(({ args }) => String(args[isLive ? 1 : 0]).replace(/\{\w+\}/g, ''))
    .filter((text) => text.length > 2)
    .slice(-10),
)

/** Whether it sends something that the test entered. */
export const carriesInput = (scene: Scene, { url, body }: NetRequest) =>
  typedTexts(scene).some((text) => body?.text?.includes(text) || withoutOrigin(url).includes(encodeURIComponent(text)))

const MAX_CALLS = 40

/** The API calls that went well, by how likely it is that the failing step depends on them. */
export const answeredCalls = once((scene) => {
  const calls = scene.requests.filter(
    (each) =>
      isApiCall(each) && each.status && !each.failed && !scene.isPending(each) && backgroundness(scene, each) < 2,
  )
  return ranked(calls.slice(-MAX_CALLS).reverse(), (call) => {
    const words = wordsOfRequest(call)
    const inBody = Math.max(
      0,
      ...leavesOf(jsonOf(call))
        .slice(0, 400)
        .map(([path, value]) => bearing(scene, path, value)),
    )
    return (
      (call.t >= (scene.visit?.t ?? 0) ? 1 : 0) +
      (sharedWords(words, subjectWords(scene)) ? 2 : 0) +
      (sharedWords(words, featureWords(scene)) ? 1 : 0) +
      (scene.action && call.t >= scene.action.t ? 2 : 0) +
      (call.stubbed ? 1 : 0) +
      (carriesInput(scene, call) ? 1 : 0) +
      Math.min(3, inBody) -
      backgroundness(scene, call) * 2
    )
  })
})
