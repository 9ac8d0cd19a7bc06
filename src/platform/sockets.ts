import { randomBytes } from 'node:crypto'
import { lstatSync, mkdirSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { UserError } from './errors.ts'
import { privateDir } from './user-dirs.ts'

/** macOS allows 104 bytes. */
const MAX_PATH_BYTES = 100

/** A new address for a local socket, which only the user can reach. */
export function privateSocket(root: string): string {
  if (process.platform === 'win32') return `\\\\.\\pipe\\cyscope-${randomBytes(16).toString('hex')}`
  const name = `${randomBytes(5).toString('hex')}.sock`
  const inCache = join(privateDir(root), name)
  if (Buffer.byteLength(inCache) <= MAX_PATH_BYTES) return inCache

  const dir = join(tmpdir(), `cyscope-${process.getuid!()}`)
  mkdirSync(dir, { recursive: true, mode: 0o700 })
  const { uid, mode } = lstatSync(dir)
  if (uid !== process.getuid!() || mode & 0o077 || Buffer.byteLength(join(dir, name)) > MAX_PATH_BYTES) {
    throw new UserError(`Found no private folder with a short path for a socket. Set XDG_CACHE_HOME to one.`)
  }
  return join(dir, name)
}
