import { isTraversal, parse, SelectorType, stringify, type Selector } from 'css-what'
import { roleOf } from '../../store/dom/aria.ts'
import { isVisible } from '../../store/dom/visibility.ts'
import { TEST_ATTRIBUTES } from '../../trace/dom/label.ts'
import { ancestors, type PageNode } from '../../trace/dom/node.ts'
import { listOf } from '../../trace/text.ts'
import type { Finding } from '../diagnosis.ts'
import { describe, isControl, isInside, labelsIn, pinpoint, startTag, trySelect } from '../scene/elements.ts'
import { elementsOf, once, type Scene } from '../scene/scene.ts'
import { contentOf, emptyContainers, isSiteFrame, loaderOf } from '../scene/screen.ts'
import { likenessTo, ranked } from '../words.ts'

const NAMING = ['id', 'name', 'aria-label', 'placeholder', ...TEST_ATTRIBUTES]

/** The selector's first part that matches nothing, and what the parts before it match. */
function brokenPart(
  { page }: Scene,
  selector: string,
): { part: Selector[]; before?: string; found: PageNode[] } | undefined {
  const [chain = []] = parse(selector)
  let [start, before, found] = [0, undefined as string | undefined, [] as PageNode[]]
  for (let end = 1; end <= chain.length; end++) {
    if (end < chain.length && !isTraversal(chain[end]!)) continue
    const prefix = stringify([chain.slice(0, end)])
    const matches = trySelect(page!, prefix, { pierce: true })
    if (!matches.length) return { part: chain.slice(start, end), before, found }
    ;[start, before, found] = [end + 1, prefix, matches]
  }
}

/** Elements that the test reached by other selectors are not what this one meant. */
const usedNodes = once(
  ({ steps }) => new Set(steps.flatMap(({ subject }) => subject?.elements.map(({ node }) => node) ?? [])),
)

