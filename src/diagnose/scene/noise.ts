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
const CHANNEL = /poll|stream|keep-?alive|socket\.io|presence|health|updates|subscribe|listen/i

const REACTION_MS = 100

export const isTelemetry = (text: string) => TELEMETRY.test(text)

/** What frameworks and dev servers tell a developer on any page. */
const ADVICE =
  /^(?:Warning: |\[Vue warn\]|NG0\d+)|deprecat|will (?:soon|be removed)|in a future|ResizeObserver loop|DevTools|source ?map|\[(?:vite|webpack|HMR|WDS)/i
export const isAdvice = (text: string) => ADVICE.test(text)

/** What sites put around their features, and what its code says when it cannot start. */
const ADD_ON =
  /(?<![a-z])(?:widgets?|chat|helpdesk|launcher|consent|recommend\w*|promo\w*|banners?|announcements?|surveys?|avatars?|unread|notifications?|weather|social|experiments?|tips?|whats-?new|changelog|sidebar|footer|carousel)(?![a-z])/gi
const START_UP =
  /\b(?:initiali[sz]|(?:failed to|could not) (?:start|boot)|not configured|(?:api|licen[cs]e|site) ?key)/i

const isTopic = (scene: Scene, text: string) =>
  [subjectWords, featureWords].some((words) => sharedWords(keywords(text), words(scene)))

/** Whether a path or a logged line is about an extra that this test has nothing to do with. */
export const isAddOn = (scene: Scene, text: string) =>
  !!text.slice(0, 120).match(ADD_ON) && !isTopic(scene, text.slice(0, 120))

/** Whether the app logged this in answer to the last action, rather than by chance after it. */
export function isReaction({ action, requests }: Scene, text: string, t: number): boolean {
  if (!action || t < action.t || START_UP.test(text)) return false
  const isSoonAfter = (moment: number) => t >= moment - 5 && t <= moment + REACTION_MS
  return (
    t <= action.t + (action.durationMs ?? 0) + REACTION_MS ||
    requests.some((each) => each.t >= action.t && isSoonAfter(each.answeredAt!) && !each.failed)
  )
}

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

/** Endpoints that the page writes the same to again and again while the test is idle, such as a keep-alive. */
const periodic = once((scene) => {
  const { actions, requests } = scene
  const isInAction = ({ t }: NetRequest) =>
    actions.some((each) => t >= each.t && t <= each.t + (each.durationMs ?? 0) + REACTION_MS)
  const firsts = new Map<string, NetRequest>()
  const endpoints = new Set<string>()
  for (const each of requests.filter(isWrite).slice(-200)) {
    const key = `${each.url} ${each.body?.text}`
    const first = firsts.get(key)
    if (!first) firsts.set(key, each)
    // What an action sent may be tried again.
    else if (
      !isInAction(each) &&
      (!isInAction(first) || (each.body?.size ?? 0) <= 2) &&
      !isTopic(scene, pathOf(each.url))
    )
      endpoints.add(endpointOf(each))
  }
  return endpoints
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
  // In a test of an analytics page, `analytics` is the feature.
  const named = TELEMETRY.exec(address)?.[0]
  if (named && (isWrite(request) ? !sharedWords(keywords(named), subjectWords(scene)) : !isTopic(scene, named)))
    return 2
  if (request.kind === 'eventsource' && !scene.isPending(request)) return 0
  const isAside = (isWrite(request) ? REPORT : CHANNEL).exec(pathOf(address))?.[0]
  const isUnasked = [selfSent, periodic].some((endpoints) => endpoints(scene).has(endpointOf(request)))
  return isUnasked || (isAside && !isTopic(scene, isAside)) ? 1 : 0
}
