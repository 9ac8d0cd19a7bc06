import { readSettings, type Settings } from '../platform/settings.ts'
import type { Store } from '../store/store.ts'
import type { RunWriter, TraceWriter } from '../store/writer.ts'
import { FORMAT_VERSION, type TraceEvent } from '../trace/events.ts'
import type { Redactor } from '../trace/redactor.ts'
import { Journal } from './journal.ts'

/** A session's run on the disk, and the journal that sees the same events. */
export class SessionLog implements TraceWriter {
  readonly journal = new Journal()
  readonly run: RunWriter
  readonly redactor: Redactor
  readonly id: string
  /** As they were when the current call began. */
  settings: Settings
  readonly #trace: TraceWriter

  constructor(
    readonly store: Store,
    name: string,
  ) {
    this.settings = readSettings(store.root)
    // It becomes the run that readers use when a step runs in it.
    this.run = store.createRun('live', { spare: true })
    this.redactor = this.run.redactor
    this.#trace = this.run.openTrace()
    this.id = this.#trace.id
    Object.assign(this.run.record, { trace: this.id, request: { app: name } })
    this.run.save()
    this.write({ type: 'start', t: Date.now(), version: FORMAT_VERSION, source: 'live', title: [name] })
  }

  write(event: TraceEvent): void {
    this.#trace.write(event)
    this.journal.add(event)
  }

  putBlob(bytes: Uint8Array, mimeType: string): string {
    return this.#trace.putBlob(bytes, mimeType)
  }

  /** A dialog, a new tab or a download. */
  notice(text: string): void {
    this.write({ type: 'note', t: Date.now(), name: 'browser', message: text })
    this.journal.add({ type: 'notice', text })
  }

  close(): void {
    this.run.finish('finished')
    this.store.prune()
  }
}
