import { select } from '../../store/dom/select.ts'
import { hostsOf, rootOf } from '../../store/dom/structure.ts'
import { breadcrumb } from '../../store/dom/text.ts'
import type { Page } from '../../trace/dom/node.ts'
import { PageReplay } from '../../trace/dom/replay.ts'
import { plural } from '../../trace/text.ts'
import { contentOf, visibilityNote, type Content } from './content.ts'
import { elementJson, elementLines } from './element.ts'
import { type Moment, type View } from './moment.ts'

const DEFAULT_LIMIT = 10
/** How many nodes a search through the other steps may look at. */
const SEARCH_NODES = 300_000

/** The matches in the top document or, when it has none, those in shadow roots and frames. */
export function findAnywhere(page: Page, selector: string) {
  const plain = select(page, selector)
  const inner = select(page, selector, { pierce: true }).filter((node) => rootOf(page, node) !== page.document)
  return { found: plain.length ? plain : inner, plain, inner }
}

/** The closest other step at which the selector matches. */
function closestMatch({ events, step, page }: Moment, selector: string): number | undefined {
  const changed = [...new Set(events.flatMap((event) => (event.type === 'dom' ? event.step : [])))]
  const near = changed.sort((a, b) => Math.abs(a - step) - Math.abs(b - step)).slice(0, SEARCH_NODES / page.nodes.size)
  const replay = new PageReplay(events)
  const matching = new Set<number>()
  let left = SEARCH_NODES
  for (const each of near.toSorted((a, b) => a - b)) {
    const other = replay.at(each)
    if ((left -= other?.nodes.size ?? 0) < 0) break
    if (other && select(other, selector, { pierce: true }).length) matching.add(each)
  }
  return near.find((each) => matching.has(each))
}

function noMatch(moment: Moment, selector: string): View {
  const matchesAtStep = closestMatch(moment, selector)
  const found = matchesAtStep !== undefined
  return {
    summary: 'Nothing matches, not even in a shadow root or frame',
    notes: [
      found && `note   it does match after step ${matchesAtStep}`,
      /:visible|:hidden/.test(selector) && visibilityNote(moment.page),
    ],
    json: { count: 0, matches: [], matchesAtStep },
    more: [found ? `--step ${matchesAtStep} with the same selector` : '--view outline'],
  }
}

export function matchesView(moment: Moment, selector: string, content: Content | undefined, limit?: number): View {
  const { page } = moment
  const { found, plain, inner } = findAnywhere(page, selector)
  if (!found.length) return noMatch(moment, selector)
  const shown = found.slice(0, limit ?? DEFAULT_LIMIT)
  const matches = shown.map((node) => {
    if (!content) {
      const json = elementJson(moment, node)
      return { json, text: elementLines(json).join('\n') }
    }
    const text = contentOf(page, node, content, limit)
    return { json: { node: node.id, breadcrumb: breadcrumb(node), [content]: text }, text: text || '(empty)' }
  })
  const blocks = matches.map(({ text }, index) => (found.length > 1 ? `${index + 1}. ${text}` : text))
  const kinds = new Set(inner.slice(0, 100).flatMap((node) => hostsOf(node).map((host) => host.inner?.kind)))
  const places = [kinds.has('shadow') && 'a shadow root', kinds.has('document') && 'a frame']
    .filter(Boolean)
    .join(' or ')
  const ways = [
    kinds.has('shadow') && '.shadow() or includeShadowDom',
    kinds.has('document') && 'the frame’s contentDocument',
  ]
  return {
    summary: plural(found.length, 'match', 'matches') + (plain.length ? '' : `, only inside ${places}`),
    data: blocks.join('\n'),
    notes: [
      found.length > shown.length && `cut    ${found.length - shown.length} more: raise --limit`,
      plain.length
        ? inner.length > 0 && `note   ${inner.length} more inside ${places}, left out as cy.get would`
        : `note   cy.get does not look there: go through ${ways.filter(Boolean).join(', and ')}`,
      content !== 'html' && visibilityNote(page),
    ],
    json: { count: found.length, inShadowOrFrame: inner.length, matches: matches.map(({ json }) => json) },
  }
}
