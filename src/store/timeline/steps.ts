import { firstWhere } from '../../trace/binary-search.ts'
import type { Json, TraceEvent } from '../../trace/events.ts'
import { clip, joinWords } from './text.ts'

export interface Step
  extends Omit<TraceEvent<'step'>, 'type'>, Pick<TraceEvent<'step-end'>, 'subject' | 'result' | 'aliases'> {
  /** `open` when the trace has no end for it. */
  state: 'passed' | 'failed' | 'open'
  durationMs?: number
  /** Such as `get [data-cy=row]`. */
  label: string
}

/** The events of one type, in the order of their times, which is not always the order they were written in. */
export function eventsOf<Type extends TraceEvent['type']>(
  events: readonly TraceEvent[],
  type: Type,
): TraceEvent<Type>[] {
  return events.filter((event) => event.type === type).sort((a, b) => a.t - b.t) as unknown as TraceEvent<Type>[]
}

export const stepLabel = (name: string, args: Json[], max = 100) =>
  clip(joinWords(name, ...args.map((arg) => (arg && typeof arg === 'string' ? arg : JSON.stringify(arg)))), max)

export function stepsOf(events: readonly TraceEvent[]): Step[] {
  const ends = new Map(eventsOf(events, 'step-end').map((end) => [end.n, end]))
  const failures = new Map(eventsOf(events, 'failure').map((failure) => [failure.step, failure]))
  const steps = eventsOf(events, 'step').map((event): Step => {
    const { type: _, ...step } = event
    const [end, failure] = [ends.get(step.n), failures.get(step.n)]
    const endedAt = (end ?? failure)?.t
    return {
      ...step,
      state: failure ? 'failed' : (end?.state ?? 'open'),
      durationMs: endedAt === undefined ? undefined : Math.max(0, endedAt - step.t),
      label: stepLabel(step.name, step.args),
      subject: end?.subject,
      result: end?.result,
      aliases: end?.aliases,
    }
  })
  return steps.sort((a, b) => a.n - b.n)
}

/** The step that had begun last by that time. Undefined before the first. */
export const stepAt = (steps: readonly Step[], t: number): Step | undefined =>
  steps[firstWhere(steps.length, (index) => steps[index]!.t > t) - 1]
