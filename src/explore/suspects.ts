import type { Step } from '../steps/step.ts'
import type { Task } from './frontier.ts'
import { backButtonAfter, savesEdit } from './judge/losses.ts'
import { isLeftDisabled } from './judge/stuck.ts'
import { isOfLinkTarget, type Setting, type Symptom } from './judge/symptom.ts'
import type { Attempt, Move } from './move.ts'
import type { View } from './page/api.ts'
import { proveCovered, proveDead, proveForgotten, proveLost, proveStuck } from './prove-controls.ts'
import { Prover, type Proof, type Suspect } from './prove.ts'
import type { Report, Trial } from './report.ts'
import { pageOf, routeOf } from './urls.ts'
import type { Walker } from './walker.ts'

const CHANGES = /\b(?:add|create|save|new|star|like|favou?rite|follow|book|select|apply|log ?in|sign)|^\+/i

interface Done {
  task: Task
  trial: Trial
  /** The page before the move, kept when the move did nothing. */
  before?: View
  /** How likely it is to have changed what other pages show. */
  weight: number
  isLeftDisabled: boolean
  savesEdit: boolean
  /** It went on to a step of a form that has a Back button. */
  leadsBack: boolean
}

/** What looked like a fault, until a replay has shown whether it is one. */
export class Suspects {
  readonly covered: Task[] = []
  readonly #seen = new Map<string, Suspect>()
  readonly #done: Done[] = []

  constructor(
    readonly walker: Walker,
    readonly setting: Setting,
    readonly report: Report,
    readonly startUrl: string,
  ) {}

  /** The ways to make each kind of change to the app's state, likeliest first. */
  get changes(): Move[][] {
    const changes = this.#done.filter(({ weight }) => weight > 0).sort((a, b) => b.weight - a.weight)
    const kindOf = ({ task }: Done) =>
      `${routeOf(task.url)} ${task.move.control.shape} ${task.move.control.name.split(' ')[0]}`
    return Array.from(Map.groupBy(changes, kindOf).values(), ([first]) => [...first!.task.path, first!.task.move])
  }

  remember(task: Task, attempt: Attempt, trial: Trial): void {
    const { control, wrong } = task.move
    const writes = attempt.activity.requests.some(({ method, failed }) => method !== 'GET' && !failed)
    const stores = attempt.views.some(({ signals }) => signals.includes('stored'))
    const isChange = !control.href && !wrong && trial.effects.length > 0
    const weight = isChange
      ? 2 * Number(CHANGES.test(control.name)) + Number(writes || stores) + Number(!!control.form)
      : 0
    this.#done.push({
      task,
      trial,
      weight,
      before: trial.effects.length === 0 ? attempt.before : undefined,
      isLeftDisabled: isLeftDisabled(attempt),
      savesEdit: savesEdit(attempt),
      leadsBack: !!backButtonAfter(attempt),
    })
  }

  /** `way` is the steps of `path` before its last move. */
  add(symptoms: Symptom[], attempt: Attempt, path: Move[], chain: Move[], way: Step[]): void {
    const { move, views, before } = attempt
    for (const symptom of symptoms) {
      const first = this.#seen.get(symptom.signature)?.attempt.move
      // A fault that right values bring up too has nothing to do with the wrong ones.
      const isPlainer =
        first?.control && first.wrong && move.control && move.control.key === first.control.key && !move.wrong
      if (!isPlainer && (first || this.report.findings.has(symptom.signature))) continue
      const isOfPage = isOfLinkTarget(symptom, attempt)
      const direct = isOfPage ? pageOf(views.at(-1)!.url) : move.open && move.scrolls && move.open
      const ways = [...(direct ? [[{ open: direct }]] : []), path, ...(chain.length > path.length ? [chain] : [])]
      const nearby = this.#done.filter(
        ({ task, trial }) =>
          before && task.url === pageOf(before.url) && !task.move.control.href && trial.effects.length > 0,
      )
      const recent = nearby
        .slice(-12)
        .reverse()
        .map(({ task }) => [...task.path, task.move])
      const earlier =
        isOfPage || move.open
          ? [...this.changes, ...recent]
          : [...recent.slice(0, 4), ...this.changes, ...recent.slice(4)]
      this.#seen.set(symptom.signature, { symptom, attempt, ways, earlier, trail: this.walker.trail })
      // It is reported even if time runs out before its replay.
      if (!symptom.needsProof)
        this.report.addFinding({ symptom, attempts: [{ ...attempt, steps: [...way, ...attempt.steps] }] }, false)
    }
  }

  /** The moves that may give a control something to do, likeliest first. */
  #neighboursOf({ url, move: { control } }: Task): Move[] {
    const nearness = ({ task: { move }, weight }: Done) =>
      2 * (Number(move.control.shape === control.shape) + weight) - Math.abs(move.control.place - control.place)
    return this.#done
      .filter(({ task, trial }) => task.url === url && trial.effects.length > 0 && mayPrepare(task.move))
      .sort((a, b) => nearness(b) - nearness(a))
      .map(({ task }) => task.move)
  }

  /** Whether there was time for all of them. */
  async settle(deadline: number, progress: () => void): Promise<boolean> {
    const { report } = this
    const hasTime = () => Date.now() < deadline
    const prover = new Prover(this.walker, this.setting, this.startUrl, hasTime)
    /** Like controls have like faults, so one of each family is judged. */
    async function judgeEach(suspects: Done[], prove: (done: Done) => Promise<Proof | undefined>) {
      const families = Map.groupBy(suspects, ({ task }) => `${routeOf(task.url)} ${task.move.control.family}`)
      for (const [first] of families.values()) {
        const proof = hasTime() && (await prove(first!))
        if (proof) {
          first!.trial.verdict = 'failed'
          report.addFinding(proof, true)
        }
        progress()
      }
    }
    const unblamed = this.#done.filter(({ trial }) => trial.verdict !== 'failed')
    await judgeEach(
      unblamed.filter(({ task: { move }, trial }) => trial.effects.length === 0 && !move.wrong && mustAct(move)),
      ({ task, before }) => proveDead(prover, task, this.#neighboursOf(task), before!),
    )
    await judgeEach(
      unblamed.filter((done) => done.isLeftDisabled),
      ({ task }) => proveStuck(prover, task),
    )
    await judgeEach(
      unblamed.filter((done) => done.savesEdit),
      ({ task }) => proveLost(prover, task),
    )
    await judgeEach(
      this.#done.filter((done) => done.leadsBack),
      ({ task }) => proveForgotten(prover, task),
    )
    for (const task of this.covered) {
      const proof = hasTime() ? await proveCovered(prover, task) : undefined
      if (proof && !report.findings.has(proof.symptom.signature)) report.addFinding(proof, true)
    }
    const unprovenFirst = [...this.#seen.values()].sort(
      (a, b) => Number(!a.symptom.needsProof) - Number(!b.symptom.needsProof),
    )
    for (const suspect of unprovenFirst) {
      const proof = await prover.prove(suspect)
      if (proof) report.addFinding(proof, true)
      else if (hasTime() && !suspect.symptom.needsProof)
        report.flaky.add(report.findings.get(suspect.symptom.signature)!.route)
      progress()
    }
    return hasTime()
  }
}

/** A field, or an element that only looks clickable, need not do anything. Nor need a link within its page. */
const mustAct = ({ control: { kind, href } }: Task['move']) =>
  kind === 'button' || (kind === 'link' && !/#(?!!?\/)/.test(href!))

/** An open menu would close at any click, and make a dead control look alive. */
const mayPrepare = ({ wrong, control }: Task['move']) => !wrong && !control.href && !control.opensMenu
