import { setTimeout as sleep } from 'node:timers/promises'
import { totals } from '../../trace/run.ts'
import type { Handler } from '../tool.ts'
import { MCP_WAIT_MS, runReport } from './report.ts'
import type { params } from './tool.ts'

const handler: Handler<typeof params> = async ({ target, wait }, context) => {
  const { store, signal, via } = context
  const deadline = via === 'mcp' ? Date.now() + MCP_WAIT_MS : Infinity
  let run = store.readRun(target)
  while (wait && run.state === 'running' && Date.now() < deadline && !signal.aborted) {
    if (wait === 'failure' && totals(run.specs).failed) break
    await sleep(100)
    run = store.readRun(run.runId)
  }
  return runReport(run, context)
}
export default handler
