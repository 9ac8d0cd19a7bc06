import type { PageNode } from '../../trace/dom/node.ts'
import { clip, formatDuration } from '../../trace/text.ts'
import type { Finding } from '../diagnosis.ts'
import { answeredCalls, bearing, callEvidence, callLine, jsonOf } from '../scene/calls.ts'
import { describe, labelsIn, matchesOf, namesOf } from '../scene/elements.ts'
import { isApiCall, isSameResource, isWrite } from '../scene/endpoints.ts'
import { backgroundness } from '../scene/noise.ts'
import { elementsOf, type Scene } from '../scene/scene.ts'
import { contentOf } from '../scene/screen.ts'
import { comparedIn, pathOf, wantedText } from '../scene/topic.ts'
import { leavesOf, showValue } from '../values.ts'
import { quote } from '../words.ts'

const BROKEN_VALUE = /\b(?:undefined|NaN|null|Invalid Date)\b|\[object \w+\]/

/** What the subject, or else the page's own part or its address, shows in place of a value. */
function brokenText(scene: Scene): string | undefined {
  const { page, subjectNode, isMissing } = scene
  const labels = labelsIn(page!)
  const isProse = (node: PageNode) =>
    node.children.length === 1 && !/^(?:code|pre)$/.test(node.parent!.name) && !/^(?:code|pre)$/.test(node.name)
  const nodes = subjectNode ? [subjectNode] : isMissing ? contentOf(scene).elements.filter(isProse) : []
  const texts = nodes
    .map((node) => labels.get(node) ?? '')
    .filter((text) => subjectNode || (text.length < 60 && !/^null$/.test(text)))
  return [...texts, scene.url(page!.url)].find((text) => BROKEN_VALUE.test(text))
}

/** A response with a good status that made the page what it is. */
export function tellingResponse(scene: Scene): Finding | undefined {
  const [best] = answeredCalls(scene)
  if (!best || !scene.page) return undefined
  const { item: call, score } = best
  const { subjectNode, page } = scene
  const at = { request: call.n, step: call.step }
  const shown = brokenText(scene) ?? ''
  const isBroken = !!shown
  const line = callLine(scene, call)
  if (call.stubbed && score >= 2) {
    return {
      category: 'stub',
      side: 'test',
      score: isBroken ? 0.8 : 0.5,
      summary: `the page got its data from a stub: ${line}`,
      at,
    }
  }
  const evidence = [call.body?.text && { text: `it sent ${clip(call.body.text, 160)}` }]
  const common = { category: 'bad-response' as const, side: 'app' as const, at, evidence }
  const isAfterWrite = scene.requests.some(
    (each) => isWrite(each) && !each.failed && each.t < call.t && isSameResource(each.url, call.url),
  )
  if (score >= 2 && ((call.cached && isAfterWrite) || call.byServiceWorker)) {
    const rule = call.cached && call.responseHeaders?.['cache-control']
    const summary = `the page may show stale data: ${line}`
    return {
      ...common,
      score: call.cached ? 0.72 : 0.48,
      summary,
      evidence: [rule && { text: `cache-control: ${rule}` }],
    }
  }
  if (isBroken) return { ...common, score: 0.7, summary: `the page shows ${quote(shown)}, made from ${line}` }
  const leaves = leavesOf(jsonOf(call)).filter(([path, value]) => bearing(scene, path, value) >= 1.5)
  const [off] = leaves.filter(([, value]) => value === false || value === null)
  if (off)
    return { ...common, side: 'environment', score: 0.58, summary: `${off[0]} is ${showValue(off[1])} in ${line}` }
  const wanted = wantedText(scene)
  const listed =
    wanted && scene.isMissing && !isWrite(call) && leaves.find(([, value]) => String(value).includes(wanted))
  if (listed && !matchesOf(page!, { text: wanted }).length) {
    const scroller = elementsOf(scene).find(
      (node) =>
        /scroll|virtual|viewport/i.test(namesOf(node)) ||
        /overflow(?:-y)?:\s*(?:auto|scroll)/.test(node.attributes.get('style') ?? ''),
    )
    const summary = `${quote(wanted)} is in the response but not in the DOM: ${line}`
    return {
      category: 'not-rendered',
      score: 0.55,
      summary,
      at,
      evidence: [scroller && { text: `${describe(page!, scroller, 80)} may render its rows only as it scrolls` }],
    }
  }
  if (!leaves.length || scene.isMissing || !subjectNode) return undefined
  const hasWanted = wanted && leaves.some(([, value]) => String(value).includes(wanted))
  return {
    ...common,
    category: 'values-differ',
    score: 0.45,
    summary: `the ${hasWanted ? 'expected text is in' : 'page shows what it got from'} ${line}`,
  }
}

