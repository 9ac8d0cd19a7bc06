import { posix } from 'node:path'
import { glob } from 'tinyglobby'

const SOURCES = '**/*.{js,mjs,cjs,jsx,ts,mts,cts,tsx,vue,svelte,astro,coffee,html,htm}'
const LISTING_MS = 2000

/** The path in a script's URL or a source map's entry: `webpack://app/./src/a.js?1f` gives `src/a.js`. */
export function pathOfUrl(url: string): string {
  const path = url.replace(/^[\w-]{2,}:\/\/[^/]*|[?#].*$/gs, '').replaceAll('\\', '/')
  const decoded = path.replace(/(%[\da-f]{2})+/gi, (escaped) =>
    Buffer.from(escaped.replaceAll('%', ''), 'hex').toString(),
  )
  return posix.normalize(`/${decoded}`).slice(1)
}

/** How many folder and file names two paths share at their ends. */
export function sharedEnding(a: string, b: string): number {
  const [x, y] = [a.split('/').reverse(), b.split('/').reverse()]
  const differs = x.findIndex((name, i) => name !== y[i])
  return differs < 0 ? x.length : differs
}

/** Finds a project's files by name, since no URL tells which folder a server or a bundler took one from. */
export class SourceFinder {
  #listing?: { at: number; byName: Promise<Map<string, string[]>> }

  constructor(readonly root: string) {}

  async #list() {
    const files = await glob(SOURCES, { cwd: this.root, ignore: ['**/node_modules/**'], followSymbolicLinks: false })
    return Map.groupBy(files, (file) => posix.basename(file))
  }

  /** The files with the name that `path` ends in, the closest match first. */
  async named(path: string): Promise<string[]> {
    if (!this.#listing || Date.now() - this.#listing.at > LISTING_MS)
      this.#listing = { at: Date.now(), byName: this.#list() }
    const files = (await this.#listing.byName).get(posix.basename(path)) ?? []
    return files.toSorted((a, b) => sharedEnding(b, path) - sharedEnding(a, path) || a.length - b.length)
  }
}
