import { hash } from 'node:crypto'
import { readdirSync, readFileSync, statSync, type Dirent } from 'node:fs'
import { posix } from 'node:path'
import type * as Jsonc from 'jsonc-parser'
import { messageOf, UserError } from '../../platform/errors.ts'
import { readTextFile } from '../../platform/jsonc.ts'
import { load, MAX_SOURCE_BYTES } from '../ast.ts'
import { isComponentFile, isScript } from './file-kinds.ts'
import { Hints } from './hints.ts'

const MAX_FILES = 200_000
/** Left out only beside a package.json: further down, `build` may well be the name of a route. */
const OUTPUT_FOLDERS = new Set(['dist', 'build', 'out', 'coverage', 'storybook-static', 'vendor', 'target', 'tmp'])

interface Entry {
  stamp: string
  hints?: Hints
  derived?: Map<unknown, { value?: unknown; fault?: string }>
}

/** Lists of equal length, which are much quicker to load than an object for each file. */
export interface SavedHints {
  files: string[]
  stamps: string[]
  hints: string[]
}

/** A small result of reading a file, in plain JSON. */
export type FileFact = [name: string, file: string, stamp: string, value: unknown]

/** What an earlier process learned. Each part holds while its file has the same stamp. */
interface Saved {
  hints?(): SavedHints | undefined
  facts?: FileFact[]
}

/** What was learned from each file of the project that was read last. It stays true until the file changes. */
let remembered = { root: '', entries: new Map<string, Entry>() }

/** A project's files at one moment. Paths are relative to the project, with forward slashes. Links are not followed. */
export class SourceTree {
  readonly files: string[] = []
  /** The files that could not be read or parsed, with the reason. */
  readonly skipped = new Map<string, string>()
  /** The files whose content was asked for, beyond their hints and facts. */
  readonly consulted = new Set<string>()
  /** How many hints and facts were neither saved nor in memory. */
  readonly fresh = { hints: 0, facts: 0 }
  readonly #all: Set<string>
  readonly #named = new Map<string, string[]>()
  readonly #entries = new Map<string, Entry>()
  readonly #earlier: Map<string, Entry>
  readonly #facts = new Map<string, FileFact>()
  readonly #savedFacts: Map<string, FileFact>
  #savedHints?: SavedHints & { places: Map<string, number> }

  constructor(
    readonly root: string,
    private readonly saved: Saved = {},
  ) {
    this.#savedFacts = new Map(saved.facts?.map((fact) => [`${fact[0]} ${fact[1]}`, fact]))
    this.#list()
    this.#all = new Set(this.files.sort())
    if (remembered.root !== root) remembered = { root, entries: new Map() }
    this.#earlier = remembered.entries
    for (const file of this.#earlier.keys()) if (!this.has(file)) this.#earlier.delete(file)
  }

  #list(): void {
    const folders = ['']
    for (const folder of folders) {
      let entries: Dirent[] = []
      try {
        entries = readdirSync(`${this.root}/${folder}`, { withFileTypes: true })
      } catch (error) {
        this.skipped.set(folder, messageOf(error))
      }
      const isPackage = entries.some(({ name }) => name === 'package.json')
      for (const entry of entries) {
        const { name } = entry
        if (entry.isFile()) this.files.push(folder + name)
        if (!entry.isDirectory() || name === 'node_modules' || (isPackage && OUTPUT_FOLDERS.has(name))) continue
        if (!name.startsWith('.') || name === '.well-known') folders.push(`${folder}${name}/`)
      }
      if (this.files.length + folders.length > MAX_FILES) {
        throw new UserError(`${this.root} holds over 200,000 files. Give --project the folder of one app.`)
      }
    }
  }

