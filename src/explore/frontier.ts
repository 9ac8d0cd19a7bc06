import { originOf } from '../steps/describe.ts'
import { fieldsOf, isAtHand, isSameStep, usable, type ControlMove, type Move } from './move.ts'
import type { Control, View } from './page/api.ts'
import { isRiskyControl, mayAccept, type Allowed } from './safety.ts'
import { pageOf, routeOf } from './urls.ts'
import { GOES_ON, isSearch, isTyped, NO_MATCH, SAMPLE_TEXT, wrongValues } from './values.ts'

/** How many moves deep a page is opened up. */
const MAX_DEPTH = 7
/** How many of the like controls of a list, or of the pages of a route, are tried. */
const MAX_ALIKE = 8
const MAX_PER_SHAPE = 60
const MAX_PAGES_PER_ROUTE = 20
const MAX_OPTIONS = 6
const MAX_COUNTDOWN = 3
const CLOSES = /^(?:close|cancel|dismiss|back|hide|no\b|[×✕✖x]$)/i
/** Lower goes first. */
const RANKS = { field: 0, usual: 1, repeat: 2, closes: 3, leaves: 4 } as const

export interface Task {
  move: ControlMove
  url: string
  /** The shortest way to it, which starts by opening a page. `chain` is the way that it was found, link by link. */
  path: Move[]
  chain: Move[]
  rank: (typeof RANKS)[keyof typeof RANKS]
  /** One more of a kind that has been tried. */
  isExtra: boolean
  /** A second click, made only while the control is at hand. */
  isRepeat?: boolean
  state: 'waiting' | 'tried' | 'unreached'
}

function movesFor(control: Control, view: View): ControlMove[] {
  const { field, form } = control
  if (form)
    return [...wrongValues(fieldsOf(control, view), form.checked).map((wrong) => ({ control, wrong })), { control }]
  const options = field?.options?.filter((option) => option !== field.value).slice(0, MAX_OPTIONS)
  if (options) return options.map((value) => ({ control, value }))
  return field && isSearch(field) ? [{ control, value: NO_MATCH }, { control }] : [{ control }]
}

function rankOf({ href, name, field }: Control, page: string): Task['rank'] {
  if (href) return pageOf(href) === page ? RANKS.usual : RANKS.leaves
  return CLOSES.test(name) ? RANKS.closes : field ? RANKS.field : RANKS.usual
}

/** What is left to try. */
export class Frontier {
  readonly tasks: Task[] = []
  /** The controls that were left alone because they delete, pay or log out. */
  readonly skipped = new Map<string, { url: string; control: Control }>()
  readonly external = new Set<string>()
  /** How many were past a limit. */
  surplus = 0
  readonly #known = new Set<string>()
  readonly #steps = new Map<string, Control[]>()
  readonly #counts = new Map<string, number>()

  constructor(readonly rules: { origin: string; allowed: Allowed }) {}

  #count = (key: string) => this.#counts.set(key, (this.#counts.get(key) ?? 0) + 1).get(key)!

