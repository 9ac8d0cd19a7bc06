import { codeFrame } from '../../platform/code-frame.ts'
import { UserError } from '../../platform/errors.ts'
import { groupLine, groupProblems, type Group } from '../../store/timeline/digest.ts'
import type { Store } from '../../store/store.ts'
import { plural } from '../../trace/text.ts'
import type { Reply } from '../reply.ts'
import { pageOf } from './list.ts'
import { collapse, rowJson, rowText } from './rows.ts'
import { emptyMessage, omissions, select, type Reading } from './selection.ts'
import type { Args } from './tool.ts'

const NOUNS = { exception: 'exception', request: 'failed request', error: 'error', warning: 'warning' }
const GROUP_ROWS = 15

/** Groups are numbered over the whole trace, so that a number means the same under any filter. */
const keyedGroups = ({ timeline }: Reading) =>
  groupProblems(timeline.entries).sort((a, b) => a.entries[0].t - b.entries[0].t)

export function digestReply(args: Args, reading: Reading): Reply {
  const { timeline, verdict, ref } = reading
  const selection = select(args, reading)
  const numbers = new Map(keyedGroups(reading).flatMap(({ entries }, i) => entries.map((entry) => [entry, i + 1])))
  const idOf = ({ entries }: Group) => `g${numbers.get(entries[0])}`
  const groups = groupProblems(selection.entries)
  const { first, items } = pageOf(groups, args)
  const sizeOf = (some: Group[]) => some.reduce((sum, { entries }) => sum + entries.length, 0)
  const counts = Object.entries(NOUNS).flatMap(([kind, noun]) => {
    const count = sizeOf(groups.filter((group) => group.kind === kind))
    return count ? plural(count, noun) : []
  })
  const others = selection.entries.length - sizeOf(groups)
  const unlisted = groups.length - first - items.length
  return {
    parts: [
      `${verdict} · ${counts.length ? `${counts.join(', ')} in ${plural(groups.length, 'group')}` : emptyMessage(selection, args)}`,
      { data: items.map((group) => `${idOf(group)} ${groupLine(group, timeline)}`).join('\n') },
      [
        unlisted > 0 && `left   ${plural(unlisted, 'group')}: --page ${(args.page ?? 1) + 1}`,
        groups.length > 0 && others > 0 && `left   ${plural(others, 'row')} with no problem: timeline ${ref}`,
        ...omissions(selection, reading, args),
        items[0] && `more   timeline ${ref} --group ${idOf(items[0])}`,
      ]
        .filter(Boolean)
        .join('\n'),
    ],
    json: {
      target: ref,
      groups: items.map((group) => ({
        id: idOf(group),
        kind: group.kind,
        ...rowJson({ entry: group.entries[0], count: group.entries.length }, timeline),
      })),
      ignored: selection.ignored,
      dropped: timeline.dropped,
      leftOut: { groups: unlisted, rows: others },
    },
  }
}

export function groupReply(args: Args, reading: Reading, store: Store): Reply {
  const { timeline, root, ref } = reading
  const groups = keyedGroups(reading)
  const n = Number(args.group!.replace(/^g/i, ''))
  const group = groups[n - 1]
  if (!group)
    throw new UserError(
      `${ref} has ${plural(groups.length, 'group')}, from g1. \`timeline ${ref} --digest\` lists them.`,
    )
  const rows = collapse(group.entries)
  const { first, items } = pageOf(rows, { limit: GROUP_ROWS, ...args })
  const lines = items.map((row, i) => rowText(row, timeline, { full: i === 0 || args.full, withStep: true }))
  const { event } = group.entries[0]
  const source = event && 'stack' in event ? event.stack?.find((frame) => frame.source)?.source : undefined
  const code = source && store.redactSource(codeFrame(root, source) ?? '')
  const unlisted = rows.length - first - items.length
  return {
    parts: [
      `g${n} of ${ref} · ${plural(group.entries.length, NOUNS[group.kind])}`,
      { data: [lines[0], code, ...lines.slice(1)].filter(Boolean).join('\n') },
      unlisted > 0 && `left   ${plural(unlisted, 'row')}: --page ${(args.page ?? 1) + 1}`,
    ],
    json: {
      id: `g${n}`,
      kind: group.kind,
      count: group.entries.length,
      code,
      entries: items.map((row) => rowJson(row, timeline)),
    },
  }
}
