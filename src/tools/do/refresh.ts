import { join } from 'node:path'
import { overwrite } from '../../store/files.ts'
import { cannotWrite } from '../../store/layout.ts'
import type { RunRecord } from '../../trace/run.ts'
import type { Store } from '../../store/store.ts'
import type { Host } from '../host.ts'

/** The sessions' code is loaded only for a run that one of them is writing. */
async function sessionsWriting(host: Host, run: RunRecord) {
  if (run.kind !== 'live' || run.state !== 'running' || run.pid !== process.pid) return undefined
  return host.use((await import('../../live/sessions.ts')).LiveSessions)
}

/** Before a live session's trace is read, adds the page as it is now. */
export async function refreshIfLive(host: Host, run: RunRecord, options?: { state?: boolean }): Promise<void> {
  await (await sessionsWriting(host, run))?.refresh(run.runId, options)
}

/** Returns its file, or the error that says why there is none. */
export function keepImage(store: Store, runId: string, name: string, png: Buffer): string | Error {
  const file = join(store.runDir(runId), `${name}.png`)
  try {
    overwrite(file, [png])
    return file
  } catch (error) {
    return cannotWrite(store.dir, error)
  }
}

/** What a live session shows now. Undefined for any other run. */
export async function screenshotIfLive(host: Host, run: RunRecord) {
  const session = (await sessionsWriting(host, run))?.ofRun(run.runId)
  if (!session) return undefined
  const png = Buffer.from(await session.driver.screenshot(), 'base64')
  return {
    png,
    file: `${run.runId}-now.png`,
    caption: session.log.redactor.text(session.driver.url),
  }
}
