import { isUtf8 } from 'node:buffer'
import { readFileSync } from 'node:fs'
import type { Redactor } from '../trace/redactor.ts'
import { ifPresent, replaceFile } from './files.ts'
import { pack, parseEvents, unpack, type TraceFile } from './trace-file.ts'

interface Stored {
  /** The redactor's revision that the file is known to be clean of. */
  revision: number
  rewrite(isSuspect: (text: string) => boolean): void
}

/** The lines of a trace, with those that are suspect redacted anew. */
function sweptLines(lines: string, redactor: Redactor, isSuspect: (text: string) => boolean): string {
  const clean = (line: string) => parseEvents(line).map((event) => JSON.stringify(redactor.data(event)))[0] ?? ''
  return isSuspect(lines) ? lines.replace(/[^\n]+/g, (line) => (isSuspect(line) ? clean(line) : line)) : lines
}

export interface Cleaner {
  redactor: Redactor
  /** Has the redactor learn the secrets that a text holds. */
  teach?(text: string): void
}

/** The contents of a file that is still to be swept, as they will be then. */
export function sweptInMemory(contents: Buffer, kind: 'trace' | 'blob', { redactor, teach }: Cleaner): Buffer {
  if (kind === 'blob' && !isUtf8(contents)) return contents
  const text = contents.toString()
  teach?.(text)
  return Buffer.from(kind === 'blob' ? redactor.asset(text) : sweptLines(text, redactor, redactor.suspectSince(0)))
}

/** Takes a newly learned secret out of what a run stored before. */
export class Sweeper {
  readonly #files = new Map<string, Stored>()

  /** A file is taken to be clean of what is known when it is added, or of what was known at `cleanOf`. */
  constructor(
    private readonly redactor: Redactor,
    private readonly cleanOf?: number,
  ) {}

  has = (name: string) => this.#files.has(name)

  /** Whether that trace or blob may hold a secret that is known by now. */
  isBehind = (name: string) => (this.#files.get(name)?.revision ?? Infinity) < this.redactor.revision

  addTrace(name: string, file: TraceFile): void {
    this.#add(name, (isSuspect) => {
      const before = file.read()?.toString()
      if (!before) return
      const after = sweptLines(before, this.redactor, isSuspect)
      if (after !== before) file.replace(after)
    })
  }

  addBlob(name: string, file: string, isText?: boolean): void {
    this.#add(name, (isSuspect) => {
      const bytes = isText !== false && ifPresent(() => unpack(readFileSync(file)))
      const before = bytes && (isText ?? isUtf8(bytes)) && bytes.toString()
      const after = before && isSuspect(JSON.stringify(before)) && this.redactor.asset(before)
      if (after && after !== before) replaceFile(file, pack(after))
    })
  }

  #add(name: string, rewrite: Stored['rewrite']): void {
    this.#files.set(name, { revision: this.cleanOf ?? this.redactor.revision, rewrite })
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
