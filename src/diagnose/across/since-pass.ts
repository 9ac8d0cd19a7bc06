import { breadcrumb, labelOf } from '../../store/dom/text.ts'
import { stepsOf } from '../../store/timeline/steps.ts'
import { pageAt } from '../../trace/dom/replay.ts'
import type { Evidence, Finding } from '../diagnosis.ts'
import { describe, labelsIn, matchesOf, pinpoint, subjectOf } from '../scene/elements.ts'
import { isAddOn, isTelemetry } from '../scene/noise.ts'
import { elementsOf, type Scene } from '../scene/scene.ts'
import { compareTraces } from './compare.ts'

/** The element that the query found when the test passed is still there, under another name or text. */
export function renamedSincePass(scene: Scene): Finding | undefined {
  const { page, sought, isMissing, options } = scene
  if (!options.pass || !page || !isMissing || !sought || matchesOf(page, sought).length) return undefined
  const step = stepsOf(options.pass.events).find(({ label, subject }) => label === sought.step.label && subject?.count)
  const then = step && pageAt(options.pass.events, step.n)
  const old = subjectOf(then, step)
  if (!then || !old) return undefined
  const text = labelsIn(then).get(old)
  const twins = elementsOf(scene).filter(
    (node) =>
      node.name === old.name &&
      (sought.text ? labelOf(node) === labelOf(old) : labelsIn(page).get(node) === text) &&
      breadcrumb(node.parent!) === breadcrumb(old.parent!) &&
      // What was there beside it before is not what it became.
      !old.parent!.children.some(
        (sibling) => sibling.name === node.name && describe(then, sibling) === describe(page, node),
      ),
  )
  const [twin] = twins
  if (!twin || (twins.length > 1 && step!.subject!.count === 1) || (sought.text && !labelsIn(page).has(twin)))
    return undefined
  return {
    category: sought.text ? 'text-changed' : 'selector-changed',
    side: 'test',
    // An element that is named the same and says something else may be reporting a real fault.
    score: sought.text ? 0.6 : 0.92,
    summary: `${describe(then, old)} of ${options.pass.name} is now ${pinpoint(page, twin)}`,
    key: `renamed ${sought.step.label}`,
    at: { node: twin.id },
  }
}

/** What was different when the test passed. */
export function passEvidence(scene: Scene, isConfident: boolean): Evidence[] {
  const { events, step } = scene
  const { pass } = scene.options
  if (!pass) return []
  const { parting, requests, console, dom } = compareTraces(events, pass.events, !isConfident)
  const isEdited = parting && (parting.step !== step?.n || parting.text.includes(', and was '))
  const lines = [
    ...requests.slice(0, 2).map(({ text }) => text),
    ...(isEdited ? [parting.text] : []),
    ...console
      .filter((text) => !isTelemetry(text) && !isAddOn(scene, text))
      .slice(0, isConfident ? 0 : 2)
      .map((text) => `only now: ${text}`),
    ...dom,
  ]
  return lines.slice(0, isConfident ? 1 : 4).map((text) => ({ text: `against ${pass.name}: ${text}` }))
}
