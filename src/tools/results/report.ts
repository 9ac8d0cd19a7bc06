import { formatDuration } from '../../store/timeline/text.ts'
import { fullTitle, totals, type RunRecord } from '../../trace/run.ts'
import type { Reply } from '../reply.ts'
import type { Context } from '../tool.ts'

/** Many MCP clients cut a call at 60 s. */
export const MCP_WAIT_MS = 40_000

function verdictOf(run: RunRecord): [string, Reply['exit']] {
  const { passed, failed } = totals(run.specs)
  if (run.state === 'running') return [`RUNNING: ${passed} passed, ${failed} failed so far`, 0]
  if (run.error) return [`ERROR ${run.error.message}`, 2]
  if (run.state !== 'finished') return [`${run.state.toUpperCase()} after ${passed} passed, ${failed} failed`, 2]
  if (failed) return [`FAILED ${failed} of ${passed + failed}`, 1]
  if (run.incomplete) return [`INCOMPLETE: ${run.incomplete}`, 2]
  return passed ? [`PASSED ${passed}`, 0] : ['NO TEST RAN', 2]
}

export function runReport(run: RunRecord, _context: Context): Reply {
  const [verdict, exit] = verdictOf(run)
  const failures = run.specs.flatMap((spec) => [
    ...(spec.error ? [`${spec.failure} ${spec.spec}\nerror  ${spec.error.name}: ${spec.error.message}`] : []),
    ...spec.tests.flatMap((test) => {
      const error = test.attempts.findLast((attempt) => attempt.error)?.error
      return error ? `${test.failure} ${fullTitle(test)}   ${spec.spec}\nerror  ${error.message}` : []
    }),
  ])
  const head = [verdict, `${formatDuration(run.durationMs)} ${run.mode ?? ''}`.trim(), `run ${run.runId}`]
  return {
    parts: [
      [...head, ...(run.notes ?? [])].join(' · '),
      { data: [run.error?.detail ?? [], failures].flat().join('\n') },
      run.state === 'running' && `more   results ${run.runId} --wait end`,
    ],
    json: run,
    exit,
  }
}
