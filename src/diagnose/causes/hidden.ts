import { elementChildren } from '../../store/dom/structure.ts'
import { labelOf } from '../../store/dom/text.ts'
import { hiddenBy, isVisible } from '../../store/dom/visibility.ts'
import type { PageNode } from '../../trace/dom/node.ts'
import type { Finding } from '../diagnosis.ts'
import { describe, inContext, isControl, matchesOf, startTag } from '../scene/elements.ts'
import { elementsOf, type Scene } from '../scene/scene.ts'

const NARROW = 1000

/** The control that probably opens a hidden part. */
function openerOf(scene: Scene, part: PageNode): PageNode | undefined {
  const id = part.attributes.get('id')
  const named = id && elementsOf(scene).find(({ attributes }) => attributes.get('aria-controls') === id)
  const siblings = part.name === 'details' ? elementChildren(part).slice(0, 1) : elementChildren(part.parent ?? part)
  const opener = named || siblings[Math.max(0, siblings.indexOf(part) - 1)]
  const isUsed = scene.actions.some(({ subject }) => subject?.elements[0]?.node === opener?.id)
  return opener && opener !== part && isControl(opener) && isVisible(scene.page!, opener) && !isUsed
    ? opener
    : undefined
}

/** The subject is not visible: what hides it, and whether a visible twin was meant. */
export function hidden(scene: Scene): Finding | undefined {
  const { page, sought, steps } = scene
  const facts = scene.subject?.elements.find(({ visible, detached }) => !visible && !detached)
  if (!page || !scene.says(/not visible|to be 'visible'| is hidden|outside the viewport|hidden from view/))
    return undefined
  const matches = sought ? matchesOf(page, sought) : []
  const node = facts ? page.nodes.get(facts.node) : matches.find((each) => !isVisible(page, each))
  if (!node) return undefined

  const culprit = page.nodes.get(facts?.hiddenBy?.node ?? -1) ?? hiddenBy(page, node)
  const reason = facts?.hiddenBy?.reason
  const isAncestor = culprit && culprit !== node
  const why = isAncestor
    ? ` by its ancestor ${labelOf(culprit)}${reason ? `: ${reason}` : ''}`
    : reason
      ? `: ${reason}`
      : ''
  const twin = matches.find((each) => isVisible(page, each))
  const { width = NARROW, height } = page.document
  const resized = steps.findLast(({ name }) => /^(?:viewport|device)$/.test(name))
  const isNarrow = width < NARROW || !!resized
  const opener = culprit && openerOf(scene, culprit)
  return {
    category: twin ? 'ambiguous' : 'hidden',
    side: twin || isNarrow || opener ? 'test' : undefined,
    score: twin ? 0.85 : isAncestor || isNarrow ? 0.58 : 0.5,
    certain: true,
    summary: `${describe(page, node, 40)} is hidden${why}`,
    at: { node: node.id },
    evidence: [
      twin && {
        text: `the query matches ${matches.length}, and this one is visible: ${inContext(page, twin)}`,
        node: twin.id,
      },
      isNarrow && { text: `the viewport is ${width}x${height}${resized ? `, set at step ${resized.n}` : ''}` },
      isAncestor && { text: startTag(culprit), node: culprit.id },
      opener && { text: `it may open from ${describe(page, opener)}, which the test did not use`, node: opener.id },
    ],
  }
}