/** The kind of element that the test's next command needs, when its line of source tells. */
const neededKind = once(({ error, isLive, step }): ((node: PageNode) => boolean) | undefined => {
  const lines = /^>.*(?:\n *\d+ \|\s*\..*)*/m.exec(error.codeFrame ?? '')?.[0] ?? ''
  const verb = isLive ? step?.name : /\.(click|type|clear|select|check|uncheck)\(/.exec(lines)?.[1]
  if (verb === 'click') return (node) => isControl(node) && !/^(?:textarea|select)$/.test(node.name)
  if (verb === 'select') return ({ name }) => name === 'select'
  return /^(?:type|fill|clear|(?:un)?check)$/.test(verb ?? '')
    ? ({ name }) => name === 'input' || name === 'textarea'
    : undefined
})

/** The controls on the page that the test has not used, and that its next command could act on. */
export const spareControls = once((scene) => {
  const { page } = scene
  const fits = neededKind(scene)
  const isField = (node: PageNode) => scene.error.codeFrame?.includes('.click(') && roleOf(page!, node) === 'textbox'
  return fits
    ? contentOf(scene).elements.filter(
        (node) => fits(node) && !isField(node) && !usedNodes(scene).has(node.id) && isVisible(page!, node),
      )
    : []
})

function nearMisses(scene: Scene, { part, before, found }: NonNullable<ReturnType<typeof brokenPart>>) {
  const page = scene.page!
  const lacking = part.flatMap((token) =>
    token.type === SelectorType.Attribute && token.value
      ? { name: token.name, rate: likenessTo(token.value), token }
      : [],
  )
  const absent = lacking.filter(({ token }) => !trySelect(page, stringify([[token]]), { pierce: true }).length)
  const empty = new Set(emptyContainers(scene))
  const fits = neededKind(scene)
  const outers = new Set(found)
  const tag = part.find((token) => token.type === SelectorType.Tag)?.name
  return ranked(absent.length ? elementsOf(scene) : [], (node) => {
    if (!node.attributes.size && !isControl(node)) return 0
    let best = 0
    for (const { name, rate } of absent) {
      for (const [attribute, value] of node.attributes) {
        if (attribute !== name && attribute !== 'class' && !NAMING.includes(attribute)) continue
        for (const each of attribute === 'class' ? value.split(/\s+/) : [value])
          best = Math.max(best, rate(each) - (attribute === name ? 0 : 0.04))
      }
      if (isControl(node)) best = Math.max(best, rate(labelsIn(page).get(node) ?? '') * 0.75)
    }
    if (best < 0.35) return 0
    const doubts = [
      usedNodes(scene).has(node.id),
      empty.has(node),
      !!fits && !fits(node),
      !!isSiteFrame(page, node),
      !!tag && node.name !== tag,
      !!before && ![...ancestors(node)].some((outer) => outers.has(outer)),
    ]
    return best - doubts.filter(Boolean).length * (best > 0.9 ? 0.05 : 0.2)
  })
}

/** The parts of the selector that do match, when they never meet in one element or in that nesting. */
function partlyMatched(
  scene: Scene,
  { part, before, found }: NonNullable<ReturnType<typeof brokenPart>>,
): Finding | undefined {
  const page = scene.page!
  const [alone] = before ? trySelect(page, stringify([part])) : []
  const isNamed = (tokens: Selector[]) => tokens.some(({ type }) => type === SelectorType.Attribute)
  if (alone && isNamed(part)) {
    const where = found.some((outer) => isInside(alone, outer)) ? 'nested differently in' : 'not inside'
    const summary = `${pinpoint(page, alone)} is on the page, but ${where} ${before}`
    return { category: 'selector-changed', side: 'test', score: 0.58, summary, at: { node: alone.id } }
  }
  for (const dropped of part.length > 1 ? part.toReversed() : []) {
    const rest = part.filter((token) => token !== dropped)
    const matches = isNamed(rest) || before ? trySelect(page, `${before ?? ''} ${stringify([rest])}`) : []
    if (!matches.length) continue
    return {
      category: 'selector-changed',
      score: dropped.type === SelectorType.Tag ? 0.85 : 0.5,
      side: dropped.type === SelectorType.Tag ? 'test' : undefined,
      certain: true,
      summary: `${stringify([rest])} matches ${matches.length}, but none is also ${stringify([[dropped]])}`,
      evidence: matches.slice(0, 2).map((node) => ({
        text: `${startTag(node)} ${describe(page, node).replace(/^\S+ ?/, '')}`.trim(),
        node: node.id,
      })),
    }
  }
}

/** A selector that matches nothing, while the page has an element of a like name. */
export function nearSelector(scene: Scene): Finding | undefined {
  const { page, sought, isMissing } = scene
  const broken = page && isMissing && sought?.selector && brokenPart(scene, sought.selector)
  if (!broken) return undefined
  const near = nearMisses(scene, broken).filter(({ score }) => score >= 0.4)
  const partly = partlyMatched(scene, broken)
  const [best] = near
  if (partly && (best?.score ?? 0) < 0.75) return partly
  const common = { category: 'selector-changed', side: 'test' } as const
  if (best) {
    const { item: node, score } = best
    const alike = near.filter(({ item }) => describe(page, item, 1) === describe(page, node, 1))
    const name = alike.length > 1 ? `${alike.length} of ${describe(page, node)}` : pinpoint(page, node)
    const others = near.filter((each) => each.score > score - 0.15 && !alike.includes(each))
    return {
      ...common,
      score: score > 0.78 ? 0.88 : score * (neededKind(scene)?.(node) ? 1 : 0.75),
      summary: `nothing matches ${stringify([broken.part])}; the nearest is ${name}`,
      at: { node: node.id },
      evidence: [
        { text: startTag(node), node: node.id },
        others.length && {
          text: `also near: ${listOf([...new Set(others.slice(0, 20).map(({ item }) => describe(page, item, 30)))], 2)}`,
        },
      ],
    }
  }
  const spare = spareControls(scene)
  if (!spare.length || emptyContainers(scene).length || loaderOf(scene)) return undefined
  const summary = `nothing matches ${sought.selector}; the page offers ${listOf(spare, 4, (node) => describe(page, node, 30))}`
  return { ...common, score: 0.38, summary }
}
