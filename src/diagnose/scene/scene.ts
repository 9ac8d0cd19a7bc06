import { NOT_CONTENT } from '../../store/dom/structure.ts'
import { timelineOf, withoutIgnored, type Entry, type IsIgnored } from '../../store/timeline/entries.ts'
import { pendingAt, type NetRequest } from '../../store/timeline/requests.ts'
import { eventsOf, type Step } from '../../store/timeline/steps.ts'
import { isElement, piercing, walk, type Page, type PageNode } from '../../trace/dom/node.ts'
import { pageAt } from '../../trace/dom/replay.ts'
import type { TestError, TraceEvent } from '../../trace/events.ts'
import type { PageState } from '../../trace/page.ts'
import { clip, shortUrl } from '../../trace/text.ts'
import type { Diagnosis } from '../diagnosis.ts'
import { soughtBy, type Sought } from './sought.ts'

/** Another attempt's trace. `name` is how a reply calls it. */
export interface OtherTrace {
  name: string
  events: readonly TraceEvent[]
}

/** All of these are optional: the failing trace alone is enough. */
export interface DiagnoseOptions {
  /** The failure to explain. Default: a test's first, or a live session's last. */
  error?: TestError
  /** The same test when it passed. */
  pass?: OtherTrace
  /** The tests that ran just before it in its spec, the latest first. */
  earlier?(): OtherTrace[]
  /** Other tests that passed, which show what is usual in this app. */
  healthy?(): OtherTrace[]
  /** Other tests that failed, and how to tell why. */
  failed?: { traces(): OtherTrace[]; verdictOf(events: readonly TraceEvent[]): Diagnosis[] }
  isIgnored?: IsIgnored
  /** A project file's text. It is searched, never quoted. */
  readSource?(file: string): string | undefined
}

const ACTION =
  /^(?:(?:dbl|right)?click|type|fill|clear|(?:un)?check|select|selectFile|upload|submit|trigger|press|hover|drag|blur|scrollTo|tick|real[A-Z]\w+)$/
const VISIT = /^(?:visit|reload|go|open|back|forward|mount)$/
const NOT_FOUND =
  /Expected to find (?:element|content)|to exist in the DOM|Not enough elements found\. Found '0'|Unable to find|nothing matches|the text is not on screen|^0 on screen/
/** The browser reports an exception a moment after Cypress has failed the test for it. */
const LATE_MS = 30

/** Makes a function of a scene compute its answer once. */
export function once<T>(compute: (scene: Scene) => T): (scene: Scene) => T {
  const answers = new WeakMap<Scene, T>()
  return (scene) => answers.getOrInsertComputed(scene, compute)
}

/** A trace as it stood at one failure. Every rule reads this. */
export class Scene {
  readonly error: TestError
  readonly isLive: boolean
  readonly title: string
  readonly origin?: string
  /** When the failing step gave up. */
  readonly failedAt: number
  /** Up to the failure, as are `entries` and `requests`. */
  readonly steps: Step[]
  readonly entries: Entry[]
  readonly requests: NetRequest[]
  /** The step that failed or, when the error came between steps, the last one. */
  readonly step?: Step
  /** The steps of its `cy.a().b()` chain, itself last. */
  readonly chain: Step[]
  readonly sought?: Sought
  /** Whether it failed for finding nothing. */
  readonly isMissing: boolean
  /** The last step that loaded a page on purpose, and what the test did to the page since. */
  readonly visit?: Step
  readonly actions: Step[]
  readonly state: PageState
  readonly page?: Page
  readonly #pages = new Map<number, Page | undefined>()

  constructor(
    readonly events: readonly TraceEvent[],
    readonly options: DiagnoseOptions,
    failure: Pick<TraceEvent<'failure'>, 't' | 'step' | 'error'>,
  ) {
    const { entries, steps, origin } = timelineOf(events)
    const start = events.find((event) => event.type === 'start')
    this.error = options.error ?? failure.error
    this.isLive = start?.source === 'live'
    this.title = start?.title?.join(' ') ?? ''
    this.origin = origin
    this.steps = steps.filter(({ n, t }) => (failure.step ? n <= failure.step : t <= failure.t))
    const step = (this.step = this.steps.at(-1))
    this.failedAt = failure.step && step ? Math.min(failure.t, step.t + (step.durationMs ?? Infinity)) : failure.t
    this.visit = this.steps.findLast(({ name }) => VISIT.test(name))
    // A live session is many tries in one trace, and what went wrong on an earlier page was reported then.
    const errorsFrom = this.isLive ? (this.visit?.t ?? 0) : 0
    const until = entries.filter(
      ({ t, event, level }) =>
        t <= failure.t + (event?.type === 'exception' ? LATE_MS : 0) && (t >= errorsFrom || level !== 'error'),
    )
    this.entries = options.isIgnored ? withoutIgnored(until, options.isIgnored) : until
    this.requests = this.entries.flatMap(({ request }) => request ?? [])
    this.chain = step ? this.chainOf(step) : []
    this.sought = soughtBy(this.chain, this.isLive)
    this.isMissing = NOT_FOUND.test(this.error.message) && !!this.sought && !this.sought.step.subject?.count
    // An uncaught error fails the very action that set it off.
    const hasActed = ({ state }: Step) => state !== 'failed' || this.isUncaught
    this.actions = this.steps.filter(
      (each) => each.n > (this.visit?.n ?? 0) && ACTION.test(each.name) && hasActed(each),
    )
    this.state = eventsOf(events, 'state').findLast(({ t }) => t <= failure.t && t >= (step?.t ?? 0)) ?? {}
    const page = this.pageAt(step?.n ?? 0)
    this.page = page?.url === 'about:blank' ? undefined : page
  }

  get action(): Step | undefined {
    return this.actions.at(-1)
  }

  get isUncaught(): boolean {
    return this.error.message.startsWith('The following error originated from your application code')
  }

  /** The elements that the failing step had in hand. */
  get subject(): Step['subject'] {
    return this.isMissing ? undefined : this.chain.findLast(({ subject }) => subject?.count)?.subject
  }

  get subjectNode(): PageNode | undefined {
    return this.page?.nodes.get(this.subject?.elements[0]?.node ?? -1)
  }

  chainOf(step: Step): Step[] {
    let first = this.steps.indexOf(step)
    const last = first
    while (step.chain !== undefined && this.steps[first - 1]?.chain === step.chain) first--
    return this.steps.slice(first, last + 1)
  }

  /** Each call for a new step rebuilds the page, so rules ask for few. */
  pageAt(step: number): Page | undefined {
    return this.#pages.getOrInsertComputed(step, () => pageAt(this.events, step))
  }

  isPending = (request: NetRequest) => pendingAt(request, this.failedAt)
  url = (url: string) => clip(shortUrl(url, this.origin), 140)
  says = (pattern: RegExp) => pattern.test(this.error.message)
}

/** The elements of the page at the failure, with those in shadow roots and frames. */
export const elementsOf = once(({ page }) =>
  page
    ? [...walk(page.document, (node) => (NOT_CONTENT.test(node.name) ? [] : piercing(node)))].filter(
        (node) => isElement(node) && !NOT_CONTENT.test(node.name),
      )
    : [],
)