  /** The files with that name, in any folder. */
  named(name: string): string[] {
    return this.#named.getOrInsertComputed(name, () =>
      this.files.filter((file) => file === name || file.endsWith(`/${name}`)),
    )
  }

  has(file: string): boolean {
    return this.#all.has(file)
  }

  /** The files below a folder, relative to it. */
  under(folder: string): string[] {
    const prefix = posix.join(folder, '/').replace(/^\.?\//, '')
    const { files } = this
    // They are sorted, so a folder's files stand together.
    let [start, end] = [0, files.length]
    while (start < end) {
      const middle = (start + end) >> 1
      if (files[middle]! < prefix) start = middle + 1
      else end = middle
    }
    while (files[end]?.startsWith(prefix)) end++
    return files.slice(start, end).map((file) => file.slice(prefix.length))
  }

  #entry(file: string): Entry {
    let entry = this.#entries.get(file)
    if (entry) return entry
    const stats = statSync(`${this.root}/${file}`, { throwIfNoEntry: false })
    const stamp = `${stats?.size} ${stats?.ctimeMs}`
    entry = this.#earlier.get(file)
    if (entry?.stamp !== stamp) this.#earlier.set(file, (entry = { stamp }))
    this.#entries.set(file, entry)
    return entry
  }

  /** Empty when the file is missing, unreadable or too large. */
  text(file: string): string {
    if (!this.has(file)) return ''
    this.consulted.add(file)
    return this.#read(file)
  }

  #read(file: string): string {
    try {
      if (Number.parseInt(this.#entry(file).stamp) <= MAX_SOURCE_BYTES) return readText(`${this.root}/${file}`)
      this.skipped.set(file, 'over the limit of 2 MB')
    } catch (error) {
      this.skipped.set(file, messageOf(error))
    }
    return ''
  }

  /** The result of `read` on a file, kept until the file changes. When it throws, the file is named as skipped. */
  derive<T>(file: string, read: (text: string, file: string) => T): T | undefined {
    if (!this.has(file)) return
    this.consulted.add(file)
    return this.#derive(file, read)
  }

  #derive<T>(file: string, read: (text: string, file: string) => T): T | undefined {
    const derived = (this.#entry(file).derived ??= new Map())
    if (!derived.has(read)) {
      try {
        derived.set(read, { value: read(this.#read(file), file), fault: this.skipped.get(file) })
      } catch (error) {
        derived.set(read, { fault: (error instanceof UserError && error.detail) || messageOf(error) })
      }
    }
    const { value, fault } = derived.get(read)!
    if (fault) this.skipped.set(file, fault)
    return value as T | undefined
  }

  /** As `derive`, but an edit that leaves the result as it is does not count as a change to what was consulted. */
  fact<T>(name: string, file: string, read: (text: string, file: string) => T): T | undefined {
    if (!this.has(file)) return
    const key = `${name} ${file}`
    const { stamp } = this.#entry(file)
    let fact = this.#facts.get(key) ?? this.#savedFacts.get(key)
    if (fact?.[2] !== stamp) {
      fact = [name, file, stamp, this.#derive(file, read)]
      if (this.skipped.has(file)) return this.derive(file, read)
      this.fresh.facts++
    }
    this.#facts.set(key, fact)
    return fact[3] as T
  }

  /** Those that were asked for. */
  get facts(): FileFact[] {
    return [...this.#facts.values()]
  }

  json<T>(file: string): T | undefined {
    return (this.derive(file, readJson) ?? undefined) as T | undefined
  }

  hints(file: string): Hints {
    const entry = this.#entry(file)
    return (entry.hints ??= this.#recallHints(file, entry.stamp) ?? (this.fresh.hints++, Hints.of(this.#read(file))))
  }

  #recallHints(file: string, stamp: string): Hints | undefined {
    if (!this.#savedHints) {
      const saved = this.saved.hints?.() ?? { files: [], stamps: [], hints: [] }
      this.#savedHints = { ...saved, places: new Map(saved.files.map((each, place) => [each, place])) }
    }
    const { places, stamps, hints } = this.#savedHints
    const place = places.get(file)
    return place !== undefined && stamps[place] === stamp ? new Hints(hints[place]!) : undefined
  }

  /** Stays the same while no file comes or goes, no hint changes, and none of these files is edited. */
  fingerprint(files: string[]): string {
    const hints = this.files.map((file) => (isScript(file) || isComponentFile(file) ? this.hints(file).text : ''))
    const stamps = files.map((file) => this.has(file) && this.#entry(file).stamp)
    return hash('sha1', [this.files, hints, stamps].map((list) => list.join('\0')).join('\0\0'))
  }

  hintsToSave(): SavedHints {
    const known = [...this.#entries].filter(([, { hints }]) => hints)
    return {
      files: known.map(([file]) => file),
      stamps: known.map(([, { stamp }]) => stamp),
      hints: known.map(([, { hints }]) => hints!.text),
    }
  }
}

/** Node reads plain UTF-8 in one step, which counts over thousands of files. Others start with a byte order mark. */
function readText(path: string): string {
  const text = readFileSync(path, 'utf8')
  return /^[\ufeff\ufffd]/.test(text) ? readTextFile(path, 2) : text
}

const readJson = (text: string): unknown => (load('jsonc-parser') as typeof Jsonc).parse(text)
