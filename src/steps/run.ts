import { messageOf, UserError } from '../platform/errors.ts'
import { isSensitiveName } from '../trace/sensitive.ts'
import { LAST_ACTION } from './driver.ts'
import { writeFlow } from './flow-files.ts'
import { formatStep } from './grammar/format.ts'
import { StepFailure, type Outcome, type Step } from './step.ts'
import { verbs, type Verb } from './verbs/index.ts'
import { flag, type PageContext, type SessionContext } from './verbs/verb.ts'

const DEFAULT_TIMEOUT_MS = 5000
/** A request that takes longer is reported as open, and `verify` waits on for it. */
const SETTLE_MS = 3000

export interface RunOptions extends Pick<PageContext, 'root' | 'cwd' | 'sessions' | 'signal' | 'baseUrl'> {
  /** How long a step waits for its element or condition. */
  timeoutMs?: number
  /** How long an action waits for what it started. */
  settleMs?: number
  onOutcome?(outcome: Outcome): void
}

/** `text:Password` and `[name=api_key]` give `CYSCOPE_PASSWORD` and `CYSCOPE_API_KEY`. */
export function variableFor({ args }: Step): string {
  const name = args.length > 1 ? /([a-z][\w -]*)\W*$/i.exec(args[0]!.slice(-60))?.[1]?.trim() : undefined
  return `CYSCOPE_${(name && isSensitiveName(name) ? name : 'password').replace(/\W+/g, '_').toUpperCase()}`
}

const withLastArg = (step: Step, text: string): Step => ({ ...step, args: step.args.with(-1, text) })

function failureOf(error: unknown, signal?: AbortSignal): Outcome['failure'] {
  if (signal?.aborted) return { message: 'it was cut short', evidence: [], couldNotRun: true }
  if (error instanceof StepFailure) return { message: error.message, evidence: error.evidence }
  const detail = error instanceof UserError ? error.detail : undefined
  return { message: messageOf(error), evidence: detail ? [detail] : [], couldNotRun: true }
}

async function runOnPage(
  outcome: Outcome,
  verb: Verb & { kind: 'action' | 'check' | 'setup' | 'read' },
  context: SessionContext & RunOptions,
) {
  const { step } = outcome
  const driver = await context.sessions.driver()
  const isAction = verb.kind === 'action'
  function announce(isSecret: boolean) {
    if (outcome.n) return
    if (isSecret) {
      driver.recorder.keepSecret(step.args.at(-1)!, variableFor(step))
      outcome.step = withLastArg(step, '[redacted]')
    }
    outcome.n = driver.recorder.announce(outcome.step)
  }
  const use: PageContext['use'] = (subject) => {
    const isNew = subject.elements[0]?.node !== outcome.subject?.elements[0]?.node
    Object.assign(outcome, { subject }, isNew && driver.selectorOf(subject))
  }
  try {
    const beginning = driver.recorder.begin(step, isAction)
    if (!verb.types) announce(false)
    await beginning
    Object.assign(outcome, await verb.run(step, { ...context, driver, use, announce }))
    if (isAction) await driver.settle(LAST_ACTION, context.settleMs ?? SETTLE_MS)
  } catch (error) {
    outcome.failure = failureOf(error, context.signal)
    // The field was never found, so nothing says that the text is no password.
    if (!outcome.n) outcome.step = withLastArg(step, '…')
    announce(false)
  }
  outcome.effects = await driver.recorder.end(outcome, step, verb.kind)
}

/** Runs steps in order, up to and including the first that fails. It never throws. */
export async function runSteps(steps: Step[], options: RunOptions): Promise<Outcome[]> {
  const outcomes: Outcome[] = []
  const saveFlow: SessionContext['saveFlow'] = (name, done, overwrite) =>
    writeFlow(options.root, name, done.map(formatStep), overwrite)
  for (const step of steps) {
    const verb = verbs.get(step.verb)!
    const started = performance.now()
    const outcome: Outcome = { step, durationMs: 0 }
    const usual = (verb.kind !== 'session' && verb.timeoutMs) || 0
    const timeoutMs = Number(flag(step, 'timeout') ?? Math.max(usual, options.timeoutMs ?? DEFAULT_TIMEOUT_MS))
    const context = { ...options, timeoutMs, saveFlow }
    try {
      options.signal?.throwIfAborted()
      if (step.verb === 'flow') outcome.step = { ...step, args: step.args.slice(0, 1) }
      if (verb.kind === 'session') Object.assign(outcome, await verb.run(step, context))
      else await runOnPage(outcome, verb, context)
    } catch (error) {
      outcome.failure ??= failureOf(error, options.signal)
      if (verb.kind !== 'session' && verb.types && !outcome.n) outcome.step = withLastArg(step, '…')
    }
    outcome.durationMs = Math.round(performance.now() - started)
    outcomes.push(outcome)
    options.onOutcome?.(outcome)
    if (outcome.failure) break
  }
  return outcomes
}
