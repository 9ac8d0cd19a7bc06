import type { Step } from '../steps/step.ts'
import type { Task } from './frontier.ts'
import { hasMoved, type Setting, type Symptom } from './judge/symptom.ts'
import type { Attempt, Move } from './move.ts'
import { Prover, type Suspect } from './prove.ts'
import type { Report, Trial } from './report.ts'
import { pageOf, routeOf } from './urls.ts'
import type { Walker } from './walker.ts'

const CHANGES = /\b(?:add|create|save|new|star|like|favou?rite|follow|book|select|apply|log ?in|sign)|^\+/i

interface Done {
  task: Task
  trial: Trial
  /** The page's text before the move, kept when the move did nothing. */
  lines: string[]
  /** How likely it is to have changed what other pages show. */
  weight: number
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
    const firsts = new Map<string, Task>()
    for (const done of changes) if (!firsts.has(kindOf(done))) firsts.set(kindOf(done), done.task)
    return [...firsts.values()].map(({ path, move }) => [...path, move])
  }

  remember(task: Task, attempt: Attempt, trial: Trial): void {
    const { control, wrong } = task.move
    const writes = attempt.activity.requests.some(({ method, failed }) => method !== 'GET' && !failed)
    const stores = attempt.views.some(({ signals }) => signals.includes('stored'))
    const isChange = !control.href && !wrong && trial.effects.length > 0
    const weight = isChange
      ? 2 * Number(CHANGES.test(control.name)) + Number(writes || stores) + Number(!!control.form)
      : 0
    this.#done.push({ task, trial, weight, lines: (trial.effects.length === 0 && attempt.before?.lines) || [] })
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
      const isOfPage = move.control?.href && hasMoved(attempt) && !/^broken-(?:link|anchor)|redirect/.test(symptom.kind)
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

  /** Whether there was time for all of them. */
  async settle(deadline: number, progress: () => void): Promise<boolean> {
    const { report } = this
    const hasTime = () => Date.now() < deadline
    const prover = new Prover(this.walker, this.setting, this.startUrl, hasTime)
    const silent = this.#done.filter(
      ({ task: { move }, trial }) =>
        trial.effects.length === 0 && trial.verdict !== 'failed' && !move.wrong && mustAct(move),
    )
    const judged = new Set<string>()
    for (const { task, trial, lines } of silent) {
      const { family, shape } = task.move.control
      const id = `${routeOf(task.url)} ${family}`
      if (judged.has(id) || !hasTime()) continue
      judged.add(id)
      const others = this.#done.filter(
        (done) => done.task.url === task.url && done.trial.effects.length > 0 && mayPrepare(done.task.move),
      )
      const distance = ({ task: other }: Done) => Math.abs(other.move.control.place - task.move.control.place)
      const nearness = (done: Done) =>
        2 * (Number(done.task.move.control.shape === shape) + done.weight) - distance(done)
      const proof = await prover.proveDead(
        task,
        others.sort((a, b) => nearness(b) - nearness(a)).map((done) => done.task.move),
        lines,
      )
      if (proof) [trial.verdict] = ['failed', report.addFinding(proof, true)]
      progress()
    }
    for (const task of this.covered) {
      const proof = hasTime() ? await prover.proveCovered(task) : undefined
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
