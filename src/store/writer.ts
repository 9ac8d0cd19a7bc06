import { createHash } from 'node:crypto'
import { appendFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { TraceEvent } from '../trace/events.ts'
import { Redactor } from '../trace/redactor.ts'
import type { RunRecord } from '../trace/run.ts'

export interface TraceWriter {
  readonly id: string
  /** Redacts the event and puts it on the disk. Allowed after `close`, for a body that comes late. */
  write(event: TraceEvent): void
  /** Stores a stylesheet, image or font once per run, and returns the name for a `resource` event. */
  putBlob(bytes: Uint8Array, mimeType: string): string
  close(): void
}

/** Writes one run. Callers change `record`, which stays unredacted in memory, and then `save` it. */
export class RunWriter {
  readonly redactor = new Redactor()
  #traces = 0

  constructor(
    readonly dir: string,
    readonly record: RunRecord,
  ) {
    this.save()
  }

  openTrace(): TraceWriter {
    const id = `trace${++this.#traces}`
    return {
      id,
      write: (event) => {
        this.redactor.learnFrom(event)
        appendFileSync(join(this.dir, `${id}.jsonl`), `${JSON.stringify(this.redactor.data(event))}\n`)
      },
      putBlob: (bytes) => {
        const name = createHash('sha256').update(bytes).digest('hex').slice(0, 24)
        writeFileSync(join(this.dir, name), bytes)
        return name
      },
      close() {},
    }
  }

  save(): void {
    writeFileSync(join(this.dir, 'run.json'), JSON.stringify(this.redactor.data(this.record)))
  }

  finish(state: Exclude<RunRecord['state'], 'running'>): void {
    this.record.state = state
    this.record.durationMs = Date.now() - this.record.startedAt
    this.save()
  }
}
