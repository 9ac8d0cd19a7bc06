import { inputType } from '../../store/dom/fields.ts'
import { isVisible } from '../../store/dom/visibility.ts'
import { MARKER } from '../../trace/redact/spans.ts'
import type { Scene, Stage } from './scene.ts'
import { kindOf } from './take.ts'
import { matches, subjectOf } from './targets.ts'

/** A form that comes later than this is a part of the test, not the way into it. */
const MAX_ACTIONS = 8

export interface Login {
  /** Its scenes are those from the first action up to this one. */
  last: Scene
  /** Where it left the browser. */
  url: string
}

/** Finds the login that a flow starts with: one password, a submit that takes the form away, and more after it. */
export function findLogin(stage: Stage): Login | undefined {
  const scenes = stage.scenes.filter(({ action }) => action)
  let passwords = 0
  for (const scene of scenes.slice(0, Math.min(MAX_ACTIONS, scenes.length - 1))) {
    const action = scene.action!
    if (scene.steps.some((step) => kindOf(step) === 'setup') && passwords === 0) return undefined
    const field = action.verb === 'fill' && subjectOf(action, stage)?.node
    if (field && inputType(field) === 'password') {
      if (++passwords > 1 || field.attributes.get('autocomplete') === 'new-password') return undefined
    } else if (passwords === 1 && /^(?:click|press)$/.test(action.verb)) {
      const page = stage.pageAfter(scene.steps.at(-1)!.n)
      if (!page || matches(page, 'input[type=password]').some((each) => isVisible(page, each))) continue
      // A stub that is set inside a session would be missing whenever the session is restored.
      const isPlain = scene.steps.every((step) => !/^(?:mock|block|mark|viewport|device)$/.test(step.verb))
      return isPlain && !page.url.includes(MARKER) ? { last: scene, url: page.url } : undefined
    }
  }
}
