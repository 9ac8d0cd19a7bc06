import { isVisible } from '../../store/dom/visibility.ts'
import type { PageNode } from '../../trace/dom/node.ts'
import { listOf } from '../../trace/text.ts'
import type { Finding } from '../diagnosis.ts'
import { effectsOf } from '../scene/effects.ts'
import { describe, isControl, labelsIn, matchesOf, trySelect } from '../scene/elements.ts'
import { elementsOf, type Scene } from '../scene/scene.ts'
import { emptyContainers, isSiteFrame } from '../scene/screen.ts'
import { plainText } from '../scene/sought.ts'
import { likenessTo, quote, ranked } from '../words.ts'
import { spareControls } from './near-selector.ts'

const SHOWN_ATTRIBUTES = ['placeholder', 'aria-label', 'title', 'alt']
const squeeze = (text: string) => text.toLowerCase().replace(/\s+/g, '')

/** A text that is not on the page, while one much like it is. */
export function nearText(scene: Scene): Finding | undefined {
  const { page, sought, isMissing } = scene
  if (!page || !isMissing || !sought?.text || matchesOf(page, sought).length) return undefined
  const wanted = plainText(sought.text)
  const common = { category: 'text-changed', side: 'test' } as const

  const [elsewhere] = sought.selector
    ? matchesOf(page, { text: sought.text }).filter((node) => isVisible(page, node))
    : []
  const inValue = ({ attributes, value }: PageNode) =>
    SHOWN_ATTRIBUTES.find((name) => attributes.get(name)?.includes(wanted)) ??
    (value?.includes(wanted) ? 'value' : undefined)
  const holder = elementsOf(scene).find(inValue)

  const labels = labelsIn(page)
  const rate = likenessTo(wanted)
  const selected = sought.selector ? new Set(trySelect(page, sought.selector, { pierce: true })) : undefined
  const squeezed = squeeze(wanted)
  // "Book" is what the test clicked to get "Booked", not its new wording.
  const { before, target } = effectsOf(scene) ?? {}
  const pressed = target && labelsIn(before!).get(target)
  const near = ranked(labels.keys(), (node) => {
    const label = labels.get(node)!
    const likeness = Math.max(rate(label), squeezed && squeeze(label).includes(squeezed) ? 0.86 : 0)
    if (
      likeness < 0.35 ||
      label.includes(wanted) ||
      label === pressed ||
      /^(?:html|body)$/.test(node.name) ||
      (!selected && node.children.some((child) => labels.get(child) === label))
    )
      return 0
    const doubts = [
      selected && !selected.has(node),
      isSiteFrame(page, node),
      !isVisible(page, node),
      !selected && /^(?:h1|label)$/.test(node.name),
    ]
    return likeness - doubts.filter(Boolean).length * (likeness > 0.85 ? 0.04 : 0.15)
  })
  const [best] = near
  if (elsewhere && (best?.score ?? 0) < 0.85) {
    const summary = `the text is in ${describe(page, elsewhere)}, which is not ${sought.selector}`
    return {
      category: 'selector-changed',
      side: 'test',
      score: isControl(elsewhere) ? 0.75 : 0.45,
      summary,
      at: { node: elsewhere.id },
    }
  }
  if (best && best.score >= 0.45) {
    const label = labels.get(best.item)!
    const isExact = squeeze(label).includes(squeezed)
    const how = isExact
      ? label.toLowerCase().includes(wanted.toLowerCase())
        ? ', in other letter case'
        : ', with other spacing'
      : ''
    // A text that differs in a number is a wrong value rather than a new wording.
    const isOtherNumber = !isExact && label.replace(/[\d.,]+/g, '').includes(wanted.replace(/[\d.,]+/g, ''))
    const others = near.filter(({ item, score }) => score > best.score - 0.15 && !labels.get(item)!.includes(label))
    const texts = new Set(others.slice(0, 20).map(({ item }) => quote(labels.get(item)!, 50)))
    return {
      ...(isOtherNumber ? { category: 'values-differ', side: 'app', certain: true } : common),
      score: isOtherNumber ? 0.5 : isExact ? 0.9 : Math.min(0.74, best.score * (selected ? 1 : 0.85)),
      summary: `no text ${quote(wanted)}; the nearest is ${describe(page, best.item, 100)}${how}`,
      at: { node: best.item.id },
      evidence: [texts.size && { text: `also near: ${listOf([...texts], 2)}` }],
    }
  }
  if (
    holder &&
    !scene.steps.some(
      ({ name, args }) => /^(?:type|fill)$/.test(name) && args.some((arg) => String(arg).includes(wanted)),
    )
  ) {
    const summary = `${quote(wanted)} is no text but the ${inValue(holder)} of ${describe(page, holder)}`
    return { ...common, score: 0.75, summary, at: { node: holder.id } }
  }
  const offered = spareControls(scene).filter((node) => !selected || selected.has(node))
  if (!offered.length || emptyContainers(scene).length) return undefined
  const summary = `no text ${quote(wanted)}; the page offers ${listOf(offered, 4, (node) => describe(page, node, 40))}`
  return { ...common, score: 0.38, summary }
}
