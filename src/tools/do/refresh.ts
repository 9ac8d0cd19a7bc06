import type { RunRecord } from '../../trace/run.ts'
import type { Host } from '../host.ts'

/** Before a live session's trace is read, adds the page as it is now. Other runs cost nothing. */
export async function refreshIfLive(host: Host, run: RunRecord, options?: { state?: boolean }): Promise<void> {
  if (run.kind !== 'live' || run.state !== 'running' || run.pid !== process.pid) return
  const { LiveSessions } = await import('../../live/sessions.ts')
  await host.use(LiveSessions).refresh(run.runId, options)
}
