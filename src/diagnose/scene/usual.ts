// What other tests' traces tell of an event: one that did no harm elsewhere is likely to be usual in this app.
import { entryText, timelineOf, type Entry } from '../../store/timeline/entries.ts'
import { outcomeOf } from '../../store/timeline/lines.ts'
import type { Diagnosis } from '../diagnosis.ts'
import { withoutNumbers } from '../message.ts'
import { endpointOf } from './endpoints.ts'
import { once, type OtherTrace, type Scene } from './scene.ts'
import { pathOf } from './topic.ts'

/** The same for each occurrence of one problem, in any trace. */
export const signatureOf = (entry: Entry) =>
  entry.request ? `${endpointOf(entry.request)} ${outcomeOf(entry.request)}` : withoutNumbers(entryText(entry))

const signatureCache = new WeakMap<OtherTrace['events'], Map<string, Entry>>()
export const signaturesIn = ({ events }: OtherTrace) =>
  signatureCache.getOrInsertComputed(events, () => {
    const entries = timelineOf(events).entries.filter(({ track }) => track !== 'steps')
    return new Map(entries.map((entry) => [signatureOf(entry), entry]))
  })

/** A test on this very page may just not need what is broken in it. */
const elsewhere = (traces: (options: Scene['options']) => OtherTrace[] | undefined) =>
  once(({ options, page }) =>
    (traces(options) ?? []).filter(
      ({ events }) => !events.some((event) => event.type === 'dom' && pathOf(event.url) === pathOf(page?.url ?? '')),
    ),
  )
const passedElsewhere = elsewhere((options) => options.healthy?.())
const failedElsewhere = elsewhere((options) => options.failed?.traces())

/** Whether the failure has a sure cause that is not this entry, nor one that would explain it too. */
function hasOtherCause([cause]: Diagnosis[], entry: Entry): boolean {
  if (cause?.confidence !== 'high' || cause.category === 'server-down') return false
  const start = entryText(entry).slice(0, 40)
  return !cause.evidence.some(({ request, text }) =>
    entry.request ? request === entry.request.n : text.includes(start),
  )
}

/** On how many other pages, up to two, the same happened and was not what made a test fail. */
export function timesHarmless(scene: Scene, entry: Entry): number {
  const signature = signatureOf(entry)
  let times = Number(passedElsewhere(scene).some((trace) => signaturesIn(trace).has(signature)))
  for (const trace of failedElsewhere(scene)) {
    const there = times < 2 && signaturesIn(trace).get(signature)
    if (there && hasOtherCause(scene.options.failed!.verdictOf(trace.events), there)) times++
  }
  return times
}

/** Whether tests on other pages are on record, and none of them has it. */
export function isOnlyHere(scene: Scene, entry: Entry): boolean {
  const others = [...passedElsewhere(scene), ...failedElsewhere(scene)]
  return others.length > 0 && !others.some((trace) => signaturesIn(trace).has(signatureOf(entry)))
}
