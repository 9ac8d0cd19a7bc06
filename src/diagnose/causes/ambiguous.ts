import { valueOf } from '../../store/dom/fields.ts'
import { labelOf, textOf } from '../../store/dom/text.ts'
import { hiddenBy } from '../../store/dom/visibility.ts'
import type { Step } from '../../store/timeline/steps.ts'
import { walk, type PageNode } from '../../trace/dom/node.ts'
import { listOf } from '../../trace/text.ts'
import { present, type Finding } from '../diagnosis.ts'
import { inContext, isControl, isInside, labelsIn, matchesOf, subjectOf } from '../scene/elements.ts'
import type { Scene } from '../scene/scene.ts'
import { soughtBy } from '../scene/sought.ts'
import { likenessTo, quote, ranked } from '../words.ts'

/** A command that takes one element was given several. */
export function severalMatches(scene: Scene): Finding | undefined {
  const { page, sought, subject } = scene
  if (!page || !scene.says(/only be called on a single|Found multiple elements|elements match\./)) return undefined
  const held = subject?.elements.flatMap(({ node }) => page.nodes.get(node) ?? [])
  const nodes = held && held.length > 1 ? held : sought ? matchesOf(page, sought) : []
  const count = /^(\d+) elements match/.exec(scene.error.message)?.[1] ?? Math.max(subject?.count ?? 0, nodes.length)
  return {
    category: 'ambiguous',
    side: 'test',
    score: 0.9,
    summary: `${sought?.step.label ?? 'the query'} matches ${count} elements`,
    evidence: nodes.slice(0, 4).map((node) => ({ text: inContext(page, node), node: node.id })),
  }
}

function pickedAmongSeveral(scene: Scene, step: Step): Finding | undefined {
  const whole = scene.chainOf(step)
  // In `contains('tr', 'Ann').find('button')`, the row is what was picked.
  const byText = whole.findLastIndex(({ name }) => name === 'contains')
  const chain = byText < 0 ? whole : whole.slice(0, byText + 1)
  const sought = soughtBy(chain, scene.isLive)
  const byPosition = chain.some(({ name }) => /^(?:first|last|eq)$/.test(name))
  // jQuery takes the first of several elements that share an id.
  const byId = /^#[\w-]+$/.test(sought?.selector ?? '') && !sought!.text
  if (!sought || scene.isLive || (sought.step.name !== 'contains' && !byPosition && !byId)) return undefined
  const isFailing = step === scene.step
  const page = isFailing ? scene.page : scene.pageAt(step.n - 1)
  const picked = page?.nodes.get(chain.findLast(({ subject }) => subject?.count)?.subject!.elements[0]?.node ?? -1)
  if (!page || !picked) return undefined
  const scope = subjectOf(page, sought.scope)
  const others = matchesOf(page, sought).filter(
    (node) =>
      !isInside(node, picked) &&
      !isInside(picked, node) &&
      (byId || !hiddenBy(page, node)) &&
      (!scope || isInside(node, scope)),
  )
  const isExact = (node: PageNode) => labelsIn(page).get(node) === sought.text
  const isWhole = (node: PageNode) => [...walk(node)].some((each) => labelsIn(page).get(each) === sought.text)
  const isPassive = !isFailing && !isControl(picked) && whole[byText + 1] === step
  const better = others.find(
    (node) =>
      !!sought.text &&
      ((isExact(node) && !isExact(picked) && (isControl(node) || !isControl(picked))) ||
        (node.name === picked.name && isWhole(node) && !isWhole(picked)) ||
        (isPassive && isControl(node))),
  )
  if (!others.length || (isFailing && byPosition)) return undefined
  return {
    category: 'ambiguous',
    side: 'test',
    score: better ? 0.8 : byId ? 0.7 : byPosition ? 0.3 : 0.47,
    summary: `step ${sought.step.n} (${sought.step.label}) matches ${others.length + 1} elements and took ${inContext(page, picked)}`,
    at: { step: sought.step.n, node: picked.id },
    evidence: (better ? [better] : others.slice(0, 2)).map((node) => ({
      text: `${better ? 'likely meant' : 'also matches'}: ${inContext(page, node)}`,
      node: node.id,
    })),
  }
}

/** `contains` or `first` quietly took one of several matches, in the failing step or an action before it. */
export function wrongMatch(scene: Scene): Finding[] {
  const steps = new Set(present([!scene.isMissing && scene.step, ...scene.actions.slice(-2).reverse()]))
  return present([...steps].map((step) => pickedAmongSeveral(scene, step)))
}

/** `select` was given an option that the list lacks, has twice or has disabled. */
export function missingOption(scene: Scene): Finding | undefined {
  const { step, subjectNode: list } = scene
  if (step?.name !== 'select' || list?.name !== 'select' || !scene.says(/option/)) return undefined
  const wanted = String(step.args[scene.isLive ? 1 : 0])
  const options = [...walk(list)].filter(({ name }) => name === 'option')
  const rate = likenessTo(wanted)
  const show = (option: PageNode) =>
    quote(textOf(option), 40) +
    (valueOf(option) === textOf(option) ? '' : `=${quote(valueOf(option)!, 30)}`) +
    (option.attributes.has('disabled') ? ' (disabled)' : '')
  const nearFirst = ranked(options, (option) => 1 + Math.max(rate(textOf(option)), rate(valueOf(option)!)))
  const isTwice = scene.says(/more than one/)
  const problem = isTwice ? 'has several options' : scene.says(/disabled/) ? 'has disabled the option' : 'has no option'
  return {
    category: isTwice ? 'ambiguous' : 'missing-option',
    side: options.length > 1 ? 'test' : undefined,
    score: options.length > 1 ? 0.8 : 0.45,
    certain: true,
    summary: `${labelOf(list)} ${problem} ${quote(wanted)}; it has ${listOf(nearFirst, 6, ({ item }) => show(item)) || 'none'}`,
    at: { node: list.id },
  }
}
