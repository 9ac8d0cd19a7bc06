import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { dirname } from 'node:path'

const MAX_BYTES = 50_000_000

/** A missing file is empty. Bytes that would not be written back as they were are an error. */
export function readExactly(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false })
  if (!stats) return ''
  if (!stats.isFile()) throw new Error('it is not a file')
  if (stats.size > MAX_BYTES) throw new Error('it is over the limit of 50 MB')
  return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(file))
}

/** Replaces a file in one step, since its editor may be reading it. A symlink and the permissions stay. */
export function replaceFile(file: string, text: string): void {
  if (!existsSync(file)) {
    mkdirSync(dirname(file), { recursive: true })
    // `wx` does not write through a link that leads nowhere.
    return writeFileSync(file, text, { flag: 'wx' })
  }
  const target = realpathSync.native(file)
  accessSync(target, constants.W_OK)
  const draft = `${target}.${process.pid}.tmp`
  try {
    writeFileSync(draft, text, { flag: 'wx', mode: 0o600 })
    chmodSync(draft, statSync(target).mode)
    renameSync(draft, target)
  } finally {
    rmSync(draft, { force: true })
  }
}
