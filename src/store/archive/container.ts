// An archive's outer form: a zip whose manifest holds the checksum of every other entry.
import { createHash } from 'node:crypto'
import { statSync } from 'node:fs'
import { zipSync, type Zippable } from 'fflate'
import * as z from 'zod/mini'
import { UserError } from '../../platform/errors.ts'
import { FORMAT_VERSION } from '../../trace/events.ts'
import { ZipReader, type ZipEntry } from './zip-reader.ts'

export type Entries = Map<string, Uint8Array>

const MAX_BYTES = 2 ** 30
const MAX_JSON_BYTES = 100 * 2 ** 20
/** A plain zip counts its entries in 16 bits. */
const MAX_ENTRIES = 65_000
const MANIFEST = 'manifest.json'
/** No entry's name is ever used as a path unless it has one of these forms. */
const ENTRY =
  /^(?:(?:manifest|run)\.json|traces\/trace\d{1,9}\.jsonl\.gz|blobs\/[\da-f]{24}\.gz|screenshots\/\d{1,9}-[\p{L}\p{N}_.()-]{0,70}\.png)$/u

const manifestSchema = z.object({ cyscope: z.number(), sha256: z.record(z.string(), z.string()) })

function sha256(parts: Iterable<Uint8Array>): string {
  const hash = createHash('sha256')
  for (const part of parts) hash.update(part)
  return hash.digest('hex')
}

export const parseEntry = (bytes: Uint8Array): unknown => JSON.parse(new TextDecoder().decode(bytes))

export function zipEntries(entries: Entries): Uint8Array {
  const bytes = [...entries.values()].reduce((sum, { length }) => sum + length, 0)
  if (entries.size >= MAX_ENTRIES || bytes > MAX_BYTES * 0.95) {
    throw new UserError('The run is too large for one archive (1 GB, 65,000 files). Run it in parts with --shard.')
  }
  const checksums = Object.fromEntries([...entries].map(([name, contents]) => [name, sha256([contents])]))
  const files: Zippable = { [MANIFEST]: Buffer.from(JSON.stringify({ cyscope: FORMAT_VERSION, sha256: checksums })) }
  for (const [name, contents] of entries) files[name] = [contents, { level: name.endsWith('.json') ? 6 : 0 }]
  return zipSync(files)
}

/** By name. Refuses an entry that no archive of that size has. */
function listChecked(zip: ZipReader): Map<string, ZipEntry> {
  // An honest archive's entries are stored as they are, but for its two JSON files.
  let room = zip.size + MAX_JSON_BYTES
  const listed = new Map<string, ZipEntry>()
  for (const entry of zip.entries()) {
    const { name, packedSize, size, isDeflated } = entry
    if (/^(?:traces|blobs|screenshots)\/$/.test(name)) continue
    if (/\.zip$/i.test(name))
      throw new Error('it holds other zip files, as a CI artifact does: unzip it and import those')
    if (!ENTRY.test(name)) throw new Error(`it has an entry that no archive has: ${name.slice(0, 100)}`)
    if (packedSize > size * 1.01 + 1024) throw new Error(`${name} is larger than it says`)
    room -= Math.max(packedSize, size)
    if (room < 0 || ((isDeflated || name.endsWith('.json')) && size > MAX_JSON_BYTES)) {
      throw new Error('it unpacks to far more than an archive of its size can')
    }
    if (listed.set(name, entry).size > MAX_ENTRIES) throw new Error('it has more than 65,000 entries')
  }
  return listed
}

function checksumsIn(zip: ZipReader, entry: ZipEntry | undefined): Record<string, string> {
  const manifest = entry && manifestSchema.safeParse(parseEntry(zip.read(entry))).data
  if (!manifest) throw new Error('it has no manifest')
  if (manifest.cyscope !== FORMAT_VERSION) {
    throw new Error(
      `it is in format ${manifest.cyscope} and this cyscope reads ${FORMAT_VERSION}: use the version that wrote it`,
    )
  }
  return manifest.sha256
}

/** Throws an error whose message says what is wrong with the file. A damaged one is never held in memory. */
export function unzipEntries(file: string): Entries {
  const stats = statSync(file)
  if (!stats.isFile()) throw new Error('it is not a file')
  if (stats.size > MAX_BYTES) throw new Error('it is larger than 1 GB')
  using zip = new ZipReader(file)
  const listed = listChecked(zip)
  const checksums = checksumsIn(zip, listed.get(MANIFEST))
  listed.delete(MANIFEST)
  const missing = [...Object.keys(checksums), 'run.json'].find((name) => !listed.has(name))
  if (missing !== undefined) throw new Error(`${missing.slice(0, 100)} is missing`)
  for (const [name, entry] of listed) {
    if (sha256(zip.parts(entry)) !== checksums[name]) throw new Error(`${name} does not match its checksum`)
  }
  return new Map(listed.values().map((entry) => [entry.name, zip.read(entry)]))
}
