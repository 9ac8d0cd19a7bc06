import type { Entry, Timeline } from '../../store/timeline/entries.ts'
import { isCall } from '../../store/timeline/requests.ts'
import { plural } from '../../trace/text.ts'
import { filtersOf, onTracks } from './filters.ts'
import { applyIgnoreRules, matching } from './patterns.ts'
import type { Args } from './tool.ts'

/** A trace, and what a reply needs to know about it. */
export interface Reading {
  root: string
  ref: string
  /** The reply's first words. */
  verdict: string
  title?: string
  timeline: Timeline
  isLive: boolean
  /** The present for a trace that is still being written, else its end. */
  now: number
}

export interface Selection {
  entries: Entry[]
  /** How many the tracks hold before any filter. */
  captured: number
  ignored: number
  /** Routine rows that only `--all` or a filter shows. */
  routine: { assets: number; debug: number }
}

/** Whether the call asks for particular rows, of which none may then be thinned out. */
export const isSearch = (args: Args) => !!(args.all || args.pattern || args.status || args.level || args.failed)

const isAsset = ({ request }: Entry) =>
  !!request && !isCall(request) && !request.failed && !request.pending && !request.intercepted
const isOwnMark = ({ event }: Entry) => event?.type === 'mark' && ['do', 'last-action'].includes(event.name)

export function select(args: Args, reading: Reading): Selection {
  const { timeline, root } = reading
  const filters = filtersOf(args, timeline, reading)
  const onTrack = args.track ? timeline.entries.filter(onTracks(args.track)) : timeline.entries
  let entries = onTrack.filter((entry) => filters.every((test) => test(entry)))
  if (args.pattern) entries = matching(entries, args.pattern)
  const routine = { assets: 0, debug: 0 }
  if (args.all) return { entries, captured: onTrack.length, ignored: 0, routine }

  const unignored = applyIgnoreRules(root, entries)
  const loaded = new Set(timeline.requests.flatMap(({ kind, url }) => (kind === 'document' ? url : [])))
  const shown = unignored.filter((entry) => {
    if (isOwnMark(entry)) return false
    if (isSearch(args)) return true
    if (isAsset(entry)) return void routine.assets++
    if (entry.level === 'debug' && !args.track) return void routine.debug++
    // The request for a page already says that it was loaded.
    return !(entry.event?.type === 'navigation' && entry.event.kind === 'load' && loaded.has(entry.event.url))
  })
  return { entries: shown, captured: onTrack.length, ignored: entries.length - unignored.length, routine }
}

const DROPPED_TRACKS: Record<string, string[]> = { errors: ['errors', 'console'], bodies: ['net'], resources: [] }

/** Lines that say what is not in the reply, and how to get it. */
export function omissions({ ignored, routine }: Selection, { timeline }: Reading, { track }: Args): string[] {
  const hidden = [
    routine.assets && plural(routine.assets, 'asset request'),
    routine.debug && plural(routine.debug, 'debug line'),
    ignored && `${ignored} by ignore rules`,
  ].filter(Boolean)
  const dropped = Object.entries(timeline.dropped)
    .filter(([name]) => !track || (DROPPED_TRACKS[name] ?? [name]).some((each) => (track as string[]).includes(each)))
    .map(([name, count]) => `${count} ${name.replace(/\W/g, '').slice(0, 20)}`)
  return [
    ...(hidden.length ? [`hidden ${hidden.join(', ')}: --all`] : []),
    ...(dropped.length ? [`lost   over the rate or size limit, in the whole trace: ${dropped.join(', ')}`] : []),
  ]
}

export function emptyMessage({ captured, entries }: Selection, { track }: Args): string {
  const where = track ? ` on ${track.join(', ')}` : ''
  if (entries.length) return `No errors among ${plural(entries.length, 'row')}.`
  return captured
    ? `Nothing matched among the ${plural(captured, 'row')} captured${where}.`
    : `Nothing was captured${where}.`
}
