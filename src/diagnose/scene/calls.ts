import { outcomeOf } from '../../store/timeline/lines.ts'
import type { NetRequest } from '../../store/timeline/requests.ts'
import { clip, formatDuration, joinWords } from '../../store/timeline/text.ts'
import type { Json } from '../../trace/events.ts'
import type { Evidence } from '../diagnosis.ts'
import { withoutNumbers } from '../message.ts'
import { isBranch, leavesOf, parseJson, showValue } from '../values.ts'
import { keywords, ranked, sharedWords } from '../words.ts'
import { once, type Scene } from './scene.ts'
import { comparedIn, featureWords, pathOf, subjectWords, wantedText } from './topic.ts'

/** What apps, their vendors and their dev servers call traffic that no feature waits for. */
const TELEMETRY =
  /(?<![a-z])(?:analytics?|telemetry|beacons?|collect(?:or)?|pixel|page-?views?|impressions?|heartbeat|rum|vitals|metrics|gtag|gtm|googletagmanager|doubleclick|adservice|ads|sentry|datadog|newrelic|bugsnag|hotjar|mixpanel|amplitude|posthog|intercom|sockjs-node|hmr|hot-update|livereload|favicon|csp-report)(?![a-z])|\/(?:track|ping|logs?)\/?$/i

/** A body that reports what the user did, rather than asking for something. */
const EVENT_BODY =
  /"(?:anonymous_?id|distinct_id|write_?key|event_?properties)":|"(?:event|event_?(?:name|type)|type|action|name)":\s*"(?:[\w:.-]*[_:.-])?(?:click(?:ed)?|page_?view(?:ed)?|view(?:ed)?|impression|scroll|interaction)"/i
/** Names that may also belong to a feature. */
const REPORT = /\b(?:audit|events?|stats|insights|usage|activity|track(?:ing)?|presence|poll)\b/i
const CHANNEL = /poll|stream|keep-?alive|socket\.io|presence|health/i

export const isTelemetry = (text: string) => TELEMETRY.test(text)
export const isApiCall = ({ kind }: NetRequest) => kind === 'fetch' || kind === 'xhr'
export const isWrite = ({ method }: { method: string }) => !/^(?:GET|HEAD|OPTIONS)$/i.test(method)

/** The same for each call of one endpoint. */
export const endpointOf = ({ method, url, body }: Pick<NetRequest, 'method' | 'url' | 'body'>) =>
  joinWords(method, withoutNumbers(pathOf(url)), operationOf(body))

/** GraphQL has one URL, so a call's name is in its body. */
const operationOf = (body: NetRequest['body']) =>
  /"operationName":\s*"(\w+)"/.exec(body?.text?.slice(0, 5000) ?? '')?.[1]

export const wordsOfRequest = ({ url, body, alias }: NetRequest) => keywords(pathOf(url), operationOf(body), alias)

/** Endpoints that the page writes to by itself, before the test has done anything: reports of its own. */
const selfSent = once((scene) => {
  const firstAction = scene.actions[0]?.t ?? Infinity
  const early = scene.requests.filter((each) => each.t < firstAction && each.t >= (scene.visit?.t ?? 0))
  const isReport = (each: NetRequest) => isWrite(each) && !/graphql|gql|rpc|search|query/i.test(each.url)
  // No feature sends the same thing both for typing in a field and for a click elsewhere.
  const during = (pattern: RegExp) => {
    const numbers = new Set(scene.actions.filter(({ name }) => pattern.test(name)).map(({ n }) => n))
    return scene.requests.filter((each) => numbers.has(each.step!) && isReport(each))
  }
  const sentAs = (each: NetRequest) => `${endpointOf(each)} ${withoutNumbers(each.body?.text ?? '')}`
  const onTyping = new Set(during(/^type$/).map(sentAs))
  return new Set(
    [...early.filter(isReport), ...during(/click/).filter((each) => onTyping.has(sentAs(each)))].map(endpointOf),
  )
})

/** How sure it is that no feature waits for this request: 2 by its name, 1 by its behaviour, else 0. */
export function backgroundness(scene: Scene, request: NetRequest): number {
  if (
    request.kind === 'ping' ||
    request.method === 'OPTIONS' ||
    EVENT_BODY.test(request.body?.text?.slice(0, 2000) ?? '')
  )
    return 2
  const address = request.url.split('?')[0]!
  const isTopic = (word: string) =>
    [subjectWords, featureWords].some((words) => sharedWords(keywords(word), words(scene)))
  // In a test of an analytics page, `analytics` is the feature.
  const named = TELEMETRY.exec(address)?.[0]
  if (named && (isWrite(request) ? !sharedWords(keywords(named), subjectWords(scene)) : !isTopic(named))) return 2
  const isAside = (isWrite(request) ? REPORT : CHANNEL).exec(pathOf(address))?.[0]
  return selfSent(scene).has(endpointOf(request)) || (isAside && !isTopic(isAside)) ? 1 : 0
}

const bodies = new WeakMap<NetRequest, Json | undefined>()
export function jsonOf(request: NetRequest): Json | undefined {
  if (!bodies.has(request)) bodies.set(request, parseJson(request.responseBody?.text))
  return bodies.get(request)
}

const MESSAGE_KEY =
  /^(?:errors?|message|msg|detail|title|reason|code|error_description|total|count|next\w*|has_?more)\b(?!.*(?:stack|locations|path))/i

/** A short body whole. Of a long one, the values that bear on the failure, or else its start. */
export function excerpt(scene: Scene, text: string, max = 180): string {
  const json = parseJson(text)
  if (!isBranch(json)) {
    const isPage = /^\s*<(?:!doctype|html)/i.test(text)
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
  const shown = telling.slice(0, 3).map(({ item: [path, value] }) => `${path}: ${showValue(value, 120)}`)
  return shown.length ? `${clip(whole, 70)} with ${clip(shown.join(', '), max)}` : clip(whole, max)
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
  typedTexts(scene).some(
    (text) => body?.text?.includes(text) || url.replace(/^\w+:\/\/[^/]*/, '').includes(encodeURIComponent(text)),
  )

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

/** Whether two URLs name one collection, or an item of it. */
export const isSameResource = (a: string, b: string) => {
  const [short, long] = [pathOf(a), pathOf(b)].sort((x, y) => x.length - y.length) as [string, string]
  return short.length > 1 && `${long}/`.startsWith(`${short}/`)
}
