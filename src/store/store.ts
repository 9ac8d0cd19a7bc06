import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { messageOf, UserError } from '../platform/errors.ts'
import { readSettings } from '../platform/settings.ts'
import { FORMAT_VERSION, type TraceEvent } from '../trace/events.ts'
import { testKey, type Attempt, type RunRecord, type SpecResult, type TestResult } from '../trace/run.ts'
import { ifPresent, namesIn, readJson, remove, replaceFile } from './files.ts'
import { History, passingAttempt, type HistoryEntry } from './history.ts'
import { blobFile, cannotWrite, claimRunId, isRunId, prepareStore, runNumber, STORE_FOLDER } from './layout.ts'
import { finishSweep, hasStandby, isSweepOwed } from './owed-sweep.ts'
import { prune } from './prune.ts'
import { readRecord } from './read-record.ts'
import { RecentTraces } from './recent-traces.ts'
import { ProjectSecrets } from './secrets.ts'
import { sweptInMemory, type Cleaner } from './sweeper.ts'
import { parseEvents, TraceFile, unpack } from './trace-file.ts'
import { RunWriter } from './writer.ts'

/** The runs that a project has stored in `.cyscope/`. */
export class Store {
  readonly dir: string
  readonly secrets: ProjectSecrets
  readonly #history: History
  readonly recent = new RecentTraces()

  constructor(readonly root: string) {
    this.dir = join(root, STORE_FOLDER)
    this.secrets = new ProjectSecrets(root)
    this.#history = new History(join(this.dir, 'history'))
  }

  runDir = (runId: string) => join(this.dir, 'runs', runId)

  /** Newest first. */
  runIds(): string[] {
    const ids = namesIn(join(this.dir, 'runs')).filter(isRunId)
    return ids.sort((a, b) => runNumber(b) - runNumber(a))
  }

  /** Starts a run and, unless it is a `spare` that may be discarded, makes it the one that readers use by default. */
  createRun(kind: RunRecord['kind'], { spare = false } = {}): RunWriter {
    // Throws when the settings are faulty: recording without their `secrets` would store what they name.
    readSettings(this.root)
    const redactor = this.secrets.redactor()
    let runId: string | undefined
    try {
      prepareStore(this.dir)
      runId = claimRunId(this.dir)
      const start = { pid: process.pid, startedAt: Date.now(), durationMs: 0, specs: [] }
      const record: RunRecord = { version: FORMAT_VERSION, runId, kind, state: 'running', ...start }
      const writer = new RunWriter(this.runDir(runId), record, redactor, {
        onSecrets: (values) => this.secrets.remember(values),
        onSource: this.secrets.recaller(redactor),
        onFinish: (stored) => this.addToHistory(stored),
      })
      if (!spare) this.markUsed(runId)
      return writer
    } catch (error) {
      if (runId) this.discardRun(runId)
      throw cannotWrite(this.dir, error)
    }
  }

  markUsed(runId: string): void {
    if (this.readState('used') !== runId) this.writeState('used', runId)
  }

  discardRun(runId: string): void {
    if (!isRunId(runId)) return
    RunWriter.at(this.runDir(runId))?.abandon()
    remove(this.runDir(runId))
  }

  /** For a run that this process is writing: why some of its evidence is not on the disk. */
  lossNote = (runId: string) => RunWriter.at(this.runDir(runId))?.lossNote

  /** The run with that id, or the one used last. */
  readRun(runId?: string): RunRecord {
    const run = runId ? this.#load(runId) : (this.#load(this.readState('used') ?? '') ?? this.lastRun())
    if (run) return run
    const ids = this.runIds()
    if (!ids.length) throw new UserError('Nothing is recorded yet. Start with `run`.')
    const missing = runId ? `There is no run ${runId}; old runs are pruned` : 'No stored run can be read'
    throw new UserError(`${missing}. The newest: ${ids.slice(0, 5).join(', ')}.`)
  }

  /** Undefined when it is gone or cannot be read. */
  findRun(runId: string): RunRecord | undefined {
    try {
      return this.#load(runId)
    } catch {
      return undefined
    }
  }

  lastRun(kind?: RunRecord['kind']): RunRecord | undefined {
    for (const id of this.runIds()) {
      const run = this.findRun(id)
      if (run && run.kind === (kind ?? run.kind)) return run
    }
  }

