import { appendFileSync, closeSync, mkdirSync, openSync, readdirSync, readFileSync, renameSync } from 'node:fs'
import { rmSync, statSync, truncateSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { codeOf } from '../platform/errors.ts'

export const isOutOfRoom = (error: unknown) => ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(codeOf(error) ?? '')

/** What `read` returns, or undefined when its file is not there. Another process may prune at any moment. */
export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined
    throw error
  }
}

export const namesIn = (dir: string) => ifPresent(() => readdirSync(dir)) ?? []

export const sizeOf = (file: string) => statSync(file, { throwIfNoEntry: false })?.size

function writeParts(file: string, flag: 'w' | 'r+', parts: Uint8Array[]): void {
  const descriptor = openSync(file, flag)
  try {
    for (const part of parts) writeFileSync(descriptor, part)
  } finally {
    closeSync(descriptor)
  }
}

/** Writes a file where it lies, so that no room is needed for a copy. If the disk lacks room, it stays as it was. */
export function overwrite(file: string, parts: Uint8Array[]): void {
  const before = statSync(file, { throwIfNoEntry: false })
  // A device or a pipe has no contents to keep.
  if (before && !before.isFile()) return writeParts(file, 'w', parts)
  const size = parts.reduce((sum, { length }) => sum + length, 0)
  try {
    if (!before) return writeParts(file, 'w', parts)
    if (size > before.size) appendFileSync(file, Buffer.alloc(size - before.size))
  } catch (error) {
    if (!isOutOfRoom(error)) throw error
    if (before) truncateSync(file, before.size)
    else rmSync(file, { force: true })
    throw error
  }
  writeParts(file, 'r+', parts)
  truncateSync(file, size)
}

/** A reader sees the old contents or the new, never a part, unless the disk has no room for both. */
export function replaceFile(file: string, contents: string | Uint8Array): void {
  const draft = `${file}.${process.pid}.tmp`
  try {
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(draft, contents)
    renameSync(draft, file)
  } catch (error) {
    rmSync(draft, { force: true })
    if (!isOutOfRoom(error) || sizeOf(file) === undefined) throw error
    overwrite(file, [Buffer.from(contents)])
  }
}

/** For bookkeeping, which counts as absent when it is damaged. */
export function readJson<T>(file: string): T | undefined {
  try {
    return JSON.parse(readFileSync(file, 'utf8'))
  } catch {
    return undefined
  }
}

export function bytesIn(dir: string): number {
  return namesIn(dir).reduce((sum, name) => {
    const stats = statSync(join(dir, name), { throwIfNoEntry: false })
    return sum + (stats?.isDirectory() ? bytesIn(join(dir, name)) : (stats?.size ?? 0))
  }, 0)
}

/** Milliseconds since it changed, and 0 when it is gone. */
export const ageOf = (path: string) => Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now())

export const remove = (path: string) => rmSync(path, { recursive: true, force: true, maxRetries: 3 })
