import { mkdirSync, readdirSync, readFileSync, existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { UserError } from '../platform/errors.ts'
import { FORMAT_VERSION, type TraceEvent } from '../trace/events.ts'
import type { RunRecord } from '../trace/run.ts'
import { RunWriter } from './writer.ts'

/** The runs that a project has stored in `.cyscope/`. */
export class Store {
  readonly dir: string

  constructor(readonly root: string) {
    this.dir = join(root, '.cyscope')
  }

  /** Newest first. */
  runIds(): string[] {
    const runs = join(this.dir, 'runs')
    return existsSync(runs) ? readdirSync(runs).sort((a, b) => Number(b.slice(1)) - Number(a.slice(1))) : []
  }

  /** Starts a run and makes it the one that readers use by default. */
  createRun(kind: RunRecord['kind']): RunWriter {
    const runId = `r${Number(this.runIds()[0]?.slice(1) ?? 0) + 1}`
    const dir = join(this.dir, 'runs', runId)
    mkdirSync(dir, { recursive: true })
    writeFileSync(join(this.dir, '.gitignore'), '*\n!flows/\n!flows/**\n')
    const startedAt = Date.now()
    const version = FORMAT_VERSION
    return new RunWriter(dir, { version, runId, kind, state: 'running', startedAt, durationMs: 0, specs: [] })
  }

  /** The run with that id, or the one used last. */
  readRun(runId = this.runIds()[0]): RunRecord {
    if (!runId) throw new UserError('Nothing is recorded yet. Start with `run`.')
    return JSON.parse(readFileSync(join(this.dir, 'runs', runId, 'run.json'), 'utf8'))
  }

  readTrace(runId: string, trace: string): TraceEvent[] {
    const text = readFileSync(join(this.dir, 'runs', runId, `${trace}.jsonl`), 'utf8')
    return text
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
  }

  readBlob(runId: string, blob: string): Buffer {
    return readFileSync(join(this.dir, 'runs', runId, blob))
  }
}
