import { requestsOf, type NetRequest } from '../../store/timeline/requests.ts'
import { eventsOf } from '../../store/timeline/steps.ts'
import { clip, joinWords } from '../../trace/text.ts'
import type { Evidence, Finding } from '../diagnosis.ts'
import { answeredCalls, bearing, callEvidence } from '../scene/calls.ts'
import { isApiCall, isSameResource, isWrite } from '../scene/endpoints.ts'
import { backgroundness } from '../scene/noise.ts'
import { once, type Scene } from '../scene/scene.ts'
import { featureWords, subjectWords } from '../scene/topic.ts'
import { leavesOf, parseJson } from '../values.ts'
import { keywords, quote, ranked, sharedWords } from '../words.ts'

/** The key of a test that visits nothing and goes on where the one before it stopped. */
export const INHERITED_PAGE = 'inherited page'

const earlierWrites = once(({ options }) =>
  (options.earlier?.() ?? []).flatMap(({ name, events }) =>
    requestsOf(events).flatMap((request) =>
      isWrite(request) && request.status! < 400 && !request.stubbed ? { name, request } : [],
    ),
  ),
)

/** What an earlier test did to the data that this request is about. */
export function earlierWrite(scene: Scene, { url, body }: NetRequest): Evidence | undefined {
  const writes = earlierWrites(scene).filter(
    ({ request }) => isSameResource(request.url, url) && !backgroundness(scene, request),
  )
  const found = writes.find(({ request }) => request.body?.text === body?.text) ?? writes[0]
  if (!found) return undefined
  const { method, status, body: sent } = found.request
  return {
    text: joinWords(
      `the earlier test ${quote(found.name)} did`,
      method,
      scene.url(found.request.url),
      status,
      clip(sent?.text ?? '', 100),
    ),
  }
}

/** What the page had stored at the failure, the entries that bear on it first. */
export const storedEntries = once((scene) => {
  const { localStorage = {}, sessionStorage = {}, cookies = [], indexedDb = [] } = scene.state
  const entries = [
    ...Object.entries(localStorage).map(([name, value]) => ({ area: 'localStorage', name, value })),
    ...Object.entries(sessionStorage).map(([name, value]) => ({ area: 'sessionStorage', name, value })),
    ...indexedDb.map(({ name, stores }) => ({ area: 'IndexedDB', name, value: JSON.stringify(stores) })),
    ...cookies.map(({ name, value }) => ({ area: 'cookie', name, value })),
  ]
  return ranked(entries.slice(0, 100), ({ name, value }) => {
    const words = keywords(name, value.slice(0, 200))
    const byValue = leavesOf(parseJson(value) ?? value)
      .slice(0, 50)
      .some(([path, leaf]) => bearing(scene, path, leaf) >= 2)
    return (
      1 +
      (sharedWords(words, subjectWords(scene)) || byValue ? 2 : 0) +
      (sharedWords(words, featureWords(scene)) ? 1 : 0)
    )
  }).map(({ item: { area, name, value }, score }) => ({
    text: `${area} ${clip(name, 60)} = ${clip(value, 110)}`,
    score,
  }))
})

/** The test met data, storage or a page that an earlier test left. */
export function leftoverState(scene: Scene): Finding[] {
  const common = { category: 'leftover-state', side: 'test' } as const
  const findings: Finding[] = []
  for (const { item: call, score } of answeredCalls(scene).slice(0, 3)) {
    const earlier = score >= 2 && isApiCall(call) && !call.stubbed && !isWrite(call) && earlierWrite(scene, call)
    if (earlier)
      findings.push({
        ...common,
        score: scene.isMissing ? 0.45 : 0.6,
        summary: earlier.text,
        evidence: [callEvidence(scene, call, 'this test then got')],
      })
  }
  const [stored] = storedEntries(scene)
  const [previous] = scene.options.earlier?.() ?? []
  const inherited = !scene.isLive && eventsOf(scene.events, 'dom').find(({ step }) => step === 0)
  if (
    inherited &&
    inherited.url !== 'about:blank' &&
    !inherited.url.includes('/__cypress/') &&
    (previous || !scene.visit)
  ) {
    findings.push({
      ...common,
      score: scene.visit && !(stored && stored.score > 1) ? 0.3 : 0.52,
      certain: true,
      key: scene.visit ? undefined : INHERITED_PAGE,
      summary: `the test began on ${scene.url(inherited.url)} as ${previous ? `the test ${quote(previous.name)}` : 'an earlier test'} left it`,
      evidence: [stored && { text: stored.text }],
    })
  }
  if (!scene.page && !scene.visit && scene.isMissing) {
    findings.push({
      ...common,
      category: 'navigation',
      score: 0.9,
      summary: 'the page is about:blank: the test visits none, and test isolation clears the last one',
    })
  }
  return findings
}
