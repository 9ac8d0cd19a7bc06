import { readFileSync } from 'node:fs'
import type { Redactor } from '../trace/redactor.ts'
import { ifPresent, replaceFile } from './files.ts'
import { pack, parseEvents, unpack, type TraceFile } from './trace-file.ts'

interface Stored {
  /** The redactor's revision that the file is known to be clean of. */
  revision: number
  rewrite(isSuspect: (text: string) => boolean): void
}

/** Takes a newly learned secret out of what a run stored before. */
export class Sweeper {
  readonly #files = new Map<string, Stored>()

  constructor(private readonly redactor: Redactor) {}

  has = (name: string) => this.#files.has(name)

  addTrace(name: string, file: TraceFile): void {
    const clean = (line: string) => parseEvents(line).map((event) => JSON.stringify(this.redactor.data(event)))[0] ?? ''
    this.#add(name, (isSuspect) => {
      const before = file.read()?.toString()
      if (!before || !isSuspect(before)) return
      const after = before.replace(/[^\n]+/g, (line) => (isSuspect(line) ? clean(line) : line))
      if (after !== before) file.replace(after)
    })
  }

  addBlob(name: string, file: string, isText: boolean): void {
    this.#add(name, (isSuspect) => {
      const before = isText && ifPresent(() => unpack(readFileSync(file)).toString())
      const after = before && isSuspect(JSON.stringify(before)) && this.redactor.asset(before)
      if (after && after !== before) replaceFile(file, pack(after))
    })
  }

  #add(name: string, rewrite: Stored['rewrite']): void {
    this.#files.set(name, { revision: this.redactor.revision, rewrite })
  }

  /** The trace or blob of that name, or all. `guard` deals with a file that cannot be rewritten. */
  sweep(guard: (write: () => void) => void, name?: string): void {
    const { revision } = this.redactor
    const files = name === undefined ? [...this.#files.values()] : [this.#files.get(name) ?? []].flat()
    const behind = files.filter((file) => file.revision < revision)
    if (!behind.length) return
    const isSuspect = this.redactor.suspectSince(
      behind.reduce((least, file) => Math.min(least, file.revision), revision),
    )
    for (const file of behind) {
      guard(() => {
        file.rewrite(isSuspect)
        file.revision = revision
      })
    }
  }
}
