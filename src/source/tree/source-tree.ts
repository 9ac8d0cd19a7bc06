import { hash } from 'node:crypto'
import { readdirSync, statSync, type Dirent } from 'node:fs'
import { posix } from 'node:path'
import type * as Jsonc from 'jsonc-parser'
import { messageOf, UserError } from '../../platform/errors.ts'
import { readTextFile } from '../../platform/jsonc.ts'
import { load, MAX_SOURCE_BYTES } from '../ast.ts'
import { hintsOf, type Hints } from './hints.ts'

const MAX_FILES = 200_000
/** Left out only beside a package.json: further down, `build` may well be the name of a route. */
const OUTPUT_FOLDERS = new Set(['dist', 'build', 'out', 'coverage', 'storybook-static', 'vendor', 'target', 'tmp'])

export const isScript = (file: string) => /\.[cm]?[jt]sx?$/.test(file) && !/\.(?:d\.[cm]?ts|min\.js)$/.test(file)

export const isComponentFile = (file: string) => /\.(?:vue|svelte)$/.test(file)

/** Tests, stories and their helpers, whose routes and forms are not the app's. */
export const isTestFile = (file: string) =>
  /[.-](?:test|spec|cy|stories|story|e2e)\.\w+$|(?:^|\/)(?:__\w+__|cypress|e2e|tests?|testing|mocks?|fixtures|test-?utils?)(?:\/|\.\w+$)/i.test(
    file,
  )

type Facts = Record<string, unknown>

interface Entry {
  stamp: string
  hints?: Hints
  facts?: Facts
  derived?: Map<unknown, { value?: unknown; fault?: string }>
}

export type SavedHints = Record<string, [stamp: string, marks: number, imports: string[], facts?: Facts]>

/** What was learned from each file of the project that was read last. It stays true until the file changes. */
let remembered = { root: '', entries: new Map<string, Entry>() }

/** A project's files at one moment. Paths are relative to the project, with forward slashes. Links are not followed. */
export class SourceTree {
  readonly files: string[] = []
  /** The files that could not be read or parsed, with the reason. */
  readonly skipped = new Map<string, string>()
  /** The files whose content was asked for, beyond their hints. */
  readonly consulted = new Set<string>()
  /** How many files had to be read for their hints or facts. */
  freshHints = 0
  readonly #all: Set<string>
  readonly #entries = new Map<string, Entry>()
  readonly #earlier: Map<string, Entry>
  #saved?: SavedHints

  constructor(
    readonly root: string,
    private readonly loadSaved: () => SavedHints = () => ({}),
  ) {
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
      if (Number.parseInt(this.#entry(file).stamp) <= MAX_SOURCE_BYTES) return readTextFile(`${this.root}/${file}`, 2)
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
    const derived = (this.#entry(file).derived ??= new Map())
    if (!derived.has(read)) {
      try {
        derived.set(read, { value: read(this.text(file), file), fault: this.skipped.get(file) })
      } catch (error) {
        derived.set(read, { fault: (error instanceof UserError && error.detail) || messageOf(error) })
      }
    }
    const { value, fault } = derived.get(read)!
    if (fault) this.skipped.set(file, fault)
    return value as T | undefined
  }

  /** As `derive`, for a small result that is plain JSON. It is saved with the hints, so the next process has it too. */
  fact<T>(name: string, file: string, read: (text: string, file: string) => T): T | undefined {
    if (!this.has(file)) return
    this.consulted.add(file)
    this.hints(file)
    const entry = this.#entry(file)
    if (entry.facts && name in entry.facts) return entry.facts[name] as T
    const value = this.derive(file, read)
    if (this.skipped.has(file)) return value
    this.freshHints++
    return ((entry.facts ??= {})[name] = value)
  }

  json<T>(file: string): T | undefined {
    return (this.derive(file, readJson) ?? undefined) as T | undefined
  }

  hints(file: string): Hints {
    const entry = this.#entry(file)
    if (entry.hints) return entry.hints
    const saved = (this.#saved ??= this.loadSaved())[file]
    if (saved?.[0] === entry.stamp) {
      entry.facts = saved[3]
      return (entry.hints = { marks: saved[1], imports: saved[2] })
    }
    this.freshHints++
    return (entry.hints = hintsOf(this.#read(file)))
  }

  /** Stays the same while no file comes or goes, no hint changes, and none of these files is edited. */
  fingerprint(files: string[]): string {
    const hints = this.files.map((file) => (isScript(file) || isComponentFile(file) ? [file, this.hints(file)] : file))
    const stamps = files.map((file) => this.has(file) && this.#entry(file).stamp)
    return hash('sha1', JSON.stringify([hints, stamps]))
  }

  hintsToSave(): SavedHints {
    const saved: SavedHints = {}
    for (const [file, { stamp, hints, facts }] of this.#entries) {
      if (hints) saved[file] = [stamp, hints.marks, hints.imports, facts]
    }
    return saved
  }
}

const readJson = (text: string): unknown => (load('jsonc-parser') as typeof Jsonc).parse(text)
