import { pauseOf } from '../../steps/verbs/checks.ts'
import type { IsIgnored } from '../../store/timeline/entries.ts'
import { requestsOf } from '../../store/timeline/requests.ts'
import { eventsOf } from '../../store/timeline/steps.ts'
import { PageReplay } from '../../trace/dom/replay.ts'
import { actionTranslators } from './actions.ts'
import { addressOf, answerDialogs, browserTranslators } from './browser.ts'
import { changeChecks, locationCheck } from './changes.ts'
import { checkTranslators } from './checks.ts'
import { js, Remark, type Code } from './code.ts'
import type { Conventions } from './conventions.ts'
import { exceptionsOf, faultTranslators, gistOf } from './faults.ts'
import { findLogin, type Login } from './login.ts'
import { networkTranslators, waitsFor } from './network.ts'
import type { Scene, Stage, Statement, Translators } from './scene.ts'
import { kindOf, type Done, type Take } from './take.ts'

const TRANSLATORS: Translators = {
  ...browserTranslators,
  ...actionTranslators,
  ...checkTranslators,
  ...networkTranslators,
  ...faultTranslators,
}

const ABSENCE = /^expect (?:no-text|hidden)$/

/** A spec before it is printed. */
export interface Plan {
  scenes: Scene[]
  helpers: Stage['helpers']
  login?: Login
  /** The check that fails while the fault is there. */
  failing?: Done
  /** Exceptions that the steps passed in spite of, and that would fail a Cypress test. */
  tolerated: string[]
  /** Each step that is not in the spec, and why. */
  leftOut: { step: string; why: string }[]
}

function scenesOf(steps: Done[], { events }: Take): Scene[] {
  const groups: Done[][] = [[]]
  for (const step of steps) {
    if (kindOf(step) === 'action') groups.push([])
    groups.at(-1)!.push(step)
  }
  const requests = requestsOf(events)
  return groups.map((group, index) => {
    const [from, to] = [group[0]?.from ?? 0, group.at(-1)?.to ?? 0]
    const next = groups[index + 1]?.[0]?.from ?? Infinity
    return {
      action: index > 0 ? group[0] : undefined,
      steps: group,
      previous: (group[0]?.n ?? 1) - 1,
      from,
      to,
      requests: requests.filter(({ t }) => t >= from && t <= to && t < next),
      awaited: new Set(),
      setup: [],
      body: [],
    }
  })
}

function translate(step: Done, stage: Stage, plan: Plan): Statement[] {
  if (kindOf(step) === 'read') return []
  const ways = Object.hasOwn(TRANSLATORS, step.verb) ? TRANSLATORS[step.verb]!(step, stage) : 'Cypress has no such step'
  if (typeof ways !== 'string') return [ways].flat().length > 0 ? [{ step, variants: [ways].flat() }] : []
  plan.leftOut.push({ step: step.label, why: ways })
  return [{ step, variants: [js`// Not translated: ${new Remark(`${step.label} (${ways})`)}`] }]
}

/** A fault that a timer raises has nothing to be waited for, so the page's clock is moved on. */
function passTime(step: Done, { scene }: Stage, { failing }: Plan): Statement[] | undefined {
  const ms = pauseOf(step)
  if (ms === undefined || !failing || !scene.steps.includes(failing)) return undefined
  scene.setup.push({ step, variants: [js`cy.clock(Date.now(), ['setTimeout', 'clearTimeout']);`] })
  return [{ step, variants: [js`cy.tick(${ms}).invoke('restore');`] }]
}

/** A check that the fault is absent would pass if it came before the page had shown it. */
function settle(step: Done, { failing, helpers }: Plan): Statement[] {
  if (step !== failing || /^expect (?:text|visible|value|net)$/.test(step.verb)) return []
  helpers.add('waitUntilQuiet')
  return [{ variants: [js`waitUntilQuiet();`] }]
}

