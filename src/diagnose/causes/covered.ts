import { labelOf } from '../../store/dom/text.ts'
import { isVisible } from '../../store/dom/visibility.ts'
import { ancestors, isElement, walk } from '../../trace/dom/node.ts'
import { listOf } from '../../trace/text.ts'
import type { Finding } from '../diagnosis.ts'
import { describe, hasOwnName, isControl, isInside, labelsIn } from '../scene/elements.ts'
import type { Scene } from '../scene/scene.ts'
import { looksBusy, messagesOf } from '../scene/screen.ts'

/** Another element takes the click: which, and how a user would get rid of it. */
export function covered(scene: Scene): Finding | undefined {
  const { page, subjectNode, error } = scene
  const facts = scene.subject?.elements[0]
  const isCovered =
    scene.says(/covered by/) || (!!facts?.coveredBy && scene.says(/hidden from view|overflowed by other/))
  if (!isCovered && !scene.says(/pointer-events: none/)) return undefined
  const cover = isCovered && page?.nodes.get(facts?.coveredBy?.node ?? -1)
  const subject = subjectNode ? describe(page!, subjectNode, 30) : 'the element'
  if (!page || !cover) {
    const named = /(?:another element:|from this element:|covered by)\s+`?([^`\n]+)/.exec(error.message)?.[1]
    const how = scene.says(/pointer-events/) ? `has pointer-events: none${named ? ' from' : ''}` : 'is covered by'
    return { category: 'covered', score: 0.58, certain: true, summary: `${subject} ${how} ${named ?? ''}`.trim() }
  }
  if (subjectNode && isInside(subjectNode, cover)) {
    const details = [...ancestors(subjectNode)].find(
      ({ name, attributes }) => name === 'details' && !attributes.has('open'),
    )
    const why = details
      ? `it is inside the closed ${describe(page, details, 30)}`
      : `a click on it reaches its ancestor ${labelOf(cover)}`
    return {
      category: 'hidden',
      side: details && 'test',
      score: details ? 0.85 : 0.55,
      certain: true,
      summary: `${subject} is not shown: ${why}`,
    }
  }
  const line = [cover, ...ancestors(cover)].filter(
    (node) =>
      node === cover ||
      (isElement(node) && !(subjectNode && isInside(subjectNode, node)) && !/^(?:html|body|main)$/.test(node.name)),
  )
  const owner = line.find(hasOwnName) ?? cover
  const isLoader = line.slice(0, 3).some((node) => looksBusy(node, labelsIn(page).get(node)))
  const dialog = messagesOf(scene).find(({ node }) => /dialog/.test(node.attributes.get('role') ?? node.name))?.node
  const buttons = [...walk(dialog ?? owner)].filter(
    (node) => isControl(node) && node !== subjectNode && isVisible(page, node),
  )
  return {
    category: 'covered',
    side: buttons.length ? 'test' : 'app',
    score: isLoader ? 0.5 : 0.85,
    certain: true,
    summary: `${subject} is covered by ${describe(page, cover)}${owner === cover ? '' : ` in ${labelOf(owner)}`}`,
    key: `covered ${labelOf(owner)}`,
    at: { node: cover.id },
    evidence: [
      buttons.length && {
        text: `it offers ${listOf(buttons.slice(0, 9), 3, (node) => describe(page, node, 30))}`,
      },
    ],
  }
}
