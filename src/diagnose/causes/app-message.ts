import type { Finding } from '../diagnosis.ts'
import type { Scene } from '../scene/scene.ts'
import { looksBusy, messageEvidence, messagesOf } from '../scene/screen.ts'
import { quote } from '../words.ts'

/** The app answered the last action with a message that the test did not expect. */
export function appMessage(scene: Scene): Finding | undefined {
  const { action, entries } = scene
  const alert = entries.findLast(
    ({ event, t }) => event?.type === 'note' && event.name === 'alert' && t >= (action?.t ?? Infinity),
  )?.event
  if (alert?.type === 'note') {
    const summary = `after step ${action!.n} (${action!.name}), an alert said ${quote(alert.message, 160)}`
    return { category: 'app-message', score: 0.56, summary, at: { step: action!.n } }
  }
  const message = messagesOf(scene).find(
    ({ isNew, node, text }) => isNew && node !== scene.subjectNode && !looksBusy(node, text),
  )
  if (!message) return undefined
  const { text, node } = messageEvidence(message)
  const { n, name } = action!
  return {
    category: 'app-message',
    score: message.isAlarm ? 0.56 : 0.44,
    summary: `after step ${n} (${name}), ${text}`,
    at: { node, step: n },
  }
}
