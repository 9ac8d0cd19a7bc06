import { UserError } from '../../../platform/errors.ts'
import { presentOf, resolveTarget, traceOf, type Target } from '../../../store/target.ts'
import { timelineOf, type Entry, type Timeline } from '../../../store/timeline/entries.ts'
import { pageAt } from '../../../trace/dom/replay.ts'
import type { TestError } from '../../../trace/events.ts'
import type { Cause } from '../../../viewer/data.ts'
import { viewportOf } from '../../../viewer/viewport.ts'
import { refreshIfLive } from '../../do/refresh.ts'
import { flagOf } from '../../flags.ts'
import { filtersOf } from '../../timeline/filters.ts'
import type { ArgsOf, Context } from '../../tool.ts'
import { causesOf } from '../report/insights.ts'
import { WINDOW, type params } from '../tool.ts'

/** What a bundle is written from, all of it redacted. */
export interface Evidence extends Target {
  timeline: Timeline
  /** Those inside the window. */
  entries: Entry[]
  /** The flags that chose the window, or '' for the whole trace. */
  window: string
  error?: TestError
  causes: Cause[]
  /** Where the page was last. */
  page?: string
  viewport?: { width: number; height: number }
}

export async function gather(args: ArgsOf<typeof params>, { store, host, env }: Context): Promise<Evidence> {
  const stored = resolveTarget(store, args)
  const { run } = stored
  await refreshIfLive(host, run)
  // The settings may name more secrets now than when it was recorded.
  const redactor = store.secrets.redactor(env)
  const { spec, test, attempt } = stored
  const target = { ...stored, ...redactor.data({ run: { ...run, specs: [] }, spec, test, attempt }) }
  const known = target.attempt?.error ?? (test ? undefined : target.spec?.error)
  // An error is worth a bundle even when nothing was captured.
  const events = known && !attempt?.trace ? [] : redactor.data(traceOf(store, stored))
  const timeline = timelineOf(events)

  const isLive = run.kind === 'live'
  const now = presentOf(run, events)
  const given = WINDOW.flatMap((name) => (args[name] === undefined ? [] : [[name, args[name]] as const]))
  const filters = filtersOf(Object.fromEntries(given), timeline, { now, isLive })
  const entries = timeline.entries.filter((entry) => filters.every((isInside) => isInside(entry)))
  if (given.length && !entries.length)
    throw new UserError(`Nothing happened in that window. \`timeline ${stored.ref}\` shows when things did.`)

  const failure = entries.findLast(({ event }) => event?.type === 'failure')?.event
  const last = entries.at(-1)?.stepNumber ?? Infinity
  const shown = pageAt(events, last)
  return {
    ...target,
    timeline,
    entries,
    window: redactor.text(given.map(([name, value]) => `${flagOf(name)} ${value}`).join(' ')),
    error: known ?? (failure?.type === 'failure' ? failure.error : undefined),
    causes: known || failure ? redactor.data(causesOf(store, stored)) : [],
    page: shown?.url,
    viewport: shown && viewportOf(shown),
  }
}
