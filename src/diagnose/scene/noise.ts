import type { NetRequest } from '../../store/timeline/requests.ts'
import { withoutNumbers } from '../message.ts'
import { keywords, sharedWords } from '../words.ts'
import { endpointOf, isWrite } from './endpoints.ts'
import { once, type Scene } from './scene.ts'
import { featureWords, pathOf, subjectWords } from './topic.ts'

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

/** What frameworks and dev servers tell a developer on any page. */
const ADVICE =
  /^(?:Warning: |\[Vue warn\]|NG0\d+)|deprecat|ResizeObserver loop|DevTools|source ?map|\[(?:vite|webpack|HMR|WDS)/i
export const isAdvice = (text: string) => ADVICE.test(text)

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
