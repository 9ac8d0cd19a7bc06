import type { Step } from '../steps/step.ts'

const MAX_STEPS = 5000
const REDACTED = /\[redacted[^\]]*\]/

/** The parts of `text` that redaction replaced. */
function hiddenParts(text: string, redacted: string): string[] {
  const kept = redacted.split(REDACTED)
  let at = kept[0]!.length
  return kept.slice(1).map((next, index) => {
    const end = index === kept.length - 2 ? text.length - next.length : text.indexOf(next, at + 1)
    const part = text.slice(at, end)
    at = end + next.length
    return part
  })
}

/** The steps that a saved flow repeats. */
export class StepHistory {
  #steps: Step[] = []
  /** The variable that stands for each typed secret. */
  readonly #variables = new Map<string, string>()

  #variableFor(value: string, wanted: string): string {
    const taken = new Set(this.#variables.values())
    let name = wanted
    for (let count = 2; taken.has(name); count++) name = `${wanted}_${count}`
    return this.#variables.getOrInsert(value, name)
  }

  /** `secret` names the variable for the step's last argument, when that was typed into a secret field. */
  add(step: Step, stable: (target: string) => string, secret?: string): void {
    const typed = step.args.at(-1)
    const isFromEnv = Object.values(step.env ?? {}).includes(typed!)
    const env = { ...step.env, ...(secret && typed && !isFromEnv && { [this.#variableFor(typed, secret)]: typed }) }
    const args = step.args.map(stable)
    const within = step.flags?.in
    this.#steps.push({
      verb: step.verb,
      args,
      flags: { ...step.flags, ...(typeof within === 'string' && { in: stable(within) }) },
      env,
    })
    if (this.#steps.length > MAX_STEPS) this.#steps.shift()
  }

  /** Flows are committed, so whatever else is known to be a secret by now becomes a reference too. */
  steps(redact: (text: string) => string): Step[] {
    return this.#steps.map((step) => {
      const texts = [...step.args, ...Object.values(step.flags ?? {}).map(String)]
      const known = Object.values(step.env ?? {})
      const hidden = texts.flatMap((text) => (redact(text) === text ? [] : hiddenParts(text, redact(text))))
      const named = hidden
        .filter((value) => value && !known.includes(value))
        .map((value) => [this.#variableFor(value, 'CYSCOPE_SECRET'), value])
      return { ...step, env: { ...step.env, ...Object.fromEntries(named) } }
    })
  }

  clear(): void {
    this.#steps = []
  }
}
