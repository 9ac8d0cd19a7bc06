import { pathToFileURL } from 'node:url'
import { UserError } from '../../platform/errors.ts'
import { resolveRun } from '../../store/target.ts'
import { buildReport, namedCase } from '../export/report/build.ts'
import { writeOut } from '../out-file.ts'
import type { Handler } from '../tool.ts'
import type { params } from './tool.ts'

/** Keeps one file for all runs, so that reports do not pile up. */
export const show: Handler<typeof params> = async ({ args = [], screenshots }, context) => {
  const { store } = context
  if (args.length > 1) throw new UserError('`show` takes one run or test, such as r12 or f1. Quote a title.')
  const [target] = args
  if (target?.endsWith('.zip')) throw new UserError('`import` that archive first, then `show`.')
  const run = resolveRun(store, target)
  const { html, notes } = await buildReport(context, run, { screenshots, start: namedCase(store, target) })
  const { file } = writeOut(context, undefined, 'show.html', html)
  const url = pathToFileURL(file).href
  return { parts: [`The viewer for ${run.runId}: ${url}`, ...notes], json: { runId: run.runId, file, url }, open: file }
}
