import { eventLine } from '../../store/timeline/lines.ts'
import type { Finding } from '../diagnosis.ts'
import { isTelemetry } from '../scene/noise.ts'
import type { Scene } from '../scene/scene.ts'
import { scoreOf, ties } from '../scene/suspects.ts'
import { pathOf } from '../scene/topic.ts'
import { keywords } from '../words.ts'

const DEV_SERVER = /^\/_|reload|browser-sync/

/** A WebSocket that never opened, or that closed and was not opened again. */
export function closedSockets(scene: Scene): Finding[] {
  const rows = scene.entries.flatMap((entry) =>
    entry.event?.type === 'socket' && entry.t >= (scene.visit?.t ?? 0) ? { entry, event: entry.event } : [],
  )
  const lastByPath = new Map(rows.map((row) => [pathOf(row.event.url), row]))
  return [...lastByPath].flatMap(([path, { entry, event }]): Finding | [] => {
    if ((event.action !== 'closed' && event.action !== 'error') || isTelemetry(event.url) || DEV_SERVER.test(path))
      return []
    const own = rows.filter((row) => row.event.id === event.id).map((row) => row.event)
    if (own.length === 1 && event.action === 'closed' && entry.stepNumber === scene.visit?.n) return []
    const told = [own.findLast(({ action }) => action === 'error'), own.findLast(({ action }) => action === 'received')]
    const wasOpen = own.some(({ action }) => action === 'open') && !told[0]
    // A trace does not tell when a socket that never opened was asked for, and most are as the page loads.
    const since = wasOpen ? entry.t : (scene.visit?.t ?? 0)
    return {
      category: 'socket-closed',
      side: 'environment',
      score: scoreOf(2 + Number(wasOpen) + ties(scene, { entry, since, words: keywords(path, told[1]?.data?.text) })),
      summary: `WebSocket ${event.url.slice(0, 140)} ${wasOpen ? 'closed' : 'failed and closed'} at step ${entry.stepNumber ?? 0}`,
      key: `socket ${path}`,
      at: { step: entry.stepNumber },
      evidence: told.map((each) => each && { text: eventLine(each, { origin: scene.origin, max: 160 }) }),
    }
  })
}
