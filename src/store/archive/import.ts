import { mkdtempSync, renameSync } from 'node:fs'
import { basename, join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { codeOf, messageOf, UserError } from '../../platform/errors.ts'
import { attemptsOf, type RunRecord } from '../../trace/run.ts'
import { remove, replaceFile } from '../files.ts'
import { cannotWrite, claimRunId, IMPORT_PREFIX, prepareStore, recordFile, screenshotPath } from '../layout.ts'
import type { Store } from '../store.ts'
import { MAX_UNPACKED_BYTES, parseEvents } from '../trace-file.ts'
import { parseEntry, unzipEntries, type Entries } from './container.ts'
import { mergeParts } from './merge.ts'
import { checkEvent, validRecord } from './validate.ts'

/** Traces shrink about twentyfold. An archive may unpack to this many times its size, and always to the floor. */
const MAX_RATIO = 200
const UNPACKED_FLOOR = 128 * 2 ** 20

const TOO_LARGE = 'it unpacks to more than the limit'

/** A gzip file ends with its unpacked size, so one that is too large is refused unopened. */
const statedSize = (bytes: Uint8Array) => (bytes.length < 4 ? 0 : Buffer.from(bytes.subarray(-4)).readUInt32LE())

function checkPacked(entries: Entries): void {
  const packed = [...entries].filter(([name]) => name.endsWith('.gz'))
  const room = Math.max(UNPACKED_FLOOR, MAX_RATIO * packed.reduce((sum, [, { length }]) => sum + length, 0))
  const sizes = packed.map(([, bytes]) => statedSize(bytes))
  if (sizes.reduce((sum, size) => sum + size, 0) > room || sizes.some((size) => size > MAX_UNPACKED_BYTES)) {
    throw new Error(TOO_LARGE)
  }
  for (const [name, bytes] of packed) {
    const contents = gunzipSync(bytes, { maxOutputLength: Math.max(1, statedSize(bytes)) })
    if (name.startsWith('traces/')) for (const event of parseEvents(contents.toString())) checkEvent(event, name)
  }
}

function openArchive(file: string): { run: RunRecord; entries: Entries } {
  try {
    const entries = unzipEntries(file)
    const run = validRecord(parseEntry(entries.get('run.json')!))
    const referred = [
      ...[run, ...attemptsOf(run)].flatMap(({ trace }) => (trace ? `traces/${trace}.jsonl.gz` : [])),
      ...attemptsOf(run).flatMap(({ screenshots = [] }) =>
        screenshots.map((name) => name.replace(/^(?!screenshots\/)/, '?')),
      ),
    ]
    if (!referred.every((name) => entries.has(name))) throw new Error('run.json names a file that is not in it')
    checkPacked(entries)
    // Fails now, and not when it is stored, if it is nested too deeply.
    JSON.stringify(run)
    // A live session is usually exported while it is open, and is whole at any moment.
    const ended = run.kind === 'live' ? 'finished' : 'crashed'
    return { run: { ...run, state: run.state === 'running' ? ended : run.state }, entries }
  } catch (error) {
    if (codeOf(error) === 'ENOENT') throw new UserError(`There is no file ${file}. Nothing was imported.`)
    throw new UserError(
      `${basename(file)} is damaged or is no cyscope archive, so nothing was imported. \`export archive\` writes one.`,
      codeOf(error) === 'ERR_BUFFER_TOO_LARGE' ? TOO_LARGE : messageOf(error),
    )
  }
}

/** Puts the archives' files in `dir`, under names that do not clash, and returns their records. */
function stage(files: string[], dir: string) {
  let last = 0
  return files.map((file) => {
    const { run, entries } = openArchive(file)
    const moved = new Map<string, string>()
    function move(entry: string, rename: (n: number) => string): string {
      if (!moved.has(entry)) {
        moved.set(entry, rename(++last))
        replaceFile(join(dir, moved.get(entry)!), entries.get(entry)!)
      }
      return basename(moved.get(entry)!)
    }
    for (const holder of [run, ...attemptsOf(run)]) {
      holder.trace &&= move(`traces/${holder.trace}.jsonl.gz`, (n) => `traces/trace${n}.jsonl.gz`).split('.')[0]
    }
    for (const attempt of attemptsOf(run)) {
      attempt.screenshots &&= attempt.screenshots.map((entry) => move(entry, (n) => entry.replace(/\d+/, String(n))))
    }
    for (const entry of entries.keys()) if (entry.startsWith('blobs/')) move(entry, () => entry)
    return { name: basename(file), run }
  })
}

/** Stores the archives as one new run, or stores nothing. */
export function importArchives(store: Store, files: string[]): RunRecord {
  let dir: string | undefined
  try {
    prepareStore(store.dir)
    dir = mkdtempSync(join(store.dir, IMPORT_PREFIX))
    const merged = mergeParts(stage(files, dir))
    const runId = claimRunId(store.dir)
    for (const attempt of attemptsOf(merged)) {
      attempt.screenshots &&= attempt.screenshots.map((name) => screenshotPath(runId, name))
    }
    // Its arguments are dropped: `run --last` must never repeat a call that a stranger wrote.
    const run = { ...merged, runId, request: undefined }
    replaceFile(recordFile(dir), JSON.stringify(run))
    renameSync(dir, store.runDir(runId))
    store.addToHistory({ ...merged, runId })
    store.markUsed(runId)
    return run
  } catch (error) {
    throw codeOf(error) ? cannotWrite(store.dir, error) : error
  } finally {
    if (dir) remove(dir)
  }
}
