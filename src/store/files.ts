import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

export const codeOf = (error: unknown) => (error as NodeJS.ErrnoException | undefined)?.code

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

/** A reader sees the old contents or the new, never a part. */
export function replaceFile(file: string, contents: string | Uint8Array): void {
  const draft = `${file}.${process.pid}.tmp`
  try {
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(draft, contents)
    renameSync(draft, file)
  } catch (error) {
    rmSync(draft, { force: true })
    throw error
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
