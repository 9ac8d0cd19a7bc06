import { labelOf } from '../../store/dom/text.ts'
import { ancestors, isElement } from '../../trace/dom/node.ts'
import type { Finding } from '../diagnosis.ts'
import { answeredCalls, callEvidence } from '../scene/calls.ts'
import { hasOwnName, matchesOf } from '../scene/elements.ts'
import type { Scene } from '../scene/scene.ts'

/** The subject left the DOM: which part of the page was rendered again, and when. */
export function detached(scene: Scene): Finding | undefined {
  const { page, steps, sought } = scene
  const facts = scene.subject?.elements[0]
  if (!page || !facts || !(facts.detached || scene.says(/no longer attached|detached from the DOM|the page updated/)))
    return undefined
  const holds = (isDetached: boolean) => (step: Scene['steps'][number]) =>
    step.subject?.elements.some(({ node, detached: gone = false }) => node === facts.node && gone === isDetached)
  const [held, lost = scene.step!] = [steps.findLast(holds(false)), steps.find(holds(true))]
  const before = held && scene.pageAt(held.n)
  const old = before?.documentKey === page.documentKey ? before.nodes.get(facts.node) : undefined
  const kept = old ? [...ancestors(old)].filter((node) => isElement(node) && page.nodes.has(node.id)) : []
  const named = kept.find(hasOwnName)
  const place = kept[0] && `${labelOf(kept[0])}${named && named !== kept[0] ? ` in ${labelOf(named)}` : ''}`
  const hasTwin = sought && matchesOf(page, sought).length > 0
  const call = answeredCalls(scene).find(({ item }) => item.answeredAt! >= (held?.t ?? 0) || item.t >= lost.t)?.item
  const what = place ? `the app ${hasTwin ? 're-rendered' : 'removed it from'} ${place}` : 'the page was replaced'
  return {
    category: 'detached',
    side: hasTwin ? 'app' : 'test',
    score: 0.85,
    summary: `${facts.label} was detached during step ${lost.n} (${lost.label}): ${what}`,
    at: { step: lost.n },
    evidence: [
      hasTwin && { text: 'a new element matches the query: query again after that step' },
      call && callEvidence(scene, call, 'meanwhile'),
    ],
  }
}
