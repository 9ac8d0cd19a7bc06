import { appendFileSync, existsSync, readFileSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { constants, gunzipSync, gzipSync } from 'node:zlib'
import type { TraceEvent } from '../trace/events.ts'
import { ifPresent, replaceFile } from './files.ts'

/** The most that one trace or blob may unpack to. A string cannot be much longer. */
export const MAX_UNPACKED_BYTES = 500 * 2 ** 20

export const pack = (contents: string | Uint8Array) => gzipSync(contents, { level: 3 })

/** A file that was cut short gives what it still holds. */
export const unpack = (bytes: Uint8Array) =>
  gunzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: MAX_UNPACKED_BYTES })

/** The lines of one trace: plain while it is written, so that a crash keeps them, and gzipped once it has ended. */
export class TraceFile {
  readonly #plain: string
  readonly #packed: string
  #isPacked: boolean

  constructor(runDir: string, id: string, isPacked = false) {
    this.#isPacked = isPacked
    this.#plain = join(runDir, 'traces', `${id}.jsonl`)
    this.#packed = `${this.#plain}.gz`
  }

  exists = () => existsSync(this.#plain) || existsSync(this.#packed)

  /** Changes whenever its lines do. */
  stamp(): string {
    const stats = [this.#packed, this.#plain].map((file) => ifPresent(() => statSync(file, { throwIfNoEntry: false })))
    return stats.map((each) => each && `${each.ino} ${each.size} ${each.ctimeMs}`).join()
  }

  read(): Buffer | undefined {
    const packed = () => ifPresent(() => unpack(readFileSync(this.#packed)))
    // The writer may pack it between two looks.
    return packed() ?? ifPresent(() => readFileSync(this.#plain)) ?? packed()
  }

  append(lines: string): void {
    if (this.#isPacked) appendFileSync(this.#packed, pack(lines))
    else appendFileSync(this.#plain, lines)
  }

  replace(lines: string): void {
    if (this.#isPacked) replaceFile(this.#packed, pack(lines))
    else replaceFile(this.#plain, lines)
  }

  pack(lines = this.read()): void {
    if (this.#isPacked || !lines) return
    replaceFile(this.#packed, pack(lines))
    this.#isPacked = true
    rmSync(this.#plain, { force: true })
  }
}

/** A line that a crash or a full disk cut short is left out. */
export function parseEvents(lines: string): TraceEvent[] {
  const events: TraceEvent[] = []
  for (const line of lines.split('\n')) {
    if (!line.endsWith('}')) continue
    try {
      const event = JSON.parse(line)
      if (typeof event.type === 'string') events.push(event)
    } catch {
      continue
    }
  }
  return events
}
