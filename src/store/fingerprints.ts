import { createHash, randomBytes } from 'node:crypto'
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { codeOf } from '../platform/errors.ts'
import { unescaped } from '../trace/redact/encodings.ts'
import { ifPresent, replaceFile } from './files.ts'

const HEAD = 4
const KEPT = 4000
/** Longer values are found by pattern, or are not written in source. */
const LONGEST = 512

/** Twelve bits of a value's start: enough to skip most positions in a text, too few to tell what it is. */
function headOf(text: string, at: number, seed: number): number {
  let hash = seed
  for (let i = at; i < at + HEAD; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x9e3779b1)
  return hash >>> 20
}

export const fingerprintsFile = (dir: string) => join(dir, 'fingerprints')

/** Lets a later process recognise a secret in a text without the secret being stored. */
export class Fingerprints {
  readonly #file: string
  readonly #salt: string
  readonly #seed: number

  constructor(dir: string) {
    this.#file = fingerprintsFile(dir)
    const saltFile = join(dir, 'salt')
    try {
      writeFileSync(saltFile, randomBytes(32).toString('hex'), { flag: 'wx', mode: 0o600 })
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error
    }
    this.#salt = readFileSync(saltFile, 'utf8')
    this.#seed = parseInt(this.#digest('').slice(0, 8), 16)
  }

  #digest = (value: string) =>
    createHash('sha256')
      .update(this.#salt + value)
      .digest('hex')
      .slice(0, 24)

  #lines = () => ifPresent(() => readFileSync(this.#file, 'utf8').split('\n').filter(Boolean)) ?? []

  add(values: string[]): void {
    const lines = values
      .map((value) => unescaped(value).text)
      .filter(({ length }) => length >= HEAD && length <= LONGEST)
      .map((value) => `${headOf(value, 0, this.#seed)} ${value.length} ${this.#digest(value)}\n`)
    appendFileSync(this.#file, lines.join(''), { mode: 0o600 })
  }

  /** Forgets all but those that were seen last. */
  trim(): void {
    const lines = this.#lines()
    if (lines.length <= KEPT * 1.5) return
    const kept = [...new Set(lines.reverse())].slice(0, KEPT).reverse()
    replaceFile(this.#file, `${kept.join('\n')}\n`)
  }

  /** Gives the function that finds, in a text, the secrets remembered by now. */
  finder(): (text: string) => Set<string> {
    const lines = new Set(this.#lines())
    const lengths = new Map<number, Set<number>>()
    for (const line of lines) {
      const [head = 0, length = 0] = line.split(' ', 2).map(Number)
      lengths.getOrInsert(head, new Set()).add(length)
    }
    return (original) => {
      const found = new Set<string>()
      const { text } = unescaped(original)
      for (let at = 0; lines.size && at + HEAD <= text.length; at++) {
        // In source a secret starts after a quote, a space or a sign, never inside a word.
        if (at > 0 && /[a-z\d]/i.test(text[at - 1]!)) continue
        const head = headOf(text, at, this.#seed)
        for (const length of lengths.get(head) ?? []) {
          const value = text.slice(at, at + length)
          if (lines.has(`${head} ${length} ${this.#digest(value)}`)) found.add(value)
        }
      }
      return found
    }
  }
}