  #load(runId: string): RunRecord | undefined {
    const dir = this.runDir(runId)
    const run = isRunId(runId) ? readRecord(dir, runId) : undefined
    if (!run || RunWriter.at(dir) || !isSweepOwed(dir)) return run
    const { redactor, teach } = this.secrets.recovering()
    teach(JSON.stringify(run))
    try {
      if (run.state !== 'running' && !hasStandby(dir)) finishSweep(dir, redactor, teach)
    } catch {
      // On a disk that cannot be written to, each read is swept in memory.
    }
    return redactor.data(run)
  }

  /** Has a trace or blob swept before it is read. Where that cannot be done on the disk, gives what does it in memory. */
  #sweepOrCleaner(runId: string, name: string): Cleaner | undefined {
    const writer = RunWriter.at(this.runDir(runId))
    if (writer) return writer.sweep(name) ? undefined : { redactor: writer.redactor }
    return isSweepOwed(this.runDir(runId)) ? this.secrets.recovering() : undefined
  }

  #traceFile = (runId: string, trace: string) =>
    RunWriter.at(this.runDir(runId))?.traceFile(trace) ?? new TraceFile(this.runDir(runId), trace)

  /** The JSON lines of a trace, or undefined when it is gone. */
  readTraceLines(runId: string, trace: string): Buffer | undefined {
    const cleaner = this.#sweepOrCleaner(runId, trace)
    try {
      const lines = this.#traceFile(runId, trace).read()
      return lines && cleaner ? sweptInMemory(lines, 'trace', cleaner) : lines
    } catch (error) {
      throw new UserError(`A trace of run ${runId} is damaged (${messageOf(error)}). Run it again.`)
    }
  }

  /** Other readers may get the same events, so none may change them. */
  readTrace(runId: string, trace: string): TraceEvent[] {
    const read = () => this.#parseTrace(runId, trace)
    if (this.#sweepOrCleaner(runId, trace)) return read().events
    return this.recent.get(`${trace} of run ${runId}`, this.#traceFile(runId, trace).stamp(), read)
  }

  #parseTrace(runId: string, trace: string) {
    const lines = this.readTraceLines(runId, trace)
    if (!lines) throw new UserError(`That trace of run ${runId} was pruned, deleted or never written. Run it again.`)
    const text = lines.toString()
    const events = parseEvents(text)
    if (text && !text.endsWith('\n')) events.push({ type: 'cut', t: events.at(-1)?.t ?? 0 })
    return { events, bytes: lines.length }
  }

  readBlob(runId: string, blob: string): Buffer {
    const cleaner = this.#sweepOrCleaner(runId, blob)
    const bytes = /^\w+$/.test(blob) && ifPresent(() => readFileSync(blobFile(this.runDir(runId), blob)))
    if (!bytes) throw new UserError(`Run ${runId} no longer has a file that its page loaded.`)
    try {
      return cleaner ? sweptInMemory(unpack(bytes), 'blob', cleaner) : unpack(bytes)
    } catch (error) {
      throw new UserError(`A file that the page of run ${runId} loaded is damaged (${messageOf(error)}). Run it again.`)
    }
  }

  addToHistory(run: RunRecord): void {
    this.#history.add(run)
  }

  /** A test's results by its `testKey`, newest first. Their runs may be pruned. */
  history(key: string): HistoryEntry[] {
    return this.#history.ofTest(key)?.entries ?? []
  }

  /** As `history`, for all the tests of a spec at the cost of one. */
  historyOfSpec = (spec: string) => this.#history.ofSpec(spec)

  histories(): Map<string, HistoryEntry[]> {
    const tests = this.#history.all().flatMap((spec) => Object.entries(spec.tests))
    return new Map(tests.map(([key, { entries }]) => [key, entries]))
  }

  /** The newest pass of a test that still has its trace. With `before`, the newest in a run older than that. */
  lastPass(key: string, before?: string): LastPass | undefined {
    const { entries = [], lastPass } = this.#history.ofTest(key) ?? {}
    const passes = entries.filter(({ state }) => state === 'passed').map(({ runId }) => runId)
    for (const runId of new Set(lastPass ? [...passes, lastPass] : passes)) {
      const run = before && runNumber(runId) >= runNumber(before) ? undefined : this.findRun(runId)
      for (const spec of run?.specs.filter(({ spec }) => key.startsWith(`[${JSON.stringify(spec)}`)) ?? []) {
        const test = spec.tests.findLast((each) => testKey(spec.spec, each) === key && passingAttempt(each))
        const attempt = test && passingAttempt(test)
        if (!attempt || !new TraceFile(this.runDir(runId), attempt.trace!).exists()) continue
        return { run: run!, spec, test, attempt, ref: `${runId}:${test.id}` }
      }
    }
  }

  /** Milliseconds by spec, from the last time each ran whole. */
  specDurations(): Map<string, number> {
    const timed = this.#history.all().filter(({ durationMs }) => durationMs !== undefined)
    return new Map(timed.map(({ spec, durationMs }) => [spec, durationMs!]))
  }

  /** Applies the `retention` settings and returns the runs that it removed. It never throws. */
  prune(): string[] {
    this.secrets.forgetOldest()
    try {
      return prune(this, this.#history, readSettings(this.root).retention, [this.readState('used')])
    } catch {
      return []
    }
  }

  /** Hides the secrets in a project's source text, also those that only an earlier run has seen. */
  redactSource(text: string): string {
    return this.secrets.redactSource(text)
  }

  #stateFile = (name: string) => join(this.dir, 'state', `${encodeURIComponent(name)}.json`)

  /** Bookkeeping by name. Undefined when there is none or it is damaged. */
  readState<T>(name: string): T | undefined {
    return readJson(this.#stateFile(name))
  }

  /** It is not redacted. False when the disk refused it. */
  writeState(name: string, value: unknown): boolean {
    try {
      prepareStore(this.dir)
      replaceFile(this.#stateFile(name), JSON.stringify(value ?? null))
      return true
    } catch {
      return false
    }
  }
}

/** It is also a `Target`, for `traceOf`. */
export interface LastPass {
  run: RunRecord
  spec: SpecResult
  test: TestResult
  attempt: Attempt
  ref: string
}
