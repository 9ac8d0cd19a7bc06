import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { codeOf, messageOf } from '../platform/errors.ts'
import { projectPath } from '../platform/paths.ts'
import type { TestError, TraceEvent } from '../trace/events.ts'
import type { Redactor } from '../trace/redactor.ts'
import { attemptsOf, type RunRecord } from '../trace/run.ts'
import { replaceFile } from './files.ts'
import { blobFile, prepareStore, projectOf, recordFile, screenshotPath } from './layout.ts'
import { OwedSweep } from './owed-sweep.ts'
import { Paced } from './paced.ts'
import { Sweeper } from './sweeper.ts'
import { pack, TraceFile } from './trace-file.ts'

export interface TraceWriter {
  readonly id: string
  /** Redacts the event and puts it on the disk. Allowed after `close`, for a body that comes late. */
  write(event: TraceEvent): void
  /** Stores a stylesheet, image or font once per run, and returns the name for a `resource` event. */
  putBlob(bytes: Uint8Array, mimeType: string): string
  close(): void
}

/** A sweep of less takes a few hundredths of a second. */
const QUICK_SWEEP_BYTES = 2 ** 20
/** Of events that wait in memory for room on the disk. */
const MAX_WAITING_BYTES = 64 * 2 ** 20

const reasonOf = (error: unknown) => (codeOf(error) === 'ENOSPC' ? 'the disk is full' : messageOf(error))

interface Listeners {
  onSecrets(values: string[]): void
  /** Gets source text before it is stored, since it may hold a secret that only an earlier run has seen. */
  onSource(text: string): void
  onFinish(stored: RunRecord): void
}

/**
 * Writes one run. Callers change `record`, which stays unredacted in memory, and then `save` it.
 * No method throws. Events that the disk refuses are tried again, and a note in the record tells of what is not stored.
 */
export class RunWriter {
  static readonly #unfinished = new Map<string, RunWriter>()

  /** The writer in this process of the run in that folder, which a reader asks for what is not yet on the disk. */
  static at = (dir: string) => RunWriter.#unfinished.get(dir)

  readonly #sweeper: Sweeper
  readonly #owed: OwedSweep
  readonly #traces = new Map<string, TraceFile>()
  /** The traces with events that the disk has refused, and why it did. */
  readonly #refused = new Map<TraceFile, string>()
  readonly #saving = new Paced(() => this.#attempt(() => this.#writeRecord()))
  readonly #sweeping = new Paced(() => this.#sweepAll())
  readonly #sources = new Set<string>()
  #screenshots = 0
  #bytes = 0
  #notedRevision = 0
  #sweptRevision = 0
  #loss?: string
  #abandoned = false

  constructor(
    readonly dir: string,
    readonly record: RunRecord,
    readonly redactor: Redactor,
    private readonly listeners: Listeners,
  ) {
    this.#sweeper = new Sweeper(redactor)
    this.#owed = new OwedSweep(dir)
    // The record comes first: a folder without one is taken for a leftover and pruned.
    this.#writeRecord()
    mkdirSync(join(dir, 'traces'), { recursive: true })
    RunWriter.#unfinished.set(dir, this)
  }

