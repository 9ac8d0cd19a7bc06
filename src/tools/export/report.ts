import { resolveRun } from '../../store/target.ts'
import { writeOut } from '../out-file.ts'
import type { Handler } from '../tool.ts'
import { buildReport, namedCase } from './report/build.ts'
import type { params } from './tool.ts'

const exportReport: Handler<typeof params> = async ({ target, out, screenshots }, context) => {
  const run = resolveRun(context.store, target)
  const { html, notes, leftOut } = await buildReport(context, run, {
    screenshots,
    start: namedCase(context.store, target),
  })
  const { file, bytes, shown } = writeOut(context, out, `${run.runId}.html`, html)
  return {
    parts: [`Wrote the report of ${run.runId} to ${shown}. It opens in a browser, offline.`, ...notes],
    json: { runId: run.runId, file, bytes, tracesLeftOut: leftOut.traces, screenshotsLeftOut: leftOut.screenshots },
  }
}
export default exportReport
