import { shownText } from '../../store/dom/text.ts'
import { entryText, timelineOf, type Timeline } from '../../store/timeline/entries.ts'
import { outcomeOf } from '../../store/timeline/lines.ts'
import type { NetRequest } from '../../store/timeline/requests.ts'
import type { Step } from '../../store/timeline/steps.ts'
import type { Page } from '../../trace/dom/node.ts'
import { pageAt } from '../../trace/dom/replay.ts'
import type { TraceEvent } from '../../trace/events.ts'
import { without } from '../../trace/multiset.ts'
import { clip, formatDuration, listOf, shortUrl, withoutOrigin } from '../../trace/text.ts'
import { withoutNumbers } from '../message.ts'
import { jsonOf } from '../scene/calls.ts'
import { endpointOf, isApiCall } from '../scene/endpoints.ts'
import { isTelemetry } from '../scene/noise.ts'
import { differences, leavesOf, showValue, type Difference } from '../values.ts'
import { quote } from '../words.ts'

/** What differs between a failed attempt and a passed one. Each text tells of the failed one first. */
export interface Comparison {
  /** The first step that went another way. */
  parting?: { step: number; stepThen?: number; text: string }
  requests: { text: string; request?: number }[]
  console: string[]
  dom: string[]
}

const outcomeOfStep = ({ state, subject }: Step) =>
  [state === 'failed' ? 'failed' : '', subject ? `found ${subject.count}` : ''].filter(Boolean).join(', ') || 'passed'

function partingOf(failed: Step[], passed: Step[]): Comparison['parting'] {
  for (const [index, step] of failed.entries()) {
    const other = passed[index]
    if (!other) return { step: step.n, text: `step ${step.n} (${step.label}) did not run then` }
    // Typed text and URLs often hold a timestamp or a random id.
    if (step.name !== other.name || (step.state === 'failed' && step.label !== other.label)) {
      return { step: step.n, stepThen: other.n, text: `step ${step.n} is ${step.label}, and was ${other.label}` }
    }
    if (step.state === 'failed' || (step.subject && other.subject && step.subject.count !== other.subject.count)) {
      return {
        step: step.n,
        stepThen: other.n,
        text: `step ${step.n} (${step.label}) ${outcomeOfStep(step)}; then it ${outcomeOfStep(other)}`,
      }
    }
  }
}

const kindOf = (value: unknown) => (value === null ? 'null' : Array.isArray(value) ? 'empty list' : typeof value)
const shapeOf = (request: NetRequest) => [
  ...new Set(
    leavesOf(jsonOf(request)).map(([path, value]) => `${path.replace(/\[\d+\]/g, '[]') || 'body'} (${kindOf(value)})`),
  ),
]
const VOLATILE = /(?:^|[._])(?:id|uuid|etag|nonce|ts|time|timestamp|date)$|(?:Id|At|_at)$/

function bodyChange(now: NetRequest, then: NetRequest): string | undefined {
  if (jsonOf(now) === undefined || jsonOf(then) === undefined) return undefined
  const [gained, lost] = [without(shapeOf(now), shapeOf(then)), without(shapeOf(then), shapeOf(now))]
  if (gained.length || lost.length) {
    return `changed shape: ${[lost.length && `lost ${listOf(lost, 3)}`, gained.length && `gained ${listOf(gained, 3)}`].filter(Boolean).join('; ')}`
  }
  const changed = differences(jsonOf(then), jsonOf(now)).filter(({ path }) => !VOLATILE.test(path))
  const show = ({ path, expected, actual }: Difference) =>
    `${path} is ${showValue(actual, 50)}, was ${showValue(expected, 50)}`
  return changed.length ? `has other values: ${listOf(changed, 2, show)}` : undefined
}

export const comparableCalls = ({ requests }: Timeline) =>
  requests.filter(
    (each) =>
      (isApiCall(each) || each.kind === 'document' || (each.kind === 'script' && each.failed)) &&
      !isTelemetry(each.url.split('?')[0]!),
  )

const MAX_CALLS_PER_ENDPOINT = 200

