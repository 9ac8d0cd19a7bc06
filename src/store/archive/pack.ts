import { readFileSync } from 'node:fs'
import { join, posix } from 'node:path'
import { attemptsOf, type RunRecord } from '../../trace/run.ts'
import { ifPresent, namesIn } from '../files.ts'
import type { Store } from '../store.ts'
import { pack } from '../trace-file.ts'
import { zipEntries, type Entries } from './container.ts'

/** A run as one file. Screenshots cannot be redacted, so they go in only when asked for. */
export function packRun(store: Store, stored: RunRecord, withScreenshots: boolean) {
  const run = structuredClone(stored)
  const dir = store.runDir(run.runId)
  const entries: Entries = new Map()
  let screenshotsLeftOut = 0

  for (const holder of [run, ...attemptsOf(run)]) {
    const lines = holder.trace && store.readTraceLines(run.runId, holder.trace)
    if (lines) entries.set(`traces/${holder.trace}.jsonl.gz`, pack(lines))
    else delete holder.trace
  }
  for (const name of namesIn(join(dir, 'blobs'))) {
    if (name.endsWith('.gz')) entries.set(`blobs/${name}`, pack(store.readBlob(run.runId, name.slice(0, -3))))
  }
  for (const attempt of attemptsOf(run)) {
    attempt.screenshots &&= attempt.screenshots.flatMap((path) => {
      const name = `screenshots/${posix.basename(path)}`
      const bytes = withScreenshots && ifPresent(() => readFileSync(join(dir, name)))
      if (bytes) entries.set(name, bytes)
      else screenshotsLeftOut++
      return bytes ? [name] : []
    })
  }
  delete run.pid
  entries.set('run.json', Buffer.from(JSON.stringify(run)))
  return { bytes: zipEntries(entries), screenshotsLeftOut }
}