/** What the action changed, unless the flow checks that itself. */
function derivedChecks(stage: Stage): Statement[] {
  const { action, steps, previous } = stage.scene
  const [before, after] = [stage.earlierPage(previous), stage.pageAfter(steps.at(-1)!.n)]
  if (!after) return []
  const checks = (pattern: RegExp) => steps.some(({ verb }) => pattern.test(verb))
  const asked = stage.scene.requests.find(({ kind }) => kind === 'document')?.url ?? after.url
  const from = action!.verb === 'open' ? asked + new URL(after.url).hash : before?.url
  const location = checks(/^expect url$/) ? undefined : locationCheck(from, after.url)
  // That something is absent is true too while the page has yet to change, so such a check comes after these.
  const changes = checks(/^expect (?:text|visible|count)$/) ? [] : changeChecks(before, after, stage, checks(ABSENCE))
  return [...(location ? [[location]] : []), ...changes].map((variants) => ({ step: action, derived: true, variants }))
}

function writeScene(stage: Stage, plan: Plan): void {
  const { scene } = stage
  const { action, steps, body } = scene
  if (action) body.push(...translate(action, stage, plan))
  const rest = steps
    .slice(action ? 1 : 0)
    .flatMap((step) => passTime(step, stage, plan) ?? [...settle(step, plan), ...translate(step, stage, plan)])
  if (action) {
    // What a faulty app shows is not what it should show.
    const isSound = !plan.failing
    const url = stage.pageAfter(action.n)?.url
    if (url?.startsWith('http')) body.push(...waitsFor(stage, url, isSound))
    answerDialogs(scene, stage, isSound)
    if (isSound) body.push(...derivedChecks(stage))
  }
  body.push(...rest)
}

/** A session that was attached to a page has no `open`. */
function firstVisit({ events }: Take, conventions: Conventions): Code[] {
  const url = eventsOf(events, 'dom').find((each) => each.url.startsWith('http'))?.url
  return url ? [js`cy.visit(${addressOf(url, conventions)});`] : []
}

/** With a `fault`, the last step is a check that failed, and the spec is to fail there too. */
export function planSpec(take: Take, conventions: Conventions, isIgnored: IsIgnored, fault?: string): Plan {
  const { events } = take
  const failing = fault ? take.steps.findLast(({ failed }) => failed) : undefined
  const plan: Plan = { scenes: [], helpers: new Set(), failing, tolerated: [], leftOut: [] }
  for (const step of take.steps) {
    const why = step.failed ? step !== failing && 'it failed' : kindOf(step) === 'read' && 'it only reads'
    if (why) plan.leftOut.push({ step: step.label, why })
  }
  for (const { verb } of take.unrun ?? []) plan.leftOut.push({ step: verb, why: 'it comes after the step that fails' })
  const kept = take.steps.filter((step) => !step.failed || step === failing)
  const scenes = scenesOf(kept, take)
  const [later, earlier] = [new PageReplay(events), new PageReplay(events)]
  const aliases = new Map<string, number>()
  const stage: Stage = {
    conventions,
    isIgnored,
    events,
    scenes: plan.scenes,
    scene: scenes[0]!,
    pageAfter: (n) => later.at(n),
    earlierPage: (n) => earlier.at(n),
    alias(wanted) {
      const count = (aliases.get(wanted) ?? 0) + 1
      aliases.set(wanted, count)
      return count > 1 ? wanted + count : wanted
    },
    given: [...take.variables.values()].filter((value): value is string => !!value),
    helpers: plan.helpers,
    fault,
  }
  if (scenes[1]?.action?.verb !== 'open')
    scenes[0]!.body.push(...firstVisit(take, conventions).map((code) => ({ variants: [code] })))
  for (const scene of scenes) {
    plan.scenes.push((stage.scene = scene))
    writeScene(stage, plan)
  }
  plan.login = scenes[1]?.action?.verb === 'open' ? findLogin(stage) : undefined
  const isChecked = failing && /^(?:verify|expect no-errors)$/.test(failing.verb)
  const unchecked = exceptionsOf(events).filter(({ t }) => !isChecked || t < scenes.at(-1)!.from)
  plan.tolerated = [...new Set(unchecked.map(gistOf))].filter(Boolean).slice(0, 5)
  return plan
}
