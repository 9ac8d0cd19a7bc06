import type { NetRequest } from '../../store/timeline/requests.ts'
import { clip, joinWords } from '../../store/timeline/text.ts'
import { present, type Evidence, type Finding } from '../diagnosis.ts'
import { callEvidence, callLine, carriesInput } from '../scene/calls.ts'
import { endpointOf, wordsOfRequest } from '../scene/endpoints.ts'
import { faultOf, refusalOf } from '../scene/faults.ts'
import { backgroundness } from '../scene/noise.ts'
import { once, type Scene } from '../scene/scene.ts'
import { distinct, scoreOf, ties } from '../scene/suspects.ts'
import { keywords } from '../words.ts'
import { earlierWrite } from './leftover-state.ts'
import { strayNavigation } from './navigation.ts'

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