  openTrace(): TraceWriter {
    const id = `trace${this.#traces.size + 1}`
    const file = new TraceFile(this.dir, id)
    this.#traces.set(id, file)
    this.#sweeper.addTrace(id, file)
    this.#flush(file)
    let isGivenUp = false
    return {
      id,
      write: (event) => {
        // After a gap, the page's changes would be applied to the wrong page, so nothing follows one.
        isGivenUp ||= this.#refused.keys().reduce((sum, each) => sum + each.waitingBytes, 0) > MAX_WAITING_BYTES
        if (isGivenUp) this.#loss ??= this.#refused.values().next().value
        this.#store(() => {
          this.redactor.learnFrom(event)
          if (isGivenUp) return
          if (event.type === 'failure') this.#noteSource(event.error)
          const line = `${JSON.stringify(this.redactor.data(event))}\n`
          this.#bytes += line.length
          file.add(line)
        })
        this.#flush(file)
        this.#sweepIfBehind()
      },
      putBlob: (bytes, mimeType) => this.#putBlob(bytes, mimeType),
      close: () => {
        // A secret's earlier uses are most likely in its own trace, which need not wait for the others.
        this.sweep(id)
        this.#attempt(() => file.pack())
      },
    }
  }

  /** With the events that the disk has refused so far. */
  traceFile = (id: string) => this.#traces.get(id)

  #flush(file: TraceFile): void {
    const refusal = this.#attempt(() => file.flush())
    if (refusal) this.#refused.set(file, refusal)
    else this.#refused.delete(file)
  }

  #putBlob(bytes: Uint8Array, mimeType: string): string {
    const name = createHash('sha256').update(bytes).digest('hex').slice(0, 24)
    if (this.#sweeper.has(name)) return name
    const file = blobFile(this.dir, name)
    const isText = /^text\/|xml|json|javascript/i.test(mimeType)
    this.#store(() => {
      const text = isText && Buffer.from(bytes).toString()
      if (text) this.#bytes += text.length
      const redacted = text && this.redactor.asset(text)
      replaceFile(file, pack(redacted && redacted !== text ? redacted : bytes))
      this.#sweeper.addBlob(name, file, isText)
    })
    return name
  }

  /** Copies a screenshot into the run, since Cypress empties its own folder. Returns it for `Attempt.screenshots`. */
  keepScreenshot(file: string): string {
    const title = this.redactor.text(basename(file)).replace(/[^\p{L}\p{N}.()-]+/gu, '_')
    // The end says whether it is a failure's, and of which attempt.
    const name = `${++this.#screenshots}-${[...title].slice(-60).join('')}`
    let path = projectPath(projectOf(this.dir), file)
    this.#store(() => {
      replaceFile(join(this.dir, 'screenshots', name), readFileSync(file))
      path = screenshotPath(this.record.runId, name)
    })
    return path
  }

  #learnFromRecord(): void {
    this.redactor.learnNamed(this.record.request)
    for (const { error } of [...this.record.specs, ...attemptsOf(this.record)]) this.#noteSource(error)
  }

  /** Says why some of its evidence is not on the disk. */
  get lossNote(): string | undefined {
    const reason = this.#loss ?? this.#refused.entries().find(([file]) => file.waitingBytes)?.[1]
    return reason && `some evidence was not stored: ${reason}`
  }

  /** The record as readers get it. */
  stored(): RunRecord {
    this.#learnFromRecord()
    const notes = this.lossNote && [...(this.record.notes ?? []), this.lossNote]
    return this.redactor.data({ ...this.record, ...(notes && { notes }) })
  }

  /** In a very large run, the disk gets it a moment later. */
  save(): void {
    this.#saving.request()
    this.#sweepIfBehind()
  }

  finish(state: Exclude<RunRecord['state'], 'running'>, durationMs = Date.now() - this.record.startedAt): void {
    Object.assign(this.record, { state, durationMs })
    delete this.record.pid
    this.#store(() => this.#learnFromRecord())
    this.#noteSecrets()
    this.#sweeping.run()
    this.#owed.dismissStandby()
    for (const file of this.#traces.values()) this.#attempt(() => file.pack())
    for (const file of this.#traces.values()) if (file.waitingBytes) this.#flush(file)
    this.#saving.run()
    if (RunWriter.#unfinished.delete(this.dir)) this.#attempt(() => this.listeners.onFinish(this.stored()))
  }

  /** Stores nothing more, for a run that is being discarded. */
  abandon(): void {
    this.#abandoned = true
    this.#owed.dismissStandby()
    RunWriter.#unfinished.delete(this.dir)
  }

  /** Takes the secrets learned so far out of that trace or blob, before it is read. False if the disk refused. */
  sweep(name: string): boolean {
    this.#sweeper.sweep((write) => this.#attempt(write), name)
    return !this.#sweeper.isBehind(name)
  }

  #noteSource({ codeFrame, message }: Partial<TestError> = {}): void {
    // The message of a spec that does not compile quotes its source.
    for (const text of [codeFrame, message]) {
      if (!text || this.#sources.has(text)) continue
      this.#sources.add(text)
      this.listeners.onSource(text)
    }
  }

  /** Comes before a sweep, and leaves what another process needs to do it if this one is killed. */
  #noteSecrets(): void {
    const learned = this.redactor.learnedSince(this.#notedRevision)
    if (!learned.length) return
    this.#notedRevision = this.redactor.revision
    this.listeners.onSecrets(learned)
    const mayTakeLong = RunWriter.at(this.dir) === this && (this.#bytes > QUICK_SWEEP_BYTES || this.#sweeping.mustWait)
    if (this.#traces.size) this.#attempt(() => this.#owed.add(learned, mayTakeLong))
  }

  #sweepIfBehind(): void {
    if (this.redactor.revision === this.#sweptRevision) return
    this.#noteSecrets()
    if (this.record.state === 'running') this.#sweeping.request()
    else this.#sweeping.run()
  }

  #sweepAll(): void {
    if (this.redactor.revision === this.#sweptRevision) return
    this.#noteSecrets()
    const { revision } = this.redactor
    let isClean = true
    const attempt = (write: () => void) => (isClean = !this.#attempt(write) && isClean)
    this.#sweeper.sweep(attempt)
    if (this.record.specs.length) attempt(() => this.#writeRecord())
    // What the disk kept from being rewritten is still owed, and is tried again.
    if (!isClean) return
    this.#sweptRevision = revision
    this.#attempt(() => this.#owed.settle())
  }

  #writeRecord(): void {
    if (this.#traces.size && !existsSync(this.dir)) this.#restoreFolder()
    replaceFile(recordFile(this.dir), JSON.stringify(this.stored()))
  }

  #restoreFolder(): void {
    this.#loss ??= 'the .cyscope folder was deleted during the run'
    prepareStore(dirname(dirname(this.dir)))
    mkdirSync(join(this.dir, 'traces'), { recursive: true })
  }

  /** For a write that is not tried again. */
  #store(write: () => void): void {
    const refusal = this.#attempt(write)
    this.#loss ??= refusal
  }

  /** Returns why it was not written, if it was not. */
  #attempt(write: () => void, mayRestore = true): string | undefined {
    if (this.#abandoned) return 'the run was discarded'
    try {
      write()
    } catch (error) {
      const isDeleted = codeOf(error) === 'ENOENT' && !existsSync(join(this.dir, 'traces'))
      // Once a run has ended, a missing folder means that it was pruned.
      if (!isDeleted || !mayRestore || this.record.state !== 'running') return reasonOf(error)
      return this.#attempt(() => {
        this.#restoreFolder()
        this.#writeRecord()
        write()
      }, false)
    }
  }
}
