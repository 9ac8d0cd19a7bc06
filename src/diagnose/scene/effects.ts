import { diffPages } from '../../store/dom/diff.ts'
import { subjectOf } from './elements.ts'
import { isApiCall } from './endpoints.ts'
import { backgroundness } from './noise.ts'
import { once } from './scene.ts'

/** The last action's target as it was, and what has changed and been sent since. */
export const effectsOf = once((scene) => {
  const { action, page, requests } = scene
  const before = action && scene.pageAt(action.n - 1)
  if (!action || !page || !before) return undefined
  const target = subjectOf(before, action)
  const changes = diffPages(before, page).filter(
    ({ kind, node }) => kind !== 'focus' && !(kind === 'value' && node.id === target?.id),
  )
  const sent = requests.filter(
    (each) => each.t >= action.t && (isApiCall(each) || each.kind === 'document') && !backgroundness(scene, each),
  )
  return { before, target, changes, sent }
})
