// Diagnosing a run takes longer than all the rest of a query, and an ended run gives the same answer each time.
import { writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { settingsFile } from '../platform/settings.ts'
import { stampOf } from '../platform/stamps.ts'
import type { RunRecord } from '../trace/run.ts'
import { readJson } from './files.ts'
import { recordFile } from './layout.ts'
import { isSweepOwed } from './owed-sweep.ts'
import type { Store } from './store.ts'
import { TraceFile } from './trace-file.ts'
import { RunWriter } from './writer.ts'

interface Kept<Report> {
  stamp: string
  sources: [file: string, stamp: string][]
  report: Report
}

export interface ReportMaker<Report> {
  /** Changes with the code that makes the report. */
  version: string
  env: Record<string, string | undefined>
  /** `sources` are the project's files that it read. */
  make(): Promise<{ report: Report; sources: string[] }>
}

function stampOfInputs(store: Store, run: RunRecord): string {
  const dir = store.runDir(run.runId)
  const failed = run.specs.flatMap(({ tests }) => tests.flatMap(({ failure, attempts }) => (failure ? attempts : [])))
  return [
    stampOf(recordFile(dir)),
    stampOf(settingsFile(store.root)),
    store.secrets.stamp(),
    ...failed.map(({ trace }) => trace && new TraceFile(dir, trace).stamp()),
  ].join()
}

/** The report of a run, from its folder if nothing that it was made of has changed since. */
export async function keptReport<Report>(
  store: Store,
  run: RunRecord,
  { version, env, make }: ReportMaker<Report>,
): Promise<Report> {
  const dir = store.runDir(run.runId)
  if (run.state === 'running' || RunWriter.at(dir) || isSweepOwed(dir)) return (await make()).report

  const file = join(dir, 'report.json')
  const since = Date.now()
  const stamp = `${version} ${stampOfInputs(store, run)}`
  const kept = readJson<Kept<Report>>(file)
  const isSame = ([source, then]: [string, string]) => stampOf(resolve(store.root, source)) === then
  if (kept?.stamp === stamp && kept.sources.every(isSame)) return kept.report

  const { report, sources } = await make()
  const toKeep: Kept<Report> = {
    stamp,
    sources: [...new Set(sources)].map((source) => [source, stampOf(resolve(store.root, source), since)]),
    report: store.secrets.redactor({ ...process.env, ...env }).data(report),
  }
  try {
    // Not `replaceFile`, which would bring back the folder of a run that was just pruned. A part of it reads as none.
    writeFileSync(file, JSON.stringify(toKeep))
  } catch {
    // It is made again when it is needed.
  }
  return report
}
