import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import type { Draft } from '../../../explore/spec/draft.ts'
import { exceptionsOf, gistOf } from '../../../explore/spec/faults.ts'
import { cypressName, type Take } from '../../../explore/spec/take.ts'
import { UserError } from '../../../platform/errors.ts'
import { insideProject } from '../../../platform/paths.ts'
import type { TestError } from '../../../trace/events.ts'
import { attemptsOf, totals, type RunRecord } from '../../../trace/run.ts'
import { startJob } from '../../run/job.ts'
import type { Context } from '../../tool.ts'

export const RUNS = 3
const MAX_REVISIONS = 10

export interface Trial {
  /** Whether it did as it should in each of the runs: pass, or for a finding fail at its check. */
  isGood: boolean
  /** The runs of the last text. */
  runs: RunRecord[]
  error?: TestError
}

async function runOnce(file: string, take: Take, context: Context): Promise<RunRecord> {
  const { env, signal } = context
  const missing = [...take.variables].filter(([name, value]) => value && env[`CYPRESS_${cypressName(name)}`] !== value)
  const values = Object.fromEntries(missing.map(([name, value]) => [cypressName(name), value]))
  const args = { specs: [file], e2e: true, env: missing.length > 0 ? [JSON.stringify(values)] : undefined }
  const { writer, cancel, done } = await startJob(args, { ...context, progress() {} }, () => false)
  // The session knew a secret by the field that it went into, and this run has only its name.
  const traced = JSON.stringify(take.events.filter(({ type }) => type === 'step'))
  for (const value of take.variables.values())
    if (value && !traced.includes(JSON.stringify(value).slice(1, -1))) writer.redactor.learn(value, 'typed')
  const stop = () => cancel.abort('cancelled')
  if (signal.aborted) stop()
  signal.addEventListener('abort', stop)
  await done.finally(() => signal.removeEventListener('abort', stop))
  const run = writer.stored()
  const { passed, failed } = totals(run.specs)
  if (run.state === 'finished' && passed + failed > 0) return run
  throw new UserError(run.error?.message ?? `Run ${run.runId} ended with no verdict.`, run.error?.detail)
}

/** Also of a test that passed on a retry. */
const errorOf = (run: RunRecord) => run.specs[0]?.error ?? attemptsOf(run).find(({ error }) => error)?.error

function discard(run: RunRecord, { store, root }: Context): void {
  for (const path of attemptsOf(run).flatMap(({ screenshots = [] }) => screenshots))
    rmSync(insideProject(root, path), { force: true })
  store.discardRun(run.runId)
}

/** Runs a draft until it does as it should three times in a row, revising what Cypress sees otherwise than the session did. */
export async function tryDraft(draft: Draft, file: string, take: Take, context: Context): Promise<Trial> {
  const { failing, scenes, login } = draft.plan
  const thrown = exceptionsOf(take.events).filter(({ t }) => t >= scenes.at(-1)!.from)
  let text = draft.render()
  let runs: RunRecord[] = []
  for (let revisions = 0; ;) {
    context.progress(`running the spec, ${runs.length + 1} of ${RUNS}`)
    const run = await runOnce(file, take, context)
    runs.push(run)
    const error = errorOf(run)
    const isOwn = error?.source && file.replaceAll('\\', '/').endsWith(error.source.file)
    const statement = isOwn ? draft.statementAt(error.source!.line) : undefined
    const isTheFault =
      failing &&
      error &&
      !run.specs[0]!.passed &&
      (statement?.step === failing || thrown.some((each) => gistOf(each) && error.message.includes(gistOf(each))))
    if (failing ? isTheFault : !error) {
      if (runs.length === RUNS) return { isGood: true, runs, error }
      continue
    }
    if (!statement || revisions++ === MAX_REVISIONS || readFileSync(file, 'utf8') !== text)
      return { isGood: false, runs, error }
    const isAfterLogin = login && draft.usesSession && (statement.step?.n ?? 0) > login.last.steps.at(-1)!.n
    const needsLogin = isAfterLogin && !statement.derived
    if (!draft.loosen(statement)) {
      if (!needsLogin) return { isGood: false, runs, error }
      // An app that keeps its login in memory loses it when a session is restored.
      draft.usesSession = false
      draft.reset()
    }
    for (const each of runs) discard(each, context)
    runs = []
    writeFileSync(file, (text = draft.render()))
  }
}
