import type { NetRequest } from '../../store/timeline/requests.ts'
import type { Finding } from '../diagnosis.ts'
import { isBranch, leavesOf } from '../values.ts'
import { jsonOf } from './calls.ts'
import { isApiCall, isWrite } from './endpoints.ts'
import { once, type Scene } from './scene.ts'
import { emptyContainers, loaderOf } from './screen.ts'

interface Fault extends Pick<Finding, 'category' | 'side'> {
  /** Points before any tie to the failure. */
  points: number
  remark?: string
}

const CANNOT_CONNECT =
  /CONNECTION_(?:REFUSED|RESET|TIMED_OUT)|NAME_NOT_RESOLVED|EMPTY_RESPONSE|DISCONNECTED|ADDRESS_UNREACHABLE/
const BLOCKED = /CORS|csp|mixed-?content|blocked|integrity|MIME type|Content.Security.Policy|X-Frame-Options/i

/** A bundler's output, which an app needs even when it loads it with `async`. */
const BUNDLED = /\/chunks?\/|\b(?:main|app|index|bundle|runtime|vendor)\b[^/]*$|[.-](?=[a-z]*\d)\w{4,}\.m?js\b/

const refusals = once(({ entries }) =>
  entries.flatMap(({ event }) =>
    event?.type === 'browser-log' && event.level === 'error' && BLOCKED.test(event.text) ? event.text : [],
  ),
)

/** What the browser said when it refused the request. */
export function refusalOf(scene: Scene, { url, kind }: NetRequest): string | undefined {
  return refusals(scene).findLast(
    (text) => text.includes(url) || (kind === 'eventsource' && text.startsWith('EventSource')),
  )
}

/** A response with a good status whose body is no good. */
function badBody(scene: Scene, request: NetRequest): Fault | undefined {
  const { responseBody: body, mimeType = '', url, headers } = request
  const json = jsonOf(request)
  const fault = (points: number, remark: string): Fault => ({ category: 'bad-response', side: 'app', points, remark })
  if (!body?.text || body.truncated) return undefined
  if (json === undefined) {
    if (/[/+]json$/.test(mimeType) && !/\[redacted|^\)\]\}/.test(body.text)) return fault(3, 'is not valid JSON')
    const wantsJson =
      /\/api\/|\.json\b|graphql/.test(url) || headers.accept?.startsWith('application/json') || request.redirectedFrom
    return wantsJson && mimeType === 'text/html' && /^\s*</.test(body.text) ? fault(2.5, 'is not JSON') : undefined
  }
  const { error, errors, ok, success, status } = (isBranch(json) ? json : {}) as Record<string, unknown>
  const hasErrors = [error, errors].some((value) => (isBranch(value) ? Object.keys(value).length : value))
  if (hasErrors || ok === false || success === false || /^(?:error|fail)/i.test(String(status)))
    return fault(2.5, 'reports an error')
  const leaves = leavesOf(json)
  const isEmpty =
    leaves.length < 12 &&
    leaves.some(([, value]) => Array.isArray(value)) &&
    !leaves.some(([path]) => path.includes('['))
  const lacksContent = scene.isMissing || scene.says(/Not enough elements|`<option>`/)
  return isEmpty && lacksContent && !isWrite(request)
    ? fault(
        emptyContainers(scene).some(({ name }) => /^(?:ul|ol|tbody|select)$/.test(name)) ? 2.1 : 1,
        'has an empty list',
      )
    : undefined
}

/** Whether the page runs without waiting for this script, as it does for most vendors' tags. */
const isLoadedAsync = ({ page }: Scene, url: string) =>
  !!page &&
  [...page.nodes.values()].some(
    ({ name, attributes }) =>
      name === 'script' && attributes.has('async') && URL.parse(attributes.get('src') ?? '', page.url)?.href === url,
  )

/** Points for a file that did not load, by how much a page depends on its kind. */
function resourcePoints(scene: Scene, { kind, url }: NetRequest): number {
  const own = ['src', 'href', 'data'].map((name) => scene.subjectNode?.attributes.get(name))
  if (own.some((address) => address && address.length > 1 && url.endsWith(address.replace(/^\.+/, '')))) return 7
  const isOwnOrigin = !!scene.origin && url.startsWith(scene.origin)
  if (kind === 'script') return isLoadedAsync(scene, url) && !BUNDLED.test(url) ? 1 : isOwnOrigin ? 3 : 1.5
  if (kind === 'stylesheet' && !/\bprint\b[^/]*$/.test(url))
    return scene.says(/CSS property '|to be 'visible'|not to be|covered/) ? 4 : 0
  return -4
}

/** What went wrong with a request, if anything. */
export function faultOf(scene: Scene, request: NetRequest): Fault | undefined {
  const { kind, status = 0, error = '', failed, stubbed, cancelled, mimeType } = request
  const isFile = !isApiCall(request) && kind !== 'document' && kind !== 'eventsource'
  const points = isFile ? resourcePoints(scene, request) : 2
  if (scene.isPending(request)) {
    const isAwaited =
      loaderOf(scene) || !scene.says(/^Timed out retrying/) || scene.says(/No response ever occurred|page to load/)
    const isBrief = scene.failedAt - request.t < (scene.sought?.step.durationMs ?? 0) / 4
    return {
      category: 'request-pending',
      side: stubbed ? 'test' : 'environment',
      points: points - 0.5 + (isAwaited ? 2 : 0) - (isBrief ? 1.5 : 0),
    }
  }
  if (kind === 'eventsource' && status === 200 && mimeType !== 'text/event-stream')
    return { category: 'bad-response', side: 'app', points: 4, remark: `is ${mimeType}, not an event stream` }
  const refusal = (failed || isFile) && refusalOf(scene, request)
  if (refusal || BLOCKED.test(error))
    return { category: 'request-blocked', side: 'environment', points: points + (kind === 'script' ? 1.5 : 0.5) }
  if (kind === 'script' && status === 200 && mimeType === 'text/html')
    return { category: 'resource-missing', side: 'app', points, remark: 'is HTML, not a script' }
  if (cancelled && !status && !isFile && kind !== 'document')
    return { category: 'request-failed', side: 'app', points: 0 }
  if (!failed) return isApiCall(request) ? badBody(scene, request) : undefined
  if (stubbed) return { category: 'stub', side: 'test', points: points + 1 }
  if (CANNOT_CONNECT.test(error)) return { category: 'server-down', side: 'environment', points: points + 0.5 }
  if (isFile) return { category: 'resource-missing', side: 'app', points }
  const side = [423, 429, 502, 503, 504].includes(status)
    ? 'environment'
    : [401, 403, 409, 422].includes(status)
      ? 'test'
      : 'app'
  return { category: 'request-failed', side, points: points + (kind === 'document' ? 1 : 0) }
}