  /** Which step of its form the button is at, counted as they were met. Zero for any other control. */
  #stepOf(control: Control, route: string): number {
    if (control.kind !== 'button' || !GOES_ON.test(control.name)) return 0
    const steps = this.#steps.getOrInsert(`${route} ${control.key}`, [])
    if (steps.length < MAX_DEPTH && !steps.some((each) => isSameStep(each, control))) steps.push(control)
    return Math.max(
      0,
      steps.findIndex((each) => isSameStep(each, control)),
    )
  }

  /** Adds the controls that are new. */
  add(view: View, path: Move[], chain: Move[]): void {
    if (path.length > MAX_DEPTH) return
    const url = pageOf(view.url)
    const route = routeOf(url)
    const inForms = new Set(view.controls.flatMap(({ form }) => form?.fields ?? []))
    for (const control of view.controls) {
      const { href, shared, field, form, kind } = control
      // A form's text is typed when it is sent. Its choices may act by themselves.
      if (
        control.covered === 'layer' ||
        (control.disabled && !form) ||
        (field && isTyped(field) && inForms.has(control.key))
      )
        continue
      const step = this.#stepOf(control, route)
      const key = `${control.key} ${step}`
      const hasOwnWork = control.handler === 'own' || control.covered
      const id = href ? `${href} ${hasOwnWork ? key : ''}` : `${shared ? '' : url} ${key}`
      // A form that is sent to its own page only adds a query to the URL.
      if (this.#known.has(id) || (path.length > 1 && !href && this.#known.has(`${route} ${key}`))) continue
      this.#known.add(id).add(`${route} ${key}`)
      if (href && originOf(href) !== this.rules.origin) this.external.add(href)
      else if (isRiskyControl(control, fieldsOf(control, view), this.rules.allowed))
        this.skipped.set(`${route} ${control.shape} ${control.name.split(' ')[0]}`, { url, control })
      else if (href !== view.url) {
        const alike = this.#count(
          href ? (href.includes('#') ? href : routeOf(href)) : `${route} ${control.family} ${step}`,
        )
        if (
          alike > (href ? MAX_PAGES_PER_ROUTE : MAX_ALIKE) ||
          this.#count(`${route} ${control.shape} ${kind}`) > MAX_PER_SHAPE
        ) {
          this.surplus++
          continue
        }
        const rank = rankOf(control, url)
        const moves = movesFor(control, view).filter(({ wrong }) => !wrong || alike <= 2)
        this.tasks.push(
          ...moves.map((move): Task => ({ move, url, path, chain, rank, isExtra: alike > 3, state: 'waiting' })),
        )
      }
    }
  }

  /** Some faults show only the second time, or when a small count has been taken down to its end. */
  repeat(task: Task, view: View | undefined): void {
    const { move, path, chain, isRepeat, isExtra } = task
    const count = usable(view, move.control)?.lowers ?? -1
    const isNearZero = count >= 0 && count <= MAX_COUNTDOWN && path.length <= MAX_DEPTH
    if (
      (isRepeat && !isNearZero) ||
      isExtra ||
      move.accepts ||
      move.control.form ||
      move.control.href ||
      (move.control.field && move.control.field.type !== 'checkbox')
    )
      return
    this.tasks.push({
      ...task,
      path: [...path, move],
      chain: [...chain, move],
      rank: isNearZero ? RANKS.field : RANKS.repeat,
      isRepeat: true,
      state: 'waiting',
    })
  }

  /** A question is first answered with no, which shows what it asks. */
  confirm(task: Task, notices: string[]): void {
    const { move } = task
    const [, type, question = ''] = /^(confirm|prompt)\b(.*) dismissed/m.exec(notices.join('\n')) ?? []
    if (type && !move.accepts && !move.wrong && mayAccept(move.control, question, this.rules.allowed))
      this.tasks.push({ ...task, move: { ...move, accepts: type === 'prompt' ? [SAMPLE_TEXT] : [] }, state: 'waiting' })
  }

  get waiting(): Task[] {
    return this.tasks.filter(({ state, isRepeat }) => state === 'waiting' && !isRepeat)
  }

  /** What is at hand comes first, since any other task costs a reload. Short of time, the extras wait. */
  next(view: View | undefined, isShortOfTime: boolean): Task | undefined {
    const url = view && pageOf(view.url)
    const open = this.tasks.filter(({ state }) => state === 'waiting')
    const first = open.filter(({ isExtra, isRepeat }) => !isExtra && !isRepeat)
    const here = (isShortOfTime && first.length > 0 ? first : open).filter(
      (task) => isHere(task, url) && isAtHand(view, task.move.control),
    )
    // What a move has opened up is done before the move is undone.
    const order = ({ rank, path, isRepeat }: Task) =>
      (rank === RANKS.leaves ? 0 : -10 * (path.length - Number(!!isRepeat))) + rank
    const atHand = here.sort((a, b) => order(a) - order(b))[0]
    // A page is finished before it is left, while what earlier moves built up in memory is still there.
    const behind =
      atHand?.rank === RANKS.leaves || !atHand
        ? first.find((task) => task.url === url && task.rank < RANKS.leaves && task.path.length > 1)
        : undefined
    return behind ?? atHand ?? first[0] ?? this.waiting[0]
  }
}

/** Links and the page's frame are the same wherever they stand. */
export const isHere = ({ url, move: { control } }: Task, page: string | undefined) =>
  url === page || !!control.href || control.shared
