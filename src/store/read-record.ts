import { UserError } from '../platform/errors.ts'
import { isRunning } from '../platform/process-facts.ts'
import { FORMAT_VERSION } from '../trace/events.ts'
import type { RunRecord } from '../trace/run.ts'
import { namesIn, readJson } from './files.ts'
import { recordFile } from './layout.ts'
import { RunWriter } from './writer.ts'

const isAlive = (pid?: number) => !!pid && pid !== process.pid && isRunning(pid)

/** The record in a run's folder, or undefined when it has none. A run whose writer has died reads as crashed. */
export function readRecord(dir: string, runId: string): RunRecord | undefined {
  const writer = RunWriter.at(dir)
  const run = writer?.stored() ?? readJson<RunRecord>(recordFile(dir))
  if (!run && !namesIn(dir).includes('run.json')) return undefined
  if (typeof run?.version === 'number' && run.version !== FORMAT_VERSION) {
    const fix = run.version > FORMAT_VERSION ? 'Update cyscope' : 'Run it again'
    throw new UserError(`Run ${runId} is in format ${run.version}, and this cyscope reads ${FORMAT_VERSION}. ${fix}.`)
  }
  if (!Array.isArray(run?.specs)) throw new UserError(`The record of run ${runId} is damaged. Run it again.`)
  if (run.state !== 'running' || writer || isAlive(run.pid)) return run
  // It may have finished, and its process ended, since it was read.
  const latest = readJson<RunRecord>(recordFile(dir)) ?? run
  return latest.state === 'running' ? { ...latest, state: 'crashed' } : latest
}
