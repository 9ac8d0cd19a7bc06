import { UserError } from '../../platform/errors.ts'
import { joinWords, plural } from '../../trace/text.ts'
import type { Reply } from '../reply.ts'
import { failureOf } from './filters.ts'
import { collapse, rowJson, rowText, type Row } from './rows.ts'
import { emptyMessage, isSearch, omissions, select, type Reading } from './selection.ts'
import type { Args } from './tool.ts'

export const DEFAULT_LIMIT = 40

export function pageOf<T>(items: T[], { page = 1, limit = DEFAULT_LIMIT }: Args): { first: number; items: T[] } {
  const first = (page - 1) * limit
  if (first && first >= items.length) {
    throw new UserError(`There is no page ${page}: the last is ${Math.max(1, Math.ceil(items.length / limit))}.`)
  }
  return { first, items: items.slice(first, first + limit) }
}

const isChatter = ({ entry: { track, level, request } }: Row) =>
  ['console', 'net', 'ws'].includes(track) && level !== 'error' && level !== 'warn' && !request?.pending

/** Keeps the last few routine rows of each step, so that a chatty page does not push the steps and errors out. */
function thin(rows: Row[], perStep: number): Row[] {
  const seen = new Map<number | undefined, number>()
  const keeps = (row: Row) => {
    if (!isChatter(row)) return true
    const count = (seen.get(row.entry.stepNumber) ?? 0) + 1
    seen.set(row.entry.stepNumber, count)
    return count <= perStep
  }
  return rows.toReversed().filter(keeps).reverse()
}

/** A live session's latest rows, a failure with what led to it, or else the start. */
function firstShown(rows: Row[], limit: number, { timeline, isLive }: Reading): number {
  const last = Math.max(0, rows.length - limit)
  if (isLive) return last
  const failure = failureOf(timeline, isLive)
  if (!failure) return 0
  const at = rows.findIndex(({ entry }) => entry.t >= failure.t)
  return at < 0 ? last : Math.min(last, Math.max(0, at - Math.floor(limit * 0.7)))
}

export function listReply(args: Args, reading: Reading): Reply {
  const { timeline, ref, verdict, title } = reading
  const { limit = DEFAULT_LIMIT } = args
  const selection = select(args, reading)
  const all = collapse(selection.entries)
  const stepCount = new Set(all.map(({ entry }) => entry.stepNumber)).size
  const thins = all.length > limit && !args.page && !args.track && !isSearch(args)
  const rows = thins ? thin(all, Math.max(3, Math.floor(limit / stepCount) - 2)) : all
  const first = args.page ? pageOf(rows, args).first : firstShown(rows, limit, reading)
  const shown = rows.slice(first, first + limit)

  const withStep = !shown.some(({ entry }) => entry.step)
  const lines = shown.map((row) => rowText(row, timeline, { full: args.full, withStep }))
  const before = shown.length ? all.indexOf(shown[0]!) : 0
  const after = shown.length ? all.length - 1 - all.indexOf(shown.at(-1)!) : 0
  const between = all.length - shown.length - before - after
  const leftOut = [
    before && `${before} rows before`,
    between && `${between} routine between`,
    after && `${after} after`,
  ]
  const requests = shown.flatMap(({ entry }) => entry.request ?? [])
  const request = requests.findLast(({ failed }) => failed) ?? requests.at(-1)
  const step = shown.find(({ entry }) => entry.step?.state === 'failed')?.entry.step
  const more = [request && `--request q${request.n}`, step && `--step ${step.n}`].filter(Boolean)
  return {
    parts: [
      joinWords(
        verdict,
        `· ${plural(timeline.steps.length, 'step')}`,
        `· ${plural(timeline.requests.length, 'request')}`,
      ),
      shown.length ? { data: [title, ...lines].filter(Boolean).join('\n') } : emptyMessage(selection, args),
      [
        shown.length < all.length &&
          `left   ${leftOut.filter(Boolean).join(', ')}: --page 1 to ${Math.ceil(all.length / limit)}, or --limit N`,
        ...omissions(selection, reading, args),
        more.length > 0 && `more   timeline ${ref} ${more.join(' · ')}`,
      ]
        .filter(Boolean)
        .join('\n'),
    ],
    json: {
      target: ref,
      captured: selection.captured,
      matched: selection.entries.length,
      ignored: selection.ignored,
      dropped: timeline.dropped,
      leftOut: { before, between, after, ...selection.routine },
      entries: shown.map((row) => rowJson(row, timeline)),
    },
  }
}
