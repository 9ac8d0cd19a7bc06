import { timelineOf } from '../../store/timeline/entries.ts'
import { outcomeOf } from '../../store/timeline/lines.ts'
import type { TraceEvent } from '../../trace/events.ts'
import { formatDuration, withoutOrigin } from '../../trace/text.ts'
import { endpointOf } from '../scene/endpoints.ts'
import { pathOf } from '../scene/topic.ts'
import { ranked } from '../words.ts'
import { comparableCalls, complaintsIn } from './compare.ts'

/** The order of answers is compared in pairs, so only among the first of a trace's calls. */
const MAX_ORDERED = 25

function traitsOf(events: readonly TraceEvent[]) {
  const timeline = timelineOf(events)
  const failedAt = events.find(({ type }) => type === 'failure')?.t ?? Infinity
  const calls = comparableCalls(timeline)
  const traits = new Map([...complaintsIn(timeline)].map(([key, text]) => [key, `logged ${text}`]))
  const durations = new Map<string, number>()
  const nameOf = (call: (typeof calls)[number]) => `${call.method} ${pathOf(call.url)}`
  for (const call of calls) {
    traits.set(`${endpointOf(call)} ${outcomeOf(call)}`, `${nameOf(call)} ${outcomeOf(call)}`)
    const took = call.durationMs ?? Math.min(failedAt, timeline.entries.at(-1)!.t) - call.t
    durations.set(nameOf(call), Math.max(took, durations.get(nameOf(call)) ?? 0))
  }
  const answered = calls.filter(({ answeredAt, kind }) => answeredAt && kind !== 'document').slice(0, MAX_ORDERED)
  const withQuery = ({ method, url }: (typeof calls)[number]) => `${method} ${withoutOrigin(url).slice(0, 80)}`
  for (const [index, early] of answered.entries()) {
    for (const late of answered.slice(index + 1)) {
      const [first, second] = early.answeredAt! <= late.answeredAt! ? [early, late] : [late, early]
      const text = `${withQuery(first)} was answered before ${withQuery(second)}`
      if (early.url !== late.url) traits.set(text, text)
    }
  }
  return { traits, durations }
}

const range = (values: number[]) =>
  [...new Set([Math.min(...values), Math.max(...values)].map(formatDuration))].join('-')

/** What the failed attempts of one test have in common and the passed ones lack, the clearest first. */
export function whatSeparates(failed: (readonly TraceEvent[])[], passed: (readonly TraceEvent[])[]): string[] {
  const [bad, good] = [failed.map(traitsOf), passed.map(traitsOf)]
  if (!bad.length || !good.length) return []
  const having = (side: typeof bad, key: string) => side.filter(({ traits }) => traits.has(key)).length
  const texts = new Map(bad.flatMap(({ traits }) => [...traits]))
  const lines = ranked(texts.keys(), (key) => {
    const gap = having(bad, key) / bad.length - having(good, key) / good.length
    // Answers come in either order by chance far more often than a status changes.
    return gap < 0.6 ? 0 : gap - (key.includes(' was answered before ') ? 0.05 : 0)
  }).map(
    ({ item: key }) =>
      `${texts.get(key)}: in ${having(bad, key)} of ${bad.length} failed, ${having(good, key)} of ${good.length} passed`,
  )
  const slow = [...bad[0]!.durations.keys()].flatMap((name) => {
    const [slower, faster] = [bad, good].map((side) => side.flatMap(({ durations }) => durations.get(name) ?? [])) as [
      number[],
      number[],
    ]
    const isApart = faster.length > 0 && Math.min(...slower) > Math.max(...faster) * 1.5 + 50
    return isApart ? `${name} took ${range(slower)} when it failed, ${range(faster)} when it passed` : []
  })
  return [...lines.slice(0, 1), ...slow, ...lines.slice(1)]
}
