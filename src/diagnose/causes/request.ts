import type { NetRequest } from '../../store/timeline/requests.ts'
import { clip, joinWords } from '../../store/timeline/text.ts'
import { present, type Evidence, type Finding } from '../diagnosis.ts'
import {
  backgroundness,
  callEvidence,
  callLine,
  carriesInput,
  endpointOf,
  isApiCall,
  isWrite,
  jsonOf,
  wordsOfRequest,
} from '../scene/calls.ts'
import { once, type Scene } from '../scene/scene.ts'
import { emptyContainers, loaderOf } from '../scene/screen.ts'
import { distinct, scoreOf, ties } from '../scene/suspects.ts'
import { isBranch, leavesOf } from '../values.ts'
import { keywords } from '../words.ts'
import { earlierWrite } from './leftover-state.ts'
import { strayNavigation } from './navigation.ts'

interface Fault extends Pick<Finding, 'category' | 'side'> {
  /** Points before any tie to the failure. */
  points: number
  remark?: string
}

const CANNOT_CONNECT =
  /CONNECTION_(?:REFUSED|RESET|TIMED_OUT)|NAME_NOT_RESOLVED|EMPTY_RESPONSE|DISCONNECTED|ADDRESS_UNREACHABLE/
const BLOCKED = /CORS|csp|mixed-?content|blocked|integrity|MIME type|Content.Security.Policy|X-Frame-Options/i

/** What the browser said when it refused the request. */
const refusalOf = ({ entries }: Scene, { url }: NetRequest) =>
  entries
    .flatMap(({ event }) =>
      event?.type === 'browser-log' && event.level === 'error' && event.text.includes(url) && BLOCKED.test(event.text)
        ? event.text
        : [],
    )
    .at(-1)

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

/** Points for a file that did not load, by how much a page depends on its kind. */
function resourcePoints(scene: Scene, { kind, url }: NetRequest): number {
  const own = ['src', 'href', 'data'].map((name) => scene.subjectNode?.attributes.get(name))
  if (own.some((address) => address && address.length > 1 && url.endsWith(address.replace(/^\.+/, '')))) return 7
  const isOwnOrigin = !!scene.origin && url.startsWith(scene.origin)
  if (kind === 'script') return isOwnOrigin ? 3 : 1.5
  if (kind === 'stylesheet') return scene.says(/CSS property '|to be 'visible'|not to be|covered/) ? 4 : 0
  return -4
}

function faultOf(scene: Scene, request: NetRequest): Fault | undefined {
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
  const refusal = (failed || isFile) && refusalOf(scene, request)
  if (refusal || BLOCKED.test(error)) return { category: 'request-blocked', side: 'environment', points: points + 0.5 }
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

function details(scene: Scene, request: NetRequest): Evidence[] {
  const { body, status, responseHeaders, url } = request
  const refusal = refusalOf(scene, request)
  const wait = responseHeaders?.['retry-after']
  const cookies = scene.state.cookies
    ?.map(({ name }) => name)
    .slice(0, 5)
    .join(', ')
  const hasLogin = Object.keys(request.headers).some((name) => name.toLowerCase() === 'authorization')
  const hop = scene.requests.find(({ id }) => id === request.redirectedFrom)
  return present([
    hop && callEvidence(scene, hop, 'redirected from', false),
    refusal && {
      text: `browser: ${clip(refusal.replace(/^Access to .*? has been /, '').replace(url, scene.url(url)), 220)}`,
    },
    body?.text &&
      status! < 500 &&
      !scene.isPending(request) && { text: `it sent ${clip(body.text, 160)}`, request: request.n },
    wait && { text: `retry-after: ${wait}` },
    (status === 401 || status === 403) &&
      scene.state.cookies && {
        text: `${hasLogin ? 'an' : 'no'} authorization header; ${cookies ? `cookies: ${cookies}` : 'no cookies'}`,
      },
  ])
}

/** Each request that went wrong, scored by its ties to the failure. */
export const faultyRequests = once((scene) => {
  const faults = new Map(scene.requests.map((request) => [request, faultOf(scene, request)]))
  const lastGood = new Map(
    scene.requests.filter((each) => !faults.get(each)).map((each) => [`${each.method} ${each.url}`, each.t]),
  )
  const entries = scene.entries.filter(({ request }) => request && faults.get(request))
  const stray = strayNavigation(scene)
  return distinct(scene, entries).map(({ entry, since, count }) => {
    const request = entry.request!
    const { category, side, points, remark } = faults.get(request)!
    const words = new Set([
      ...wordsOfRequest(request),
      ...(request.failed ? keywords(request.responseBody?.text?.slice(0, 200)) : []),
    ])
    const ledAway =
      stray &&
      [401, 403].includes(request.status!) &&
      !backgroundness(scene, request) &&
      Math.abs(stray.t - request.answeredAt!) < 1500
    const total =
      points +
      ties(scene, { entry, since, words, stack: request.initiator }) +
      (ledAway ? 5 : 0) +
      (carriesInput(scene, request) ? 1.5 : 0) +
      (request.alias && scene.step?.args.includes(`@${request.alias}`) ? 5 : 0) -
      [0, 4, 9][backgroundness(scene, request)]! -
      ((lastGood.get(`${request.method} ${request.url}`) ?? 0) > request.t ? 2.5 : 0)
    const isConflict =
      request.status === 409 ||
      (request.failed && /already|duplicate|unique|taken/i.test(request.responseBody?.text ?? ''))
    const earlier =
      total > 1 && (isConflict || request.status === 404 || request.status === 410) && earlierWrite(scene, request)
    const finding: Finding = {
      category: earlier ? 'leftover-state' : category,
      side: earlier ? 'test' : side,
      score: scoreOf(total),
      summary: joinWords(
        request.kind === 'script' && 'script',
        callLine(scene, request),
        remark,
        count > 1 && `×${count}`,
        request.step && `(step ${request.step})`,
      ),
      key: `${category} ${endpointOf(request)} ${request.status ?? ''}`,
      at: { request: request.n, step: request.step },
      evidence: [
        earlier,
        ...details(scene, request),
        ledAway && { text: `then the app went to ${scene.url(stray.url)}` },
      ],
    }
    return { request, finding }
  })
})

export const requestFaults = (scene: Scene) => faultyRequests(scene).map(({ finding }) => finding)
