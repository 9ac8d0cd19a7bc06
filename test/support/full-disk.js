import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { onTestFinished, vi } from 'vitest'

const BLOCK = 4096

const errorOf = (code) => Object.assign(new Error(code), { code })

/**
 * Until the result is called or the test ends, a file in `dir` can grow only to the end of its last block, as on a
 * full disk. With another `code`, none can be written at all. It holds for this process: mounting a disk needs root.
 */
export function fillDisk(dir, code = 'ENOSPC') {
  const { openSync, writeSync } = fs
  const opened = new Map()

  function open(path, flag, ...rest) {
    if (code !== 'ENOSPC' && flag !== 'r' && String(path).startsWith(dir)) throw errorOf(code)
    const descriptor = openSync(path, flag, ...rest)
    opened.set(
      descriptor,
      String(path).startsWith(dir) ? { at: flag === 'a' ? fs.fstatSync(descriptor).size : 0 } : null,
    )
    return descriptor
  }

  function write(descriptor, bytes, ...rest) {
    const place = opened.get(descriptor)
    if (!place) return writeSync(descriptor, bytes, ...rest)
    const room = Math.ceil(fs.fstatSync(descriptor).size / BLOCK) * BLOCK - place.at
    if (!room) throw errorOf(code)
    const written = writeSync(descriptor, bytes.subarray(0, room))
    place.at += written
    return written
  }

  const writeWhole = (usualFlag) => (file, contents, options) => {
    const descriptor = typeof file === 'number' ? file : open(file, options?.flag ?? usualFlag)
    try {
      for (let rest = Buffer.from(contents); rest.length;) rest = rest.subarray(write(descriptor, rest))
    } finally {
      if (descriptor !== file) fs.closeSync(descriptor)
    }
  }

  const standIns = { openSync: open, writeSync: write, writeFileSync: writeWhole('w'), appendFileSync: writeWhole('a') }
  const spies = Object.entries(standIns).map(([name, standIn]) => vi.spyOn(fs, name).mockImplementation(standIn))
  syncBuiltinESMExports()
  function free() {
    for (const spy of spies) spy.mockRestore()
    syncBuiltinESMExports()
  }
  onTestFinished(free)
  return free
}