/** Two calls of one endpoint were answered in the wrong order. */
export function race(scene: Scene): Finding | undefined {
  const calls = answeredCalls(scene)
    .map(({ item }) => item)
    .sort((a, b) => a.t - b.t)
  for (const newer of calls.toReversed()) {
    const older = calls.find(
      (each) =>
        each.t < newer.t &&
        each.answeredAt! > newer.answeredAt! &&
        pathOf(each.url).replace(/[^/]+$/, '') === pathOf(newer.url).replace(/[^/]+$/, '') &&
        isRepeatOf(each, newer),
    )
    if (!older || older.responseBody?.text === newer.responseBody?.text) continue
    const { actual } = comparedIn(scene)
    const isShown = leavesOf(jsonOf(older)).some(
      ([, value]) => String(value).length > 1 && String(actual ?? shownBy(scene)).includes(String(value)),
    )
    return {
      category: 'request-race',
      side: 'app',
      score: isShown ? 0.85 : 0.62,
      summary: `responses came out of order: the older ${callLine(scene, older)} arrived ${formatDuration(older.answeredAt! - newer.answeredAt!)} after the newer`,
      at: { request: older.n, step: older.step },
      evidence: [callEvidence(scene, newer, 'newer:')],
    }
  }
}

type Call = Scene['requests'][number]
const shownBy = ({ subjectNode, page }: Scene) => (subjectNode && labelsIn(page!).get(subjectNode)) ?? ''
const calledFrom = ({ initiator }: Call) => JSON.stringify(initiator?.slice(0, 3))
/** The same code asked again, for other input. */
const isRepeatOf = (a: Call, b: Call) =>
  a.method === b.method &&
  a.step !== undefined &&
  (pathOf(a.url) === pathOf(b.url) ? !/graphql/.test(a.url) : a.step !== b.step && calledFrom(a) === calledFrom(b))

/** One action sent the same write more than once. */
export function repeatedWrite(scene: Scene): Finding | undefined {
  const { action } = scene
  const writes = scene.requests.filter(
    (each) =>
      action && each.t >= action.t && isApiCall(each) && isWrite(each) && !each.failed && !backgroundness(scene, each),
  )
  const last = writes.at(-1)
  const same = writes.filter(({ url, body }) => url === last!.url && body?.text === last!.body?.text)
  if (same.length < 2) return undefined
  const summary = `step ${action!.n} (${action!.name}) sent the same request ${same.length} times: ${callLine(scene, last!)}`
  const isAboutCount = scene.says(/Too many|length|called|\d' *, but/)
  return {
    category: 'request-repeated',
    side: 'app',
    score: isAboutCount ? 0.85 : 0.55,
    summary,
    at: { request: last!.n },
  }
}

/** A list has its items several times over, and its data was asked for as often. */
export function repeatedRead(scene: Scene): Finding | undefined {
  const { page, sought } = scene
  if (!page || !sought?.selector || !scene.says(/Too many elements/)) return undefined
  const texts = matchesOf(page, sought).map((node) => labelsIn(page).get(node))
  const times = texts.length / new Set(texts).size
  const calls = answeredCalls(scene).filter(({ item }) => !isWrite(item) && item.t >= (scene.visit?.t ?? 0))
  const same = Map.groupBy(calls, ({ item }) => `${item.url} ${item.responseBody?.text}`)
    .values()
    .find((group) => group.length === times)
  if (!same || times < 2 || !texts[0]) return undefined
  const { item: call } = same[0]!
  return {
    category: 'request-repeated',
    side: 'app',
    score: 0.7,
    summary: `each item is shown ${times} times, and the page asked ${times} times for ${callLine(scene, call)}`,
    at: { request: call.n },
  }
}
