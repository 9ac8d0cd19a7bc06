import { plural } from '../../trace/text.ts'
import type { Finding } from '../diagnosis.ts'
import { callEvidence } from '../scene/calls.ts'
import { isApiCall } from '../scene/endpoints.ts'
import { backgroundness } from '../scene/noise.ts'
import type { Scene } from '../scene/scene.ts'
import { comparedIn } from '../scene/topic.ts'

const LOOKS_LIKE_TIME = /\b(?:19|20)\d\d\b|\d:\d\d|\bago\b|expire|today|overdue|\bdays?\b/i

/** `cy.clock` holds back a timer that the page waits for, or gives the page a date that the test forgot. */
export function frozenClock(scene: Scene): Finding | undefined {
  const { clock } = scene.state
  if (!clock) return undefined
  const set = scene.steps.findLast(({ name }) => name === 'clock')
  const frozen = `cy.clock${set ? ` (step ${set.n})` : ''} has frozen time at ${new Date(clock.now).toISOString()}`
  const timers = clock.timers.toSorted((a, b) => a.due - b.due)
  const common = { category: 'frozen-clock', side: 'test', certain: true, at: { step: set?.n } } as const
  if (!timers.length)
    return { ...common, score: LOOKS_LIKE_TIME.test(String(comparedIn(scene).actual)) ? 0.6 : 0.33, summary: frozen }
  const listed = timers.slice(0, 3).map(({ kind, due }) => `${kind} due in ${due}ms`)
  const summary = `${frozen}, and ${plural(timers.length, 'timer')} cannot fire without cy.tick: ${listed.join(', ')}`
  return { ...common, score: timers.some(({ kind }) => !/interval/i.test(kind)) ? 0.76 : 0.62, summary }
}

/** An `expect` in `.then` ran once, while the page was still busy. */
export function noRetry(scene: Scene): Finding | undefined {
  const { step, error, requests } = scene
  if (
    error.name !== 'AssertionError' ||
    scene.says(/^Timed out retrying/) ||
    !/^(?:then|each|spread)$/.test(step?.name ?? '')
  )
    return undefined
  const readsPage = scene.chain.some(({ subject }) => subject?.count)
  const since = (scene.action ?? scene.visit ?? step!).t
  const awaited = requests.filter(
    (each) => scene.isPending(each) && each.t >= since && isApiCall(each) && !backgroundness(scene, each),
  )
  const evidence = awaited.slice(-2).map((each) => callEvidence(scene, each))
  const summary = `the assertion in .${step!.name}() ran once and does not retry; in .should() it would wait for the page`
  return readsPage
    ? { category: 'no-retry', side: 'test', score: awaited.length ? 0.52 : 0.34, certain: true, summary, evidence }
    : undefined
}
