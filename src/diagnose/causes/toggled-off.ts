import type { PageNode } from '../../trace/dom/node.ts'
import type { Finding } from '../diagnosis.ts'
import { effectsOf } from '../scene/effects.ts'
import { describe } from '../scene/elements.ts'
import type { Scene } from '../scene/scene.ts'

const STATES = { 'aria-checked': 'checked', 'aria-pressed': 'pressed', 'aria-expanded': 'open' }

/** The word for a control's being on, if it is. */
function onState({ name, checked, parent, attributes }: PageNode): string | undefined {
  if (name === 'input' && checked) return 'checked'
  if (name === 'summary' && parent!.attributes.has('open')) return 'open'
  return Object.entries(STATES).find(([attribute]) => attributes.get(attribute) === 'true')?.[1]
}

/** The test clicked a switch to turn it on, but it was on already. */
export function toggledOff(scene: Scene): Finding | undefined {
  const { action, page, subjectNode } = scene
  const { before, target } = (action?.name === 'click' && effectsOf(scene)) || {}
  const now = target && page!.documentKey === before!.documentKey && page!.nodes.get(target.id)
  const was = now && !onState(now) && onState(target)
  const isAboutIt = now === subjectNode && scene.says(/to be 'checked'|value 'true'/)
  const wantsMore = scene.isMissing || scene.says(/to be 'visible'|is not visible/)
  if (!was || !(isAboutIt || wantsMore) || scene.says(/\bnot to\b|\bto not\b/)) return undefined
  // Where the test itself had turned it on, turning it off was meant.
  if (scene.actions.slice(0, -1).some(({ subject }) => subject?.elements[0]?.node === target.id)) return undefined
  return {
    category: 'input-changed',
    side: 'test',
    score: isAboutIt ? 0.8 : 0.45,
    summary: `${describe(before!, target)} was ${was} already, so the click at step ${action!.n} undid that`,
    at: { step: action!.n, node: target.id },
  }
}
