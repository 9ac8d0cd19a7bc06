import { diffPages } from '../../store/dom/diff.ts'
import { nearest } from '../../store/dom/structure.ts'
import { perTrace } from '../../store/recent-traces.ts'
import { ancestors, type Page, type PageNode } from '../../trace/dom/node.ts'
import { pageAt } from '../../trace/dom/replay.ts'
import { plural } from '../../trace/text.ts'
import { checkStep, type Moment, type View } from './moment.ts'

const DEFAULT_LIMIT = 30

const earlierPage = perTrace((events, step: number) => pageAt(events, step))

/** `scope` picks the elements whose changes count, with those inside them and the arrival or loss of what holds them. */
export function diffView(
  moment: Moment,
  since: number | undefined,
  limit = DEFAULT_LIMIT,
  scope?: (page: Page) => PageNode[],
): View {
  const { events, step, page } = moment
  const from = since === undefined ? Math.max(step - 1, 0) : checkStep(since, moment)
  const before = earlierPage(events, from)
  if (!before) {
    return {
      summary: `No page was captured by step ${from}, so all of this one is new`,
      json: { from, changes: null },
      more: ['--view outline'],
    }
  }
  let changes = diffPages(before, page)
  if (scope) {
    const picked = new Set([...scope(before), ...scope(page)])
    if (!picked.size)
      return { summary: `Nothing matches the selector here or at step ${from}`, json: { from, changes: [] } }
    const holders = new Set<PageNode>()
    for (const node of picked) for (const above of ancestors(node)) if (holders.size === holders.add(above).size) break
    const ids = new Set([...picked].map(({ id }) => id))
    const pickedAround = nearest((_, { id }) => ids.has(id))
    changes = changes.filter(({ kind, node, others = [] }) =>
      [node, ...others].some(
        (each) => pickedAround(page, each) || (holders.has(each) && !/^(?:text|attribute|url|title)$/.test(kind)),
      ),
    )
  }
  const shown = changes.slice(0, limit)
  const lastChange = events.findLast((event) => event.type === 'dom' && event.step <= from)
  return {
    summary: `${changes.length ? plural(changes.length, 'change') : 'No change'} since step ${from}`,
    data: shown.map(({ text }) => text).join('\n'),
    notes: [changes.length > limit && `cut    ${changes.length - limit} more: raise --limit`],
    json: {
      from,
      count: changes.length,
      changes: shown.map(({ kind, node, text }) => ({ kind, node: node.id, text })),
    },
    more: [
      !changes.length && lastChange?.type === 'dom' && lastChange.step > 0 && `--step ${lastChange.step} --view diff`,
    ],
  }
}
