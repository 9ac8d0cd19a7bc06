import { statSync } from 'node:fs'

/** File systems keep times coarsely: to the kernel's tick, or to whole seconds. */
const slackMs = (time: number) => (time % 1000 === 0 ? 2000 : 20)

function statOf(path: string) {
  try {
    return statSync(path, { throwIfNoEntry: false })
  } catch {
    return undefined
  }
}

/** Changes with every write to the file, and when it is made, replaced or deleted. */
export function stampOf(path: string, readSince = Infinity): string {
  const stats = statOf(path)
  if (!stats) return 'none'
  if (stats.isDirectory()) return 'folder'
  const { ino, size, mtimeMs, ctimeMs } = stats
  const mayHaveChanged = ctimeMs > readSince - slackMs(ctimeMs) && ctimeMs < Date.now() + 1000
  return mayHaveChanged ? 'unsure' : `${ino} ${size} ${mtimeMs} ${ctimeMs}`
}

/** The state of files that some work began to read at `since`. One written about then counts as changed. */
export class Stamps {
  readonly #stamps: [string, string][]

  constructor(paths: Iterable<string>, since: number) {
    this.#stamps = [...new Set(paths)].map((path) => [path, stampOf(path, since)])
  }

  /** The first file that is not as it was. */
  changed(): string | undefined {
    return this.#stamps.find(([path, stamp]) => stampOf(path) !== stamp)?.[0]
  }
}