function requestChanges(failed: Timeline, passed: Timeline, untilStep: number): Comparison['requests'] {
  const waiting = Map.groupBy(comparableCalls(passed), endpointOf)
  for (const calls of waiting.values()) calls.splice(MAX_CALLS_PER_ENDPOINT)
  const name = ({ method, url }: NetRequest, { origin }: Timeline) => `${method} ${clip(shortUrl(url, origin), 100)}`
  const changes: Comparison['requests'] = []
  let previous: [NetRequest, NetRequest] | undefined
  for (const call of comparableCalls(failed)) {
    const other = waiting.get(endpointOf(call))?.shift()
    const add = (text: string | false | undefined) =>
      text && changes.push({ text: `${name(call, failed)} ${text}`, request: call.n })
    if (!other) add(!waiting.has(endpointOf(call)) && `${outcomeOf(call)} was not sent then`)
    else if (outcomeOf(call) !== outcomeOf(other))
      add(!other.pending && !other.cancelled && `is ${outcomeOf(call)}, was ${outcomeOf(other)}`)
    else {
      const [took = 0, tookThen = 0] = [call.durationMs, other.durationMs]
      add(
        bodyChange(call, other) ??
          (took > tookThen * 3 + 300 && `took ${formatDuration(took)}, was ${formatDuration(tookThen)}`),
      )
      const isSwapped =
        previous && previous[0].answeredAt! - call.answeredAt! > 20 && other.answeredAt! - previous[1].answeredAt! > 20
      add(isSwapped && `was answered before ${name(previous![0], failed)}, and then after it`)
      previous = [call, other]
    }
  }
  const sent = new Set(comparableCalls(failed).map(endpointOf))
  for (const [endpoint, [call]] of waiting) {
    if (call && !sent.has(endpoint) && (call.step ?? 0) <= untilStep)
      changes.push({ text: `${name(call, passed)} was sent then, and not now` })
  }
  return changes
}

/** Errors and warnings, of the console and of the command log, by what makes them the same. */
export const complaintsIn = ({ entries }: Timeline) =>
  new Map(
    entries
      .filter(({ track, level, event }) =>
        event?.type === 'note'
          ? /warn/i.test(event.name + event.message)
          : (track === 'errors' || track === 'console') && (level === 'error' || level === 'warn'),
      )
      .map((entry) => [withoutNumbers(entryText(entry)), clip(entryText(entry), 160)]),
  )

function domChanges(now: Page | undefined, then: Page | undefined): string[] {
  if (!now || !then) return []
  const linesOf = (page: Page) => shownText(page, page.document, 50_000).split('\n')
  const [lines, oldLines] = [linesOf(now), linesOf(then)]
  const [path, oldPath] = [withoutOrigin(now.url), withoutOrigin(then.url)]
  const show = (lead: string, found: string[]) =>
    found.length ? [`${lead} ${listOf(found, 3, (line) => quote(line, 60))}`] : []
  return [
    ...(withoutNumbers(path) === withoutNumbers(oldPath)
      ? []
      : [`the URL is ${clip(path, 100)}, was ${clip(oldPath, 100)}`]),
    ...show('only now on screen:', without(lines, oldLines)),
    ...show('only then on screen:', without(oldLines, lines)),
  ]
}

export function compareTraces(
  failed: readonly TraceEvent[],
  passed: readonly TraceEvent[],
  withDom = true,
): Comparison {
  const [now, then] = [timelineOf(failed), timelineOf(passed)]
  const failedInHook = now.steps.some(({ hook, state }) => hook === 'before all' && state === 'failed')
  // A `before all` hook is in the trace only of the attempt that happened to come first.
  const isCompared = ({ hook }: Step) => hook !== 'before all' || failedInHook
  const [steps, oldSteps] = [now.steps.filter(isCompared), then.steps.filter(isCompared)]
  const parting = partingOf(steps, oldSteps)
  const index = steps.findIndex(({ state }) => state === 'failed')
  const [last, lastThen] = [steps.at(index)?.n ?? Infinity, oldSteps.at(index)?.n ?? Infinity]
  const usual = complaintsIn(then)
  return {
    parting,
    requests: requestChanges(now, then, lastThen),
    console: [...complaintsIn(now)].flatMap(([key, text]) => (usual.has(key) ? [] : text)),
    dom: withDom ? domChanges(pageAt(failed, last), pageAt(passed, lastThen)) : [],
  }
}
