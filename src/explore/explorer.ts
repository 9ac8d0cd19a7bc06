import { UserError } from '../platform/errors.ts'
import { requestLine } from '../steps/describe.ts'
import type { Step } from '../steps/step.ts'
import { Frontier, type Task } from './frontier.ts'
import { effectsOf } from './judge/effects.ts'
import { isLoop, judge } from './judge/judge.ts'
import { hasMoved, pageRequest, type Setting, type Symptom } from './judge/symptom.ts'
import { loginButton } from './login.ts'
import type { Attempt, Move } from './move.ts'
import type { Report } from './report.ts'
import { isRiskyUrl } from './safety.ts'
import { Suspects } from './suspects.ts'
import { pageOf, pathOf, routeOf } from './urls.ts'
import type { Walker } from './walker.ts'

const MAX_ROUNDS = 6
const MAX_TOURS = 6

export interface Scope {
  startUrl: string
  /** Pages that the app's source or an earlier exploration names. */
  guesses: string[]
  /** Only the controls of the first page are tried. */
  isOnePage: boolean
  startedAt: number
  deadline: number
  progress(): void
}

/** What lies beyond a form is reached with right values, so that a flow still gets there once the form is repaired. */
const isOnWrongWay = (move: Move, symptoms: Symptom[]) =>
  !!move.control && !!move.wrong && symptoms.some(({ kind }) => kind === 'accepts-invalid')

/** Tries every control that it can reach, round after round, until a round finds none that is new. */
export class Explorer {
  readonly frontier: Frontier
  readonly suspects: Suspects
  /** The way to the app's login form, once one is seen. */
  loginWay?: Move[]
  /** The pages that can be opened by their URL, and whether each is longer than the window. */
  readonly #pages = new Map<string, boolean>()
  readonly #menuLinks = new Set<string>()
  /** The steps of each move, as it was last made. */
  readonly #steps = new WeakMap<Move, Step[]>()
  #home?: string

  constructor(
    readonly walker: Walker,
    readonly setting: Setting,
    readonly scope: Scope,
    readonly report: Report,
  ) {
    this.frontier = new Frontier(walker.actor.browser.guard)
    this.suspects = new Suspects(walker, setting, report, scope.startUrl)
  }

