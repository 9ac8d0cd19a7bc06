import { UserError } from '../../platform/errors.ts'
import { perTrace } from '../../store/recent-traces.ts'
import type { Page } from '../../trace/dom/node.ts'
import { pageAt } from '../../trace/dom/replay.ts'
import type { TraceEvent } from '../../trace/events.ts'
import { clip, plural } from '../../trace/text.ts'

/** The step of a trace that a call asks about. */
export interface Moment {
  events: TraceEvent[]
  /** Names the trace in a follow-up call. */
  ref: string
  step: number
  lastStep: number
  failedStep: number | undefined
  page: Page
}

/** What a view adds to the reply. */
export interface View {
  /** The conclusion, on the first line. */
  summary?: string
  /** What came from the page. */
  data?: string
  notes?: (string | false)[]
  json: object
  /** Flags for the calls that go deeper. */
  more?: (string | false)[]
}

export const addressOf = ({ url, title }: Page) => `url    ${clip(url, 300)}${title && `\ntitle  ${clip(title, 200)}`}`

export function checkStep(step: number, { ref, lastStep }: Pick<Moment, 'ref' | 'lastStep'>): number {
  if (Number.isInteger(step) && step <= lastStep) return step
  throw new UserError(`${ref} has ${plural(lastStep, 'step')}, so no step ${step}. \`timeline ${ref}\` lists them.`)
}

const storedPage = perTrace((events, step: number) => pageAt(events, step))

export function momentOf(events: TraceEvent[], ref: string, wanted: number | undefined): Moment {
  let lastStep = 0
  let failedStep: number | undefined
  let firstCaptured: number | undefined
  for (const event of events) {
    if (event.type === 'step') lastStep = Math.max(lastStep, event.n)
    else if (event.type === 'failure') failedStep ??= event.step ?? lastStep
    else if (event.type === 'dom') {
      lastStep = Math.max(lastStep, event.step)
      if (event.full) firstCaptured ??= event.step
    }
  }
  // A live session goes on after a failed check, and its page is the one that is there now.
  if (events[0]?.type === 'start' && events[0].source === 'live') failedStep = undefined
  const step = wanted === undefined ? (failedStep ?? lastStep) : checkStep(wanted, { ref, lastStep })
  const page = storedPage(events, step)
  if (page) return { events, ref, step, lastStep, failedStep, page }
  throw new UserError(
    firstCaptured === undefined
      ? `No page was captured for ${ref}. \`timeline ${ref}\` shows what was.`
      : `No page was captured for ${ref} by step ${step}. The first is at --step ${firstCaptured}.`,
  )
}
