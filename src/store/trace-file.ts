import { closeSync, existsSync, openSync, readFileSync, rmSync, statSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import { constants, gunzipSync, gzipSync } from 'node:zlib'
import { codeOf, UserError } from '../platform/errors.ts'
import { stampOf } from '../platform/stamps.ts'
import type { TraceEvent } from '../trace/events.ts'
import { ifPresent, isOutOfRoom, overwrite, replaceFile, sizeOf } from './files.ts'

/** The most that one trace or blob may unpack to. A string cannot be much longer. */
export const MAX_UNPACKED_BYTES = 500 * 2 ** 20

export const pack = (contents: string | Uint8Array) => gzipSync(contents, { level: 3 })

/** A file that was cut short gives what it still holds. */
export const unpack = (bytes: Uint8Array) =>
  gunzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: MAX_UNPACKED_BYTES })

/** Lines that were cut short end in a part of a line, also when the cut fell between two. */
function unpackLines(bytes: Uint8Array): Buffer {
  try {
    if (bytes.length) return gunzipSync(bytes, { maxOutputLength: MAX_UNPACKED_BYTES })
  } catch (error) {
    if (codeOf(error) !== 'Z_BUF_ERROR') throw error
  }
  return Buffer.concat([unpack(bytes), Buffer.from('{')])
}

function readPlain(file: string): Buffer {
  if (statSync(file).size > MAX_UNPACKED_BYTES) throw new Error('it is over the limit of 500 MB')
  return readFileSync(file)
}

/**
 * The lines of one trace: plain while it is written, so that a crash keeps them, and gzipped once it has ended.
 * What the disk refuses waits in memory, so that the file is always the trace's start and never has a gap.
 */
export class TraceFile {
  readonly #plain: string
  readonly #packed: string
  #isPacked: boolean
  #waiting: Buffer[] = []
  #waitingBytes = 0

  constructor(runDir: string, id: string, isPacked = false) {
    this.#isPacked = isPacked
    this.#plain = join(runDir, 'traces', `${id}.jsonl`)
    this.#packed = `${this.#plain}.gz`
  }

  get #file(): string {
    return this.#isPacked ? this.#packed : this.#plain
  }

  get waitingBytes(): number {
    return this.#waitingBytes
  }

  exists = () => existsSync(this.#plain) || existsSync(this.#packed)

  /** Changes whenever its lines do. */
  stamp = () => [stampOf(this.#packed), stampOf(this.#plain), this.#waitingBytes].join()

  read(): Buffer | undefined {
    if (this.#waiting.length) {
      const bytes = Buffer.concat([ifPresent(() => readFileSync(this.#file)) ?? Buffer.alloc(0), ...this.#waiting])
      return this.#isPacked ? unpackLines(bytes) : bytes
    }
    const packed = () => ifPresent(() => unpackLines(readFileSync(this.#packed)))
    // The writer may pack it between two looks.
    return packed() ?? ifPresent(() => readPlain(this.#plain)) ?? packed()
  }

  #encode = (lines: string) => (this.#isPacked ? pack(lines) : Buffer.from(lines))

  #setWaiting(...parts: Buffer[]): void {
    this.#waiting = parts
    this.#waitingBytes = parts.reduce((sum, { length }) => sum + length, 0)
  }

  /** They reach the disk with `flush`. */
  add(lines: string): void {
    const bytes = this.#encode(lines)
    this.#waiting.push(bytes)
    this.#waitingBytes += bytes.length
  }

  flush(): void {
    const descriptor = openSync(this.#file, 'a')
    let done = 0
    try {
      for (let bytes; (bytes = this.#waiting[done]);) {
        const written = writeSync(descriptor, bytes)
        this.#waitingBytes -= written
        if (written < bytes.length) this.#waiting[done] = bytes.subarray(written)
        else done++
      }
    } finally {
      this.#waiting.splice(0, done)
      closeSync(descriptor)
    }
  }

  replace(lines: string): void {
    const bytes = this.#encode(lines)
    try {
      replaceFile(this.#file, bytes)
      this.#setWaiting()
    } catch (error) {
      if (!isOutOfRoom(error)) throw error
      // The old lines may hold a secret, so they give their room to the new.
      const room = sizeOf(this.#file) ?? 0
      overwrite(this.#file, [bytes.subarray(0, room)])
      this.#setWaiting(bytes.subarray(room))
    }
  }

  pack(): void {
    const lines = !this.#isPacked && this.read()
    if (!lines) return
    replaceFile(this.#packed, pack(lines))
    this.#isPacked = true
    this.#setWaiting()
    rmSync(this.#plain, { force: true })
  }
}

/** A crash or a full disk spoils a few lines. With more it is no trace, and each of them is slow to refuse. */
const MAX_SPOILT_LINES = 10_000

function parseLine(line: string): TraceEvent | undefined {
  try {
    const event = line.endsWith('}') && JSON.parse(line)
    return typeof event.type === 'string' ? event : undefined
  } catch {
    return undefined
  }
}

/** A line that was cut short is left out. */
export function parseEvents(lines: string): TraceEvent[] {
  const events: TraceEvent[] = []
  for (let start = 0, spoilt = 0; start < lines.length;) {
    const end = lines.indexOf('\n', start) + 1 || lines.length
    const event = parseLine(lines.slice(start, end).trimEnd())
    if (event) events.push(event)
    else if (++spoilt > MAX_SPOILT_LINES)
      throw new UserError('A trace is damaged: its lines are no events. Run it again.')
    start = end
  }
  return events
}
