// fflate reads a zip only from memory, and Node's own reader is experimental and prints a warning.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs'
import { inflateRawSync } from 'node:zlib'

export interface ZipEntry {
  name: string
  isDeflated: boolean
  packedSize: number
  size: number
  headerAt: number
}

const END_MARK = Buffer.from('PK\x05\x06')
const END_BYTES = 22
const MAX_COMMENT_BYTES = 65_535
const LISTED_MARK = 0x02014b50
const LISTED_BYTES = 46
const HEADER_BYTES = 30
/** What the most entries with the longest names take. */
const MAX_LIST_BYTES = 26 * 2 ** 20
const BAD_LIST = 'its list of entries is damaged'
const [STORED, DEFLATED] = [0, 8]

/** Reads a plain zip from the disk, an entry at a time. Its errors say what is wrong with the file. */
export class ZipReader {
  readonly size: number
  readonly #descriptor: number
  readonly #part = Buffer.allocUnsafe(2 ** 20)

  constructor(file: string) {
    this.#descriptor = openSync(file, 'r')
    this.size = fstatSync(this.#descriptor).size
  }

  [Symbol.dispose](): void {
    closeSync(this.#descriptor)
  }

  #fill(bytes: Buffer, position: number): Buffer {
    if (readSync(this.#descriptor, bytes, 0, bytes.length, position) < bytes.length) throw new Error('it is cut short')
    return bytes
  }

  *entries(): Generator<ZipEntry> {
    const tailBytes = Math.min(this.size, END_BYTES + MAX_COMMENT_BYTES)
    const tail = this.#fill(Buffer.alloc(tailBytes), this.size - tailBytes)
    const end = tailBytes < END_BYTES ? -1 : tail.lastIndexOf(END_MARK, -END_BYTES)
    if (end < 0) throw new Error('it is no zip, or is cut short')
    const listBytes = tail.readUInt32LE(end + 12)
    if (listBytes > MAX_LIST_BYTES) throw new Error('its list of entries is too long')
    const list = this.#fill(Buffer.alloc(listBytes), tail.readUInt32LE(end + 16))

    for (let left = tail.readUInt16LE(end + 8), at = 0; left > 0; left--) {
      const nameAt = at + LISTED_BYTES
      if (nameAt > listBytes || list.readUInt32LE(at) !== LISTED_MARK) throw new Error(BAD_LIST)
      const nameEnd = nameAt + list.readUInt16LE(at + 28)
      const next = nameEnd + list.readUInt16LE(at + 30) + list.readUInt16LE(at + 32)
      if (next > listBytes) throw new Error(BAD_LIST)
      const method = list.readUInt16LE(at + 10)
      if (method !== STORED && method !== DEFLATED) throw new Error('it is packed in a way that no archive is')
      yield {
        name: list.toString('utf8', nameAt, nameEnd),
        isDeflated: method === DEFLATED,
        packedSize: list.readUInt32LE(at + 20),
        size: list.readUInt32LE(at + 24),
        headerAt: list.readUInt32LE(at + 42),
      }
      at = next
    }
  }

  #startOf({ headerAt }: ZipEntry): number {
    const header = this.#fill(this.#part.subarray(0, HEADER_BYTES), headerAt)
    return headerAt + HEADER_BYTES + header.readUInt16LE(26) + header.readUInt16LE(28)
  }

  read(entry: ZipEntry): Buffer {
    const packed = this.#fill(Buffer.allocUnsafe(entry.packedSize), this.#startOf(entry))
    if (!entry.isDeflated) return packed
    const contents = inflateRawSync(packed, { maxOutputLength: Math.max(1, entry.size) })
    if (contents.length !== entry.size) throw new Error(`${entry.name} is smaller than it says`)
    return contents
  }

  /** As `read`, with little memory for a stored entry. Each part is overwritten by the next. */
  *parts(entry: ZipEntry): Generator<Buffer> {
    if (entry.isDeflated) return yield this.read(entry)
    const start = this.#startOf(entry)
    for (let done = 0; done < entry.packedSize; done += this.#part.length) {
      yield this.#fill(this.#part.subarray(0, entry.packedSize - done), start + done)
    }
  }
}