  get #hasTime(): boolean {
    return Date.now() < this.scope.deadline
  }

  stepsOf = (moves: Move[]) =>
    moves.flatMap((move) => (move.open ? { verb: 'open', args: [move.open] } : (this.#steps.get(move) ?? [])))

  /** Judges a move, and takes in what it brought up. `path` and `chain` lead up to the move. */
  #note(attempt: Attempt, path: Move[], chain: Move[]): Symptom[] {
    const { report, frontier, scope } = this
    const { move, views, held } = attempt
    this.#steps.set(move, attempt.steps)
    const symptoms = judge(attempt, this.setting)
    this.suspects.add(symptoms, attempt, [...path, move], [...chain, move], this.stepsOf(path))
    for (const { why, method, url } of held)
      if (why === 'write' || why === 'risky') report.held.add(`${method} ${routeOf(url)}`)
    const view = views.at(-1)
    const isBroken = view?.url === views[0]?.url && pageRequest(attempt)?.failed
    if (!view?.isHtml || isBroken || isLoop(attempt) || (view.screen.notFound && (move.open || hasMoved(attempt))))
      return symptoms
    if (isOnWrongWay(move, symptoms)) return symptoms
    const url = pageOf(view.url)
    this.#home ??= url
    if (scope.isOnePage && url !== this.#home) return symptoms
    const isPage = !!move.open || (!!move.control?.href && hasMoved(attempt))
    if (isPage) this.#pages.set(url, view.isTall)
    for (const href of scope.isOnePage ? [] : view.menuLinks) this.#menuLinks.add(pageOf(href))
    const way = isPage ? [{ open: url }] : [...path, move]
    const before = frontier.tasks.length
    frontier.add(view, way, move.open ? way : [...chain, move])
    report.route(url).visited = true
    for (const task of frontier.tasks.slice(before)) report.route(url).controls.add(task.move.control.key)
    if (loginButton(view)) this.loginWay ??= way
    return symptoms
  }

  async #visit(move: Move): Promise<Attempt> {
    const from: Move[] = move.open ? [] : [{ open: this.walker.page! }]
    const attempt = await this.walker.make(move)
    this.#note(attempt, from, from)
    return attempt
  }

  async #try(task: Task): Promise<void> {
    const { walker, report } = this
    const { move, path, chain } = task
    task.state = 'unreached'
    if (!(await walker.reach(task))) return
    const attempt = await walker.make(move)
    const symptoms = this.#note(attempt, path, chain)
    if (isOnWrongWay(move, symptoms)) await walker.make(path[0]!)
    if (/covered by|pointer-events/.test(attempt.failure ?? '') && !task.isRepeat) this.suspects.covered.push(task)
    // A button that stays disabled has refused the wrong value.
    const isMade = !attempt.failure || symptoms.length > 0
    if (isMade || move.wrong) task.state = 'tried'
    if (!isMade) return
    if (!task.isRepeat) {
      this.suspects.remember(task, attempt, report.addTrial(task, this.stepsOf(path), attempt, symptoms))
      this.frontier.confirm(task, attempt.activity.notices)
    }
    if (effectsOf(attempt, this.setting.origin).length > 0 && symptoms.length === 0 && !hasMoved(attempt))
      this.frontier.repeat(task, attempt.views.at(-1))
  }

  /** Whether there was anything to try. */
  async #drain(): Promise<boolean> {
    const { frontier, walker, scope } = this
    const hadAny = frontier.waiting.length > 0
    const halfway = (scope.startedAt + scope.deadline) / 2
    for (let task; this.#hasTime && (task = frontier.next(walker.actor.view, Date.now() > halfway));) {
      await this.#try(task)
      this.report.waiting = frontier.waiting.length
      scope.progress()
    }
    return hadAny
  }

  async #openUnlinked(urls: Iterable<string>, guessed: boolean): Promise<void> {
    for (const url of urls) {
      const isKnown = this.#pages.has(url) || this.frontier.tasks.some(({ move }) => move.control.href === url)
      if (!this.#hasTime || isKnown || isRiskyUrl(url, this.frontier.rules.allowed)) continue
      await this.#visit({ open: url, guessed })
      await this.#drain()
    }
  }

  /** Of each route, the first page and the newest, which may be of a record that a move has made. */
  get #samples(): Set<string> {
    const urls = [...this.#pages.keys()]
    const lastOfEach = (all: string[]) => new Map(all.map((url) => [routeOf(url), url])).values()
    const chosen = new Set([...lastOfEach(urls), ...lastOfEach(urls.toReversed())])
    return new Set(urls.filter((url) => chosen.has(url)))
  }

  /** Looks at each route again, as the moves so far have left it. */
  async #revisit(wayTo = (url: string) => this.walker.wayTo(url)): Promise<boolean> {
    let isNew = false
    for (const url of this.#samples) {
      if (!this.#hasTime) break
      await this.#visit(wayTo(url))
      isNew = (await this.#drain()) || isNew
    }
    return isNew
  }

  async run(): Promise<void> {
    const { walker, scope, report, frontier } = this
    const { guard } = walker.actor.browser
    const first = await walker.make({ open: scope.startUrl })
    if (guard.isStarting) this.#checkStart(first)
    guard.isStarting = false
    this.setting.origin = report.origin = guard.origin
    this.#note(first, [], [])
    await this.#drain()
    await this.#openUnlinked(scope.guesses, true)
    await this.#openUnlinked(this.#menuLinks, false)
    let isNew = true
    for (let round = 1; isNew && round < MAX_ROUNDS && this.#hasTime; round++) isNew = await this.#revisit()
    // What such an app holds in memory is gone after each load, so each change is made again, and then looked for.
    for (const moves of walker.isSinglePage ? this.suspects.changes.slice(0, MAX_TOURS) : [])
      if (this.#hasTime && (await walker.follow(moves))) await this.#revisit()
    // A newcomer sees each page empty, and may come to it by its URL.
    if (this.#hasTime) await walker.reset(scope.startUrl)
    await this.#revisit((url) => ({ open: url, scrolls: this.#pages.get(url) }))

    report.waiting = frontier.waiting.length
    report.hasConverged = !isNew && this.#hasTime
    report.unreached += frontier.tasks.filter(({ state, isRepeat }) => state === 'unreached' && !isRepeat).length
    report.surplus += frontier.surplus
    report.external = frontier.external.size
    for (const { url, control } of frontier.skipped.values())
      report.skipped.add(control.shared ? control.label : `${pathOf(url)} ${control.label}`)
  }

  #checkStart(attempt: Attempt): void {
    const { failure, held, views } = attempt
    const { startUrl } = this.scope
    const away = held.find(({ why }) => why === 'away')
    if (away && views.length === 0)
      throw new UserError(
        `${startUrl} leads to another origin. Explore that URL, or give the steps of its login with --login.`,
        away.url,
      )
    const page = pageRequest(attempt)
    if (page?.status && page.status >= 400 && page.status < 500)
      throw new UserError(
        `Nothing could be tried at ${startUrl}. Give the URL of a page of the app.`,
        requestLine(page, startUrl),
      )
    if (failure && !failure.includes('TOO_MANY_REDIRECTS'))
      throw new UserError(`Nothing could be tried: ${startUrl} did not open.`, failure)
  }
}
