// An archive's outer form: a zip whose manifest holds the checksum of every other entry.
import { createHash } from 'node:crypto'
import { closeSync, openSync, readSync, statSync } from 'node:fs'
import { unzipSync, zipSync, type UnzipFileFilter, type Zippable } from 'fflate'
import * as z from 'zod/mini'
import { UserError } from '../../platform/errors.ts'
import { FORMAT_VERSION } from '../../trace/events.ts'

export type Entries = Map<string, Uint8Array>

const MAX_BYTES = 2 ** 30
const MAX_JSON_BYTES = 100 * 2 ** 20
/** A plain zip counts its entries in 16 bits. */
const MAX_ENTRIES = 65_000
/** A zip ends with the list of its entries, which for the most entries with the longest names takes this much. */
const MAX_LIST_BYTES = 26 * 2 ** 20
const MANIFEST = 'manifest.json'
/** No entry's name is ever used as a path unless it has one of these forms. */
const ENTRY =
  /^(?:(?:manifest|run)\.json|traces\/trace\d{1,9}\.jsonl\.gz|blobs\/[\da-f]{24}\.gz|screenshots\/\d{1,9}-[\p{L}\p{N}_.()-]{0,70}\.png)$/u

const manifestSchema = z.object({ cyscope: z.number(), sha256: z.record(z.string(), z.string()) })
const sha256 = (bytes: Uint8Array) => createHash('sha256').update(bytes).digest('hex')

export const parseEntry = (bytes: Uint8Array): unknown => JSON.parse(new TextDecoder().decode(bytes))

export function zipEntries(entries: Entries): Uint8Array {
  const bytes = [...entries.values()].reduce((sum, { length }) => sum + length, 0)
  if (entries.size >= MAX_ENTRIES || bytes > MAX_BYTES * 0.95) {
    throw new UserError('The run is too large for one archive (1 GB, 65,000 files). Run it in parts with --shard.')
  }
  const checksums = Object.fromEntries([...entries].map(([name, contents]) => [name, sha256(contents)]))
  const files: Zippable = { [MANIFEST]: Buffer.from(JSON.stringify({ cyscope: FORMAT_VERSION, sha256: checksums })) }
  for (const [name, contents] of entries) files[name] = [contents, { level: name.endsWith('.json') ? 6 : 0 }]
  return zipSync(files)
}

/** Gives the filter that refuses an entry that no archive of that size has. */
function entryCheck(zipBytes: number): UnzipFileFilter {
  // An honest archive's entries are stored as they are, but for its two JSON files.
  let room = zipBytes + MAX_JSON_BYTES
  let count = 0
  return ({ name, size, originalSize }) => {
    if (++count > MAX_ENTRIES) throw new Error('it has more than 65,000 entries')
    if (/^(?:traces|blobs|screenshots)\/$/.test(name)) return false
    if (/\.zip$/i.test(name))
      throw new Error('it holds other zip files, as a CI artifact does: unzip it and import those')
    if (!ENTRY.test(name)) throw new Error(`it has an entry that no archive has: ${name.slice(0, 100)}`)
    // Unpacking goes on past the size that an entry states.
    if (size > originalSize * 1.01 + 1024) throw new Error(`${name} is larger than it says`)
    room -= Math.max(size, originalSize)
    if (room < 0) throw new Error('it unpacks to far more than an archive of its size can')
    return true
  }
}

/** Its list of entries is read and checked first, so that a large file of another kind is refused unread. */
function unzipChecked(file: string): Record<string, Uint8Array> {
  const stats = statSync(file)
  if (!stats.isFile()) throw new Error('it is not a file')
  if (stats.size > MAX_BYTES) throw new Error('it is larger than 1 GB')
  const zip = Buffer.alloc(stats.size)
  const listStart = Math.max(0, zip.length - MAX_LIST_BYTES)
  const descriptor = openSync(file, 'r')
  try {
    readSync(descriptor, zip.subarray(listStart), { position: listStart })
    const check = entryCheck(zip.length)
    const names = new Set<string>()
    unzipSync(zip, {
      filter(entry) {
        if (check(entry)) names.add(entry.name)
        return false
      },
    })
    if (!names.has(MANIFEST)) throw new Error('it has no manifest')
    readSync(descriptor, zip.subarray(0, listStart), { position: 0 })
    return unzipSync(zip, { filter: entryCheck(zip.length) })
  } finally {
    closeSync(descriptor)
  }
}

/** Throws an error whose message says what is wrong with the file. */
export function unzipEntries(file: string): Entries {
  const { [MANIFEST]: listed, ...rest } = unzipChecked(file)
  const manifest = manifestSchema.safeParse(listed && parseEntry(listed)).data
  if (!manifest) throw new Error('it has no manifest')
  if (manifest.cyscope !== FORMAT_VERSION) {
    throw new Error(
      `it is in format ${manifest.cyscope} and this cyscope reads ${FORMAT_VERSION}: use the version that wrote it`,
    )
  }
  const entries: Entries = new Map(Object.entries(rest))
  for (const name of new Set([...entries.keys(), ...Object.keys(manifest.sha256), 'run.json'])) {
    const contents = entries.get(name)
    if (!contents) throw new Error(`${name.slice(0, 100)} is missing`)
    if (sha256(contents) !== manifest.sha256[name]) throw new Error(`${name} does not match its checksum`)
  }
  return entries
}
