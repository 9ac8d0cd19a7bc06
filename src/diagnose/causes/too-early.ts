import { breadcrumb } from '../../store/dom/text.ts'
import { formatDuration } from '../../trace/text.ts'
import type { Finding } from '../diagnosis.ts'
import { callEvidence, callLine } from '../scene/calls.ts'
import { effectsOf } from '../scene/effects.ts'
import { describe } from '../scene/elements.ts'
import { isApiCall } from '../scene/endpoints.ts'
import { backgroundness } from '../scene/noise.ts'
import type { Scene } from '../scene/scene.ts'

/** A click did nothing, and the page was still loading what would make it work. */
export function actedTooEarly(scene: Scene): Finding | undefined {
  const { action, requests } = scene
  const effects = effectsOf(scene)
  if (!action || !effects || effects.sent.length || !/click|submit|check|select/.test(action.name)) return undefined
  const actedAt = action.t + (action.durationMs ?? 0)
  const late = requests
    .filter((each) => (isApiCall(each) || each.kind === 'script') && !each.failed && !backgroundness(scene, each))
    .filter((each) => each.t < action.t && each.answeredAt! > actedAt && !scene.isPending(each))
    .sort((a, b) => b.answeredAt! - a.answeredAt!)
  if (!late.length) return undefined
  const gap = formatDuration(late[0]!.answeredAt! - actedAt)
  return {
    category: 'too-early',
    side: 'test',
    score: effects.changes.length ? 0.4 : late[0]!.answeredAt! - actedAt > 100 ? 0.56 : 0.4,
    summary: `step ${action.n} (${action.name}) came ${gap} before the answer to ${callLine(scene, late[0]!)}, so its handler may not have been ready`,
    at: { request: late[0]!.n, step: action.n },
    evidence: late.slice(1, 2).map((each) => callEvidence(scene, each, 'also still loading:', false)),
  }
}

export function stillMoving(scene: Scene): Finding | undefined {
  const { page, subjectNode: node } = scene
  if (!page || !node || !scene.says(/currently animating|is still moving/)) return undefined
  const summary = `${describe(page, node, 30)} was still moving, with one of ${breadcrumb(node)}`
  return { category: 'too-early', score: 0.7, certain: true, summary, at: { node: node.id } }
}
