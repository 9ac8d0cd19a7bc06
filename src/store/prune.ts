import { join } from 'node:path'
import { testKey, type RunRecord } from '../trace/run.ts'
import { ageOf, bytesIn, namesIn, remove } from './files.ts'
import { FORGET_AFTER_MS, passingAttempt, type History } from './history.ts'
import { IMPORT_PREFIX, runNumber } from './layout.ts'
import type { Store } from './store.ts'

/** What is known of each ended run, so that pruning need not open them all. */
type Ledger = Record<string, { bytes: number; thinnedAt?: number }>

/** After this many more runs, a thinned run is looked at again: its passes may have been followed by newer ones. */
const RECHECK_AFTER = 10

/** Removes all of a run but its record and the traces that are a test's last pass. False if there is none. */
function thin(dir: string, run: RunRecord, history: History): boolean {
  const kept = new Set<string | undefined>()
  for (const { spec, tests } of run.specs) {
    const known = history.ofSpec(spec)
    for (const test of tests) {
      if (known[testKey(spec, test)]?.lastPass === run.runId) kept.add(passingAttempt(test)?.trace)
    }
  }
  if (!kept.size || Date.now() - run.startedAt > FORGET_AFTER_MS) return false
  for (const name of namesIn(join(dir, 'traces'))) {
    if (!kept.has(name.split('.')[0])) remove(join(dir, 'traces', name))
  }
  remove(join(dir, 'screenshots'))
  return true
}

function isBeingWritten(store: Store, runId: string): boolean {
  const run = store.findRun(runId)
  // A new run's folder comes a moment before its record.
  return run ? run.state === 'running' : ageOf(store.runDir(runId)) < 60_000
}

/** Returns the ids of the runs that were removed whole. `inUse` stay, whatever their size. */
export function prune(
  store: Store,
  history: History,
  limits: { runs: number; megabytes: number },
  inUse: (string | undefined)[],
): string[] {
  const ids = store.runIds()
  if (!ids[0]) return []
  const newest = runNumber(ids[0])
  const known = store.readState<Ledger>('sizes') ?? {}
  const ledger: Ledger = {}
  const removed: string[] = []
  const maxBytes = limits.megabytes * 2 ** 20
  let bytes = 0
  let whole = 0
  function shrink(id: string): void {
    const [dir, run] = [store.runDir(id), store.findRun(id)]
    if (run && thin(dir, run, history)) {
      ledger[id] = { bytes: bytesIn(dir), thinnedAt: newest }
    } else {
      store.discardRun(id)
      delete ledger[id]
      removed.push(id)
    }
  }

  for (const id of ids) {
    const dir = store.runDir(id)
    if (!known[id] && isBeingWritten(store, id)) continue
    const entry = (ledger[id] = known[id] ?? { bytes: bytesIn(dir) })
    const fits = entry.thinnedAt === undefined && whole < limits.runs && bytes + entry.bytes <= maxBytes
    if (fits || id === ids[0] || inUse.includes(id)) whole++
    else if (newest - (entry.thinnedAt ?? -Infinity) >= RECHECK_AFTER) shrink(id)
    bytes += ledger[id]?.bytes ?? 0
  }

  // Last passes outrank whole runs, so room for them comes from the oldest of those first.
  for (const id of ids.slice(1).reverse()) {
    const entry = ledger[id]
    if (bytes <= maxBytes) break
    if (!entry || entry.thinnedAt !== undefined || inUse.includes(id)) continue
    shrink(id)
    bytes -= entry.bytes - (ledger[id]?.bytes ?? 0)
  }

  for (const name of namesIn(store.dir)) {
    if (name.startsWith(IMPORT_PREFIX) && ageOf(join(store.dir, name)) > 3_600_000) remove(join(store.dir, name))
  }
  if (newest % RECHECK_AFTER === 0) history.forgetOldSpecs()
  store.writeState('sizes', ledger)
  return removed
}
