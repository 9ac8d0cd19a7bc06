import { firstWhere } from '../../trace/binary-search.ts'
import type { Json, TraceEvent } from '../../trace/events.ts'
import { clip, joinWords } from '../../trace/text.ts'

export interface Step
  extends Omit<TraceEvent<'step'>, 'type'>, Pick<TraceEvent<'step-end'>, 'subject' | 'result' | 'aliases'> {
  /** `open` when the trace has no end for it. */
  state: 'passed' | 'failed' | 'open'
  durationMs?: number
  /** Of a live step. They are its last argument. */
  flags?: Record<string, Json>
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

const wordOf = (arg: Json) => (arg && typeof arg === 'string' ? arg : JSON.stringify(arg))

/** A step as it was written, uncut: `click #save --force`, or in a test `click {"force":true}`. */
export function stepText({ name, args, flags }: Pick<Step, 'name' | 'args' | 'flags'>): string {
  const written = Object.entries(flags ?? {}).map(([flag, value]) =>
    joinWords(`--${flag}`, value !== true && wordOf(value)),
  )
  return joinWords(name, ...(flags ? args.slice(0, -1) : args).map(wordOf), ...written)
}

/** A live step's arguments are texts, and then its flags if it has any. */
function flagsIn(args: Json[]): Step['flags'] {
  const last = args.at(-1)
  return last && typeof last === 'object' && !Array.isArray(last) ? last : undefined
}

export function stepsOf(events: readonly TraceEvent[]): Step[] {
  const ends = new Map(eventsOf(events, 'step-end').map((end) => [end.n, end]))
  const failures = new Map(eventsOf(events, 'failure').map((failure) => [failure.step, failure]))
  const isLive = events.some((event) => event.type === 'start' && event.source === 'live')
  const steps = eventsOf(events, 'step').map((event): Step => {
    const { type: _, ...step } = event
    const [end, failure] = [ends.get(step.n), failures.get(step.n)]
    const endedAt = (end ?? failure)?.t
    const flags = isLive ? flagsIn(step.args) : undefined
    return {
      ...step,
      ...(flags && { flags }),
      state: failure ? 'failed' : (end?.state ?? 'open'),
      durationMs: endedAt === undefined ? undefined : Math.max(0, endedAt - step.t),
      label: clip(stepText({ ...step, flags }), 100),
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
