import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { messageOf } from '../platform/errors.ts'
import { projectPath } from '../platform/paths.ts'
import type { TestError, TraceEvent } from '../trace/events.ts'
import type { Redactor } from '../trace/redactor.ts'
import { attemptsOf, type RunRecord } from '../trace/run.ts'
import { codeOf, replaceFile } from './files.ts'
import { blobFile, prepareStore, recordFile, screenshotPath } from './layout.ts'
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

interface Listeners {
  onSecrets(values: string[]): void
  /** Gets source text before it is stored, since it may hold a secret that only an earlier run has seen. */
  onSource(text: string): void
  onFinish(stored: RunRecord): void
}

/**
 * Writes one run. Callers change `record`, which stays unredacted in memory, and then `save` it.
 * No method throws: what the disk refuses is lost, and a note in the record says so.
 */
export class RunWriter {
  static readonly #unfinished = new Map<string, RunWriter>()

  /** The writer in this process of the run in that folder, which a reader asks for what is not yet on the disk. */
  static at = (dir: string) => RunWriter.#unfinished.get(dir)

  readonly #sweeper: Sweeper
  readonly #owed: OwedSweep
  readonly #openTraces = new Set<TraceFile>()
  readonly #saving = new Paced(() => this.#guard(() => this.#writeRecord()))
  readonly #sweeping = new Paced(() => this.#sweepAll())
  readonly #sources = new Set<string>()
  #traces = 0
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
    const id = `trace${++this.#traces}`
    const file = new TraceFile(this.dir, id)
    this.#sweeper.addTrace(id, file)
    this.#openTraces.add(file)
    this.#guard(() => file.append(''))
    let isCut = false
    return {
      id,
      write: (event) => {
        this.#guard(() => {
          this.redactor.learnFrom(event)
          if (event.type === 'failure') this.#noteSource(event.error)
          const line = `${isCut ? '\n' : ''}${JSON.stringify(this.redactor.data(event))}\n`
          // Stays set if the disk takes only a part, so that the next event gets a line of its own.
          isCut = true
          this.#bytes += line.length
          file.append(line)
          isCut = false
        })
        this.#sweepIfBehind()
      },
      putBlob: (bytes, mimeType) => this.#putBlob(bytes, mimeType),
      close: () => {
        // A secret's earlier uses are most likely in its own trace, which need not wait for the others.
        this.sweep(id)
        this.#closeTrace(file)
      },
    }
  }

  #closeTrace(file: TraceFile): void {
    if (this.#openTraces.delete(file)) this.#guard(() => file.pack())
  }

  #putBlob(bytes: Uint8Array, mimeType: string): string {
    const name = createHash('sha256').update(bytes).digest('hex').slice(0, 24)
    if (this.#sweeper.has(name)) return name
    const file = blobFile(this.dir, name)
    const isText = /^text\/|xml|json|javascript/i.test(mimeType)
    this.#guard(() => {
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
    let path = projectPath(join(this.dir, '../../..'), file)
    this.#guard(() => {
      replaceFile(join(this.dir, 'screenshots', name), readFileSync(file))
      path = screenshotPath(this.record.runId, name)
    })
    return path
  }

  #learnFromRecord(): void {
    this.redactor.learnNamed(this.record.request)
    for (const { error } of [...this.record.specs, ...attemptsOf(this.record)]) this.#noteSource(error)
  }

  /** The record as readers get it. */
  stored(): RunRecord {
    this.#learnFromRecord()
    const notes = this.#loss && [...(this.record.notes ?? []), `some evidence was not stored: ${this.#loss}`]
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
    this.#guard(() => this.#learnFromRecord())
    this.#noteSecrets()
    this.#sweeping.run()
    this.#owed.dismissStandby()
    for (const file of this.#openTraces) this.#closeTrace(file)
    this.#saving.run()
    if (RunWriter.#unfinished.delete(this.dir)) this.#guard(() => this.listeners.onFinish(this.stored()))
  }

  /** Stores nothing more, for a run that is being discarded. */
  abandon(): void {
    this.#abandoned = true
    this.#owed.dismissStandby()
    RunWriter.#unfinished.delete(this.dir)
  }

  /** Takes the secrets learned so far out of that trace or blob, before it is read. */
  sweep(name: string): void {
    this.#sweeper.sweep((write) => this.#guard(write), name)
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
    if (this.#traces) this.#guard(() => this.#owed.add(learned, mayTakeLong))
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
    this.#sweptRevision = this.redactor.revision
    let isClean = true
    const attempt = (write: () => void) => (isClean = this.#guard(write) && isClean)
    this.#sweeper.sweep(attempt)
    if (this.record.specs.length) attempt(() => this.#writeRecord())
    // What a full disk kept from being rewritten is still owed.
    if (isClean) this.#guard(() => this.#owed.settle())
  }

  #writeRecord(): void {
    if (this.#traces && !existsSync(this.dir)) this.#restoreFolder()
    replaceFile(recordFile(this.dir), JSON.stringify(this.stored()))
  }

  #restoreFolder(): void {
    this.#loss ??= 'the .cyscope folder was deleted during the run'
    prepareStore(dirname(dirname(this.dir)))
    mkdirSync(join(this.dir, 'traces'), { recursive: true })
  }

  /** Whether it was written. */
  #guard(write: () => void, mayRestore = true): boolean {
    if (this.#abandoned) return false
    try {
      write()
      return true
    } catch (error) {
      const isDeleted = codeOf(error) === 'ENOENT' && !existsSync(join(this.dir, 'traces'))
      // Once a run has ended, a missing folder means that it was pruned.
      if (!isDeleted || !mayRestore || this.record.state !== 'running') {
        this.#loss ??= codeOf(error) === 'ENOSPC' ? 'the disk is full' : messageOf(error)
        return false
      }
      return this.#guard(() => {
        this.#restoreFolder()
        this.#writeRecord()
        write()
      }, false)
    }
  }
}
