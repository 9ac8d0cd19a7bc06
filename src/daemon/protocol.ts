import { readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { builtFile } from '../platform/paths.ts'
import { privateDir } from '../platform/user-dirs.ts'
import type { Answer, Call } from '../tools/pipeline.ts'

/**
 * A connection carries one call. `retire` and the listing keep their shape in every version, so that a new
 * cyscope can replace an old daemon.
 */
export interface DaemonApi {
  call(call: Call): Promise<Answer & { stopping?: boolean }>
  cancel(): void
  /** Ends the daemon as soon as it is idle. */
  retire(): void
}

export interface CallerApi {
  progress(message: string): void
  interim(answer: Answer): void
}

/** How a project's daemon is found. It lies in the user's private folder. */
export interface Listing {
  address: string
  pid: number
  build: string
}

export const listingFile = (root: string) => join(privateDir(root), 'daemon.json')

export function readListing(root: string): Listing | undefined {
  try {
    return JSON.parse(readFileSync(listingFile(root), 'utf8'))
  } catch {
    return undefined
  }
}

/** Changes when cyscope is installed or built again. */
export function installedBuild(): string {
  const file = builtFile('daemon.js')
  return `${file} ${statSync(file, { throwIfNoEntry: false })?.ctimeMs}`
}
