import type { UserError } from '../platform/errors.ts'
import { formatStep } from '../steps/grammar/format.ts'
import type { Step } from '../steps/step.ts'
import type { Exploration } from '../trace/run.ts'
import type { Task } from './frontier.ts'
import { checksOf, effectsOf } from './judge/effects.ts'
import { isOfLinkTarget, type Symptom } from './judge/symptom.ts'
import { describeMove, type Attempt } from './move.ts'
import { flowOf, type Proof } from './prove.ts'
import { pageOf, pathOf, routeOf } from './urls.ts'

export type Finding = Exploration['findings'][number] & {
  signature: string
  /** The control that was used. Absent for a fault on load. */
  control?: string
  evidence: string
  also: string[]
  /** False when a replay did not show it again. */
  reproduced: boolean
}

/** What one control did. */
export interface Trial {
  route: string
  control: string
  effects: string[]
  /** `unverified` when there is no check that could fail. */
  verdict: 'passed' | 'failed' | 'unverified'
  flow: string
  isForm: boolean
  durationMs: number
}

/** What is known so far. */
export class Report {
  readonly findings = new Map<string, Finding>()
  readonly trials: Trial[] = []
  readonly routes = new Map<string, { visited: boolean; controls: Set<string>; tried: Set<string> }>()
  readonly skipped = new Set<string>()
  readonly held = new Set<string>()
  /** What ended it early. */
  error?: UserError
  /** A login form was seen, and there was no way to log in. */
  needsLogin = false
  readonly controls: { label: string; selector: string; risky: boolean }[] = []
  /** Routes where something was seen that a replay did not show. */
  readonly flaky = new Set<string>()
  /** The steps that log in, with which each later flow starts. */
  prefix: string[] = []
  waiting = 0
  unreached = 0
  surplus = 0
  external = 0
  hasConverged = false
  /** False when only one page is explored. */
  isWhole = true

  constructor(public origin: string) {}

  route(url: string) {
    return this.routes.getOrInsert(routeOf(url), { visited: false, controls: new Set(), tried: new Set() })
  }

  #flow = (steps: Step[]) => [...this.prefix, ...steps.map(formatStep)].join('; ')

  addTrial({ url, move }: Task, way: Step[], attempt: Attempt, symptoms: Symptom[]): Trial {
    const checks = checksOf(attempt, this.origin)
    const trial: Trial = {
      route: pathOf(url),
      control: describeMove(move),
      effects: effectsOf(attempt, this.origin),
      verdict: symptoms.length > 0 ? 'failed' : checks.length > 0 ? 'passed' : 'unverified',
      flow: this.#flow([...way, ...attempt.steps, ...(symptoms[0]?.checks ?? checks)]),
      isForm: !!move.control.form,
      durationMs: Math.round(attempt.durationMs),
    }
    this.trials.push(trial)
    this.route(url).tried.add(move.control.key)
    return trial
  }

  addFinding(proof: Proof, reproduced: boolean): void {
    const { kind, signature, evidence, also = [] } = proof.symptom
    const attempt = proof.attempts.at(-1)!
    const { move, before, views } = attempt
    const arrived = move.open ?? views.at(-1)?.url ?? move.control?.href
    const isOfTarget = !move.control || isOfLinkTarget(proof.symptom, attempt)
    const route = pathOf(pageOf(isOfTarget ? arrived! : before!.url))
    const control = move.control && describeMove(move)
    const title = `${route} ${control ?? 'on load'}: ${evidence}`
    const flow = this.#flow(flowOf(proof))
    const detail = also.join('\n') || undefined
    this.findings.set(signature, {
      kind,
      title,
      route,
      control,
      evidence,
      also,
      detail,
      flow,
      step: attempt.step,
      signature,
      reproduced,
    })
  }
}
