import { UserError } from '../../platform/errors.ts'
import type { Step } from '../../steps/step.ts'
import { verbs } from '../../steps/verbs/index.ts'
import { eventsOf } from '../../store/timeline/steps.ts'
import { variableFor } from '../../steps/run.ts'
import { formatStep } from '../../steps/grammar/format.ts'
import type { TraceEvent } from '../../trace/events.ts'
import { MARKER } from '../../trace/redact/spans.ts'
import { clip } from '../../trace/text.ts'

export const MAX_STEPS = 300

/** A step as it went in a session. A secret in `args` is one of the values of `env`. */
export interface Done extends Step, Pick<TraceEvent<'step-end'>, 'selector' | 'through' | 'subject'> {
  n: number
  from: number
  to: number
  failed: boolean
  /** The step as the trace has it, which holds no secret. */
  label: string
}

/** What happened in a session. */
export interface Take {
  events: TraceEvent[]
  steps: Done[]
  /** The steps after the one that failed. */
  unrun?: Step[]
  /** By name, what the steps read from the environment. Undefined for a secret that only the session knew. */
  variables: Map<string, string | undefined>
}

/** Cypress gives `CYPRESS_PIN` to a spec as `PIN`. */
export const cypressName = (variable: string) => variable.replace(/^cypress_(?=.)/i, '')

export const kindOf = ({ verb }: Step) => verbs.get(verb)?.kind

function stepOf({ name, args }: TraceEvent<'step'>): Step {
  const flags = args.find((arg) => typeof arg === 'object') as Step['flags']
  return { verb: name, args: args.filter((arg) => typeof arg === 'string'), flags }
}

/** Turns each redacted part into a variable whose value is a stand-in. */
function withVariables(step: Step, taken: Take['variables']): Step {
  const env: Record<string, string> = {}
  const verb = verbs.get(step.verb)
  const isTyped = verb?.kind !== 'session' && verb?.types && step.args.at(-1) === MARKER
  const replace = (text: string) =>
    text.replaceAll(MARKER, () => {
      const wanted = isTyped ? variableFor(step) : 'CYSCOPE_SECRET'
      let name = wanted
      // What is typed into one field twice is taken to be the same.
      for (let count = 2; !isTyped && taken.has(name); count++) name = `${wanted}_${count}`
      taken.set(name, taken.get(name))
      return (env[name] = `\0${name}\0`)
    })
  const flags = Object.entries(step.flags ?? {}).map(([name, value]) => [name, value === true || replace(value)])
  return { ...step, args: step.args.map(replace), flags: Object.fromEntries(flags), env }
}

/** `remembered` is the session's last passed steps with their secrets, which only a session that is open has. */
export function takeOf(events: TraceEvent[], remembered: Step[] = []): Take {
  const ends = new Map(eventsOf(events, 'step-end').map((end) => [end.n, end]))
  const traced = eventsOf(events, 'step')
    .filter(({ n }) => ends.has(n))
    .sort((a, b) => a.n - b.n)
  if (traced.length > MAX_STEPS) {
    throw new UserError(
      `A spec is made from at most ${MAX_STEPS} steps, and these are ${traced.length}. Keep a part with \`do "save NAME --last N"\`, and export that flow.`,
    )
  }
  const repeatable = traced.filter((each) => ends.get(each.n)!.state === 'passed' && kindOf(stepOf(each)) !== 'read')
  const known = new Map(remembered.map((step, index) => [repeatable.at(index - remembered.length), step]))
  const variables: Take['variables'] = new Map(remembered.flatMap(({ env }) => Object.entries(env ?? {})))
  const steps = traced.map((event): Done => {
    const { t: to, state, selector, through, subject } = ends.get(event.n)!
    const shown = stepOf(event)
    const original = known.get(event)
    const isUsed = state === 'passed' ? kindOf(shown) !== 'read' : event === traced.at(-1)
    const step = original?.verb === shown.verb ? original : isUsed ? withVariables(shown, variables) : shown
    const label = clip(kindOf(shown) ? formatStep(shown) : shown.verb, 120)
    return { ...step, n: event.n, from: event.t, to, failed: state === 'failed', selector, through, subject, label }
  })
  return { events, steps, variables }
}
