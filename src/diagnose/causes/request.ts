import type { NetRequest } from '../../store/timeline/requests.ts'
import { clip, joinWords } from '../../trace/text.ts'
import { present, type Evidence, type Finding } from '../diagnosis.ts'
import { callEvidence, callLine, carriesInput } from '../scene/calls.ts'
import { endpointOf, wordsOfRequest } from '../scene/endpoints.ts'
import { faultOf, refusalOf } from '../scene/faults.ts'
import { backgroundness, isAddOn } from '../scene/noise.ts'
import { once, type Scene } from '../scene/scene.ts'
import { showsTextKeys } from '../scene/screen.ts'
import { distinct, scoreOf, ties } from '../scene/suspects.ts'
import { pathOf } from '../scene/topic.ts'
import { keywords } from '../words.ts'
import { earlierWrite } from './leftover-state.ts'
import { strayNavigation } from './navigation.ts'

const TRANSLATIONS = /\b(?:locales?|i18n|l10n|lang(?:uage)?s?|translations?)\b/i

export function refusalEvidence(scene: Scene, request: NetRequest): Evidence | undefined {
  const said = refusalOf(scene, request)?.replace(/^Access to .*? has been /, '')
  return said ? { text: `browser: ${clip(said.replace(request.url, scene.url(request.url)), 220)}` } : undefined
}

/** A cookie that an earlier answer set and that this request did not carry: its attributes tell why. */
function unsentCookie(scene: Scene, { t, headers }: NetRequest): Evidence | undefined {
  const sent = Object.entries(headers).find(([name]) => name.toLowerCase() === 'cookie')?.[1] ?? ''
  for (const each of scene.requests.filter(({ answeredAt }) => answeredAt! <= t).reverse()) {
    const line = each.responseHeaders?.['set-cookie']
      ?.split('\n')
      .find((cookie) => !cookie.startsWith('__cypress') && !sent.includes(cookie.split('=')[0]!))
    if (line) return { text: `it lacks the cookie that ${callLine(scene, each, false)} set: ${clip(line, 140)}` }
  }
}

/** Of a multipart body, the fields and file names without their content. */
const sentText = (text: string) =>
  text.startsWith('--')
    ? (text
        .slice(0, 20_000)
        .match(/\b(?:file)?name="[^"]*"|Content-Type: \S+/g)
        ?.join(' ') ?? text)
    : text

function details(scene: Scene, request: NetRequest): Evidence[] {
  const { body, status, responseHeaders } = request
  const wait = responseHeaders?.['retry-after']
  const cookies = scene.state.cookies
    ?.map(({ name }) => name)
    .slice(0, 5)
    .join(', ')
  const hasLogin = Object.keys(request.headers).some((name) => name.toLowerCase() === 'authorization')
  const hop = scene.requests.find(({ id }) => id === request.redirectedFrom)
  return present([
    hop && callEvidence(scene, hop, 'redirected from', false),
    refusalEvidence(scene, request),
    body?.text &&
      status! < 500 &&
      !scene.isPending(request) && { text: `it sent ${clip(sentText(body.text), 160)}`, request: request.n },
    wait && { text: `retry-after: ${wait}` },
    status === 401 && unsentCookie(scene, request),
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
      stray?.isDeadEnd &&
      [401, 403].includes(request.status!) &&
      !backgroundness(scene, request) &&
      stray.t > request.answeredAt! - 5 &&
      stray.t < request.answeredAt! + 1500 &&
      !isAddOn(scene, pathOf(request.url))
    const total =
      points +
      ties(scene, { entry, since, words, stack: request.initiator }) +
      (ledAway ? 5 : 0) +
      (TRANSLATIONS.test(pathOf(request.url)) && showsTextKeys(scene) ? 5 : 0) +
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
