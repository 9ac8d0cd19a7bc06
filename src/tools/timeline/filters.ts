import { UserError } from '../../platform/errors.ts'
import { LEVELS, type Entry, type Timeline } from '../../store/timeline/entries.ts'
import type { NetRequest } from '../../store/timeline/requests.ts'
import { plural } from '../../trace/text.ts'
import type { Args } from './tool.ts'

type Filter = (entry: Entry) => boolean

const UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, min: 60_000, h: 3_600_000 }

function parseDuration(flag: string, text: string): number {
  const [, amount, unit = 's'] = /^\+?(\d*\.?\d+) ?(ms|s|min|m|h)?$/.exec(text.trim().toLowerCase()) ?? []
  if (!amount) throw new UserError(`${flag} takes a time such as 30s, 500ms or 5m.`)
  return Number(amount) * UNITS[unit]!
}

function statusTest(text: string): (request: NetRequest) => boolean {
  if (text === 'pending') return ({ pending }) => pending
  const [, low, high = low] = /^(\d[\dx]{2})(?:-(\d{3}))?$/.exec(text) ?? []
  if (!low) throw new UserError('--status takes 500, 4xx, 400-499 or pending, or several with commas.')
  const [from, to] = [Number(low.replaceAll('x', '0')), Number(high!.replaceAll('x', '9'))]
  return ({ status }) => status! >= from && status! <= to
}

export function findStep({ steps }: Timeline, n: number) {
  const step = steps.find((each) => each.n === n)
  if (!step)
    throw new UserError(`There is no step ${n}: the trace has ${plural(steps.length, 'step')}, counted from 1.`)
  return step
}

/** The test's first failure, or a live session's latest. */
export function failureOf({ entries }: Timeline, isLive: boolean): Entry | undefined {
  const find = (test: Filter) => (isLive ? entries.findLast(test) : entries.find(test))
  return find(({ step }) => step?.state === 'failed') ?? find(({ event }) => event?.type === 'failure')
}

function stepRange(args: Args, timeline: Timeline, isLive: boolean): [number, number] | undefined {
  if (args.steps !== undefined) {
    const [, first, dash, last] = /^(\d+)(?: ?(-|\.\.) ?(\d*))?$/.exec(args.steps.trim()) ?? []
    const range: [number, number] = [Number(first), dash ? Number(last || Infinity) : Number(first)]
    if (!(range[0] <= range[1])) throw new UserError('--steps takes a range such as 10-20, or 10- for the rest.')
    return range
  }
  if (args.step === undefined && args.around === undefined) return undefined
  const centre = args.step === undefined ? failureOf(timeline, isLive) : { stepNumber: findStep(timeline, args.step).n }
  if (!centre) throw new UserError('Nothing failed here, so --around needs --step N.')
  const { stepNumber = 0 } = centre
  return [stepNumber - (args.around ?? 0), stepNumber + (args.around ?? 0)]
}

function markTime({ entries }: Timeline, name: string): number {
  const marks = entries.flatMap(({ event }) => (event?.type === 'mark' ? event : []))
  const mark = marks.findLast((each) => each.name === name)
  if (mark) return mark.t
  const names = [...new Set(marks.map((each) => each.name))].slice(-20).join(', ')
  throw new UserError(
    names ? 'There is no such mark. The marks are:' : 'This trace has no marks. `do "mark NAME"` sets one.',
    names,
  )
}

/** Console errors are on both tracks, and a browser's console shows exceptions too. */
export const onTracks =
  (tracks: readonly string[]): Filter =>
  ({ track }) =>
    tracks.includes(track) || (track === 'errors' && tracks.includes('console'))

/** What the arguments ask of a row, apart from its track and its text. `now` is where `--since` counts back from. */
export function filtersOf(args: Args, timeline: Timeline, { now, isLive }: { now: number; isLive: boolean }): Filter[] {
  const filters: Filter[] = []
  const notBefore = (start: number) =>
    filters.push(({ t, request }) => (request?.failed ? request.answeredAt! : t) >= start)
  if (args.since !== undefined) notBefore(now - parseDuration('--since', args.since))
  if (args.sinceMark !== undefined) notBefore(markTime(timeline, args.sinceMark))
  // The first column is rounded.
  if (args.from !== undefined) notBefore(timeline.start + parseDuration('--from', args.from) - 5)
  if (args.to !== undefined) {
    const end = timeline.start + parseDuration('--to', args.to) + 5
    filters.push(({ t }) => t < end)
  }
  const range = stepRange(args, timeline, isLive)
  if (range) filters.push(({ stepNumber = 0 }) => stepNumber >= range[0] && stepNumber <= range[1])
  if (args.level) filters.push(({ level }) => LEVELS.indexOf(level) >= LEVELS.indexOf(args.level!))
  if (args.failed) filters.push(({ level }) => level === 'error')
  if (args.source) filters.push(({ from = 'renderer', track }) => track !== 'steps' && from === args.source)
  if (args.status !== undefined) {
    const tests = args.status
      .toLowerCase()
      .split(',')
      .map((each) => statusTest(each.trim()))
    filters.push(({ request }) => !!request && tests.some((test) => test(request)))
  }
  return filters
}
