import { appendFileSync, existsSync, readFileSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { constants, gunzipSync, gzipSync } from 'node:zlib'
import { UserError } from '../platform/errors.ts'
import type { TraceEvent } from '../trace/events.ts'
import { codeOf, ifPresent, replaceFile } from './files.ts'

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
    const packed = () => ifPresent(() => unpackLines(readFileSync(this.#packed)))
    // The writer may pack it between two looks.
    return packed() ?? ifPresent(() => readPlain(this.#plain)) ?? packed()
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
