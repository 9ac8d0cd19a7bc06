import { basename } from 'node:path'
import type { Store } from '../../../store/store.ts'
import { namesTest, resolveTarget } from '../../../store/target.ts'
import { plural } from '../../../trace/text.ts'
import { totals, type RunRecord, type SpecResult, type TestResult } from '../../../trace/run.ts'
import type { Case, Report } from '../../../viewer/data.ts'
import { refreshIfLive } from '../../do/refresh.ts'
import type { Context } from '../../tool.ts'
import { Contents } from './contents.ts'
import { Insights } from './insights.ts'

/** A browser takes seconds to open a larger file. Past this, traces are left out: those of passed tests first. */
const MAX_BYTES = 200e6

interface Entry {
  shown: Case
  spec?: SpecResult
  test?: TestResult
}

function entriesOf(run: RunRecord): Entry[] {
  if (run.kind === 'live') {
    const whole = { state: 'passed', durationMs: run.durationMs } as const
    const title = [run.exploration ? 'Exploration' : 'Live session']
    return [{ shown: { id: run.runId, title, ...whole, attempts: [{ ...whole, trace: run.trace }] } }]
  }
  return run.specs.flatMap((spec) => {
    const { failure, error, durationMs } = spec
    const entries: Entry[] = spec.tests.map((test) => ({
      shown: { ...structuredClone(test), spec: spec.spec },
      spec,
      test,
    }))
    if (!failure) return entries
    const whole = { state: 'failed', durationMs } as const
    const attempts = [{ ...whole, error, missing: 'The spec failed as a whole, so there is no trace.' }]
    return [
      ...entries,
      { shown: { id: failure, failure, title: [spec.spec], spec: spec.spec, ...whole, attempts }, spec },
    ]
  })
}

/** The id of the case that a target names, unless it names a whole run. */
export function namedCase(store: Store, target = ''): string | undefined {
  if (!namesTest(target)) return undefined
  const { spec, test } = resolveTarget(store, { target })
  return test?.id ?? spec?.failure
}

/** The viewer with one run in it. `notes` say what is not in it. */
export async function buildReport(
  context: Context,
  run: RunRecord,
  options: { screenshots?: boolean; start?: string },
) {
  const { screenshots: withScreenshots, start } = options
  const { store, root, env, host, signal } = context
  await refreshIfLive(host, run)
  const redactor = store.secrets.redactor(env)
  const contents = new Contents(store, run, redactor)
  const insights = new Insights(store, run)
  const entries = entriesOf(run)
  const leftOut = { traces: 0, screenshots: 0 }

  for (const { shown, spec, test } of entries.toSorted((a, b) => Number(!a.shown.failure) - Number(!b.shown.failure))) {
    // Other calls to the daemon get their turn.
    await new Promise(setImmediate)
    signal.throwIfAborted()
    const hasRoom = contents.file.bytes < MAX_BYTES
    for (const attempt of shown.attempts) {
      const { trace, screenshots = [] } = attempt
      attempt.screenshots = withScreenshots && hasRoom ? contents.addScreenshots(screenshots) : []
      leftOut.screenshots += screenshots.length - attempt.screenshots.length
      if (!trace) continue
      attempt.trace = hasRoom ? contents.addTrace({ run, spec, attempt }) : undefined
      if (attempt.trace) continue
      attempt.missing = hasRoom ? 'Its trace was pruned or is damaged.' : 'Its trace was left out of a full report.'
      leftOut.traces++
    }
    const { lastPass, ...found } = insights.of({ run, spec, test })
    Object.assign(shown, found)
    const trace = hasRoom && lastPass && contents.addTrace(lastPass)
    if (trace) shown.lastPass = { runId: lastPass.run.runId, startedAt: lastPass.run.startedAt, trace }
  }

  const { specs, pid: _, request: __, trace: ___, ...facts } = run
  const report: Report = {
    project: basename(root),
    start,
    run: facts,
    counts: totals(specs),
    cases: entries.map(({ shown }) => shown),
  }
  const why = withScreenshots ? 'they are gone, or past 200 MB' : 'pixels cannot be redacted; --screenshots adds them'
  return {
    html: contents.file.finish('viewer', redactor.data(report)),
    leftOut,
    notes: [
      run.kind === 'test' && run.state === 'running' && 'The run has not ended, so this is a part of it.',
      leftOut.traces > 0 && `${plural(leftOut.traces, 'trace')} left out: gone, or past the report's 200 MB.`,
      leftOut.screenshots > 0 && `${plural(leftOut.screenshots, 'screenshot')} left out: ${why}.`,
    ],
  }
}
