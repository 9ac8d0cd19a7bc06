import { eventsOf } from '../../store/timeline/steps.ts'
import { PageReplay } from '../../trace/dom/replay.ts'
import type { Finding } from '../diagnosis.ts'
import { describe, matchesOf } from '../scene/elements.ts'
import type { Scene } from '../scene/scene.ts'

/** How many nodes are searched in all, over the earlier states of the page. */
const NODE_BUDGET = 40_000
const MAX_STATES = 12

/** The element was there at an earlier step of this page. */
export function removed(scene: Scene): Finding | undefined {
  const { page, sought, isMissing, steps, visit, events } = scene
  if (!page || !isMissing || !sought || matchesOf(page, sought).length) return undefined
  const first = visit?.name === 'reload' ? visit.n - 1 : (visit?.n ?? 0)
  const changed = new Set(eventsOf(events, 'dom').map(({ step }) => step))
  const states = [...changed].filter((n) => n >= first && n < scene.step!.n).sort((a, b) => a - b)
  // The last state is the page at the failure.
  const latest = eventsOf(events, 'dom').findLast(({ step }) => step <= scene.step!.n)?.step
  const searched = states
    .filter((n) => n !== latest)
    .slice(-Math.max(1, Math.min(MAX_STATES, Math.floor(NODE_BUDGET / page.nodes.size))))
  const replay = new PageReplay(events)
  let last: { n: number; name: string; url: string } | undefined
  for (const n of searched) {
    const earlier = replay.at(n)
    const [node] = earlier ? matchesOf(earlier, sought) : []
    if (node) last = { n, name: describe(earlier!, node), url: earlier!.url }
  }
  if (!last) return undefined
  const goneAt = states.find((n) => n > last.n) ?? scene.step!.n
  const by = steps.find(({ n }) => n === goneAt)!
  return {
    category: 'removed',
    side: by.name === 'wait' ? 'test' : undefined,
    score: by.name === 'wait' ? 0.8 : 0.58,
    certain: true,
    summary: `${last.name} was there after step ${last.n}${last.url === page.url ? '' : ` on ${scene.url(last.url)}`}, and was removed during step ${goneAt} (${by.label})`,
    at: { step: last.n },
  }
}
