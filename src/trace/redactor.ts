import type { TraceEvent } from './events.ts'
import { KnownValues, LONG, type Reach } from './redact/known-values.ts'
import { Learner } from './redact/learner.ts'
import { holdsDigits, isCookieHeader, isSecretCookie, looksGenerated, Names } from './redact/named.ts'
import { secretCookies, secretStart } from './redact/named.ts'
import { findPatterns, isSecretField } from './redact/patterns.ts'
import { isHarmless, isPlain } from './redact/shapes.ts'
import { hideSpans, MARKER, type Span } from './redact/spans.ts'

const SHORTEST_TYPED = 4
const LONGEST = 65_536
/** What Cypress reads as a key and not as text. */
const KEY_PRESS =
  /\{(?:enter|esc|del|backspace|selectall|moveto(?:start|end)|home|end|(?:left|right|up|down)arrow|shift|ctrl|alt|meta)\}/gi

/** Keys whose values name things. A password that is a plain word is not looked for there. */
const NAMING_KEY =
  /^(?:type|state|kind|level|mode|action|source|from|name|id|tag|class|for|role|label|title|hook|method|browser|track|category|alias(?:es)?|autocomplete|data-(?:cy|qa|test\w*))$/
/** How deep in the lists of a DOM capture its tag names, attribute values and CSS rules lie. They name things too. */
const NAMING_DEPTH = new Map(Object.entries({ names: 1, attributes: 2, sheets: 3, inserted: 4 }))
/** Keys whose values lead to files, and what such a value looks like. Changing one would lose the file. */
const REFERENCE_KEY = /^(?:specs?|file|screenshots|trace|blob|runId)$/
const REFERENCE = /^(?:trace\d+|r\d+|[\da-f]{24}|[^?=\n]+\.(?:[cm]?[jt]sx?|vue|svelte|feature|png))$/

/** Hides secrets, by known value and by pattern. */
export class Redactor {
  readonly #values = new Set<string>()
  readonly #order: string[] = []
  readonly #known = new KnownValues()
  readonly #names: Names
  readonly #findPatterns: (text: string) => Span[]
  readonly #learner: Learner

  /** Takes the `secrets` of the project's settings. Patterns must be global. */
  constructor({ names = [], patterns = [] }: { names?: string[]; patterns?: RegExp[] } = {}) {
    this.#names = new Names(names)
    this.#findPatterns = (text) => findPatterns(text, this.#names, patterns)
    this.#learner = new Learner(this.#names, this.#findPatterns, (value, kind) => this.learn(value, kind))
  }

  /** Grows with each new secret, so that a writer can tell when what it stored needs rewriting. */
  get revision(): number {
    return this.#order.length
  }

  /** `typed` marks a value typed into a password field. */
  learn(value: string, kind: 'typed' | 'other' = 'other'): void {
    const secret = (kind === 'typed' ? value.replace(KEY_PRESS, '') : value).trim().slice(0, LONGEST)
    if (secret.length < (kind === 'typed' ? SHORTEST_TYPED : LONG) || this.#values.has(secret)) return
    if (
      isHarmless(secret) &&
      (kind !== 'typed' || /^[*•●]+$|^(?:undefined|null)$/.test(secret) || secret.includes(MARKER))
    )
      return
    this.#values.add(secret)
    this.#order.push(secret)
    this.#known.add(secret)
  }

  /** Learns the values under sensitive names, at any depth: settings, environment variables, bodies. */
  learnNamed(values: unknown): void {
    this.#learner.data(values, true)
  }

  /** Learns the secrets that an event carries. */
  learnFrom(event: TraceEvent): void {
    this.#learner.event(event)
  }

  /** Learns what patterns find in a text, such as a source file. */
  learnText(text: string): void {
    this.#learner.text(text)
  }

  learnedSince(revision: number): string[] {
    return this.#order.slice(revision)
  }

  /** A quick test of whether stored JSON may hold a secret learned since `revision`. */
  suspectSince(revision: number): (json: string) => boolean {
    const recent = new KnownValues()
    for (const value of this.learnedSince(revision)) recent.add(value)
    return (json) => recent.find(json, 'loose').length > 0
  }

  text(text: string): string {
    return this.#hide(text, 'all')
  }

  /** For a stylesheet or an image, whose syntax the patterns would misread. */
  asset(text: string): string {
    return hideSpans(text, this.#known.find(text, 'strong'))
  }

  /** A copy of JSON data with every string redacted. Its shape, and the words and ids that give it meaning, stay. */
  data<T>(value: T): T {
    return this.#copy('', value) as T
  }

  #hide(text: string, reach: Reach, more: Span[] = []): string {
    return hideSpans(text, this.#findPatterns(text).concat(this.#known.find(text, reach), more))
  }

  #copy(key: string, value: unknown, depth = 0): unknown {
    if (typeof value === 'string') return this.#string(depth && NAMING_DEPTH.get(key) === depth ? 'name' : key, value)
    if (typeof value === 'number')
      return this.#names.rate(key) === 'sure' && holdsDigits(key) && value > 99 ? MARKER : value
    if (!value || typeof value !== 'object') return value
    if (Array.isArray(value)) return value.map((item) => this.#copy(key, item, depth + 1))
    const object = value as Record<string, unknown>
    if (typeof object.toJSON === 'function') return this.#copy(key, object.toJSON())
    const copy: Record<string, unknown> = {}
    for (const name of Object.keys(object)) {
      const item = object[name]
      if (item === undefined) continue
      const isHeld =
        (name === 'value' || name === 'content') && typeof item === 'string' && this.#holdsSecret(object, item)
      const shown = name.length < LONG || /^[a-zA-Z-]{0,19}$/.test(name) ? name : this.#hide(name, 'strong')
      const copied = isHeld ? MARKER : this.#copy(name, item)
      if (shown === '__proto__') Object.defineProperty(copy, shown, { value: copied, enumerable: true })
      else copy[shown] = copied
    }
    return copy
  }

  /** For a field or a cookie, whose name stands beside its value. */
  #holdsSecret(object: Record<string, unknown>, value: string): boolean {
    const isCookie = typeof object.name === 'string' && 'domain' in object
    return isCookie
      ? isSecretCookie(object.name as string, value, this.#names)
      : isSecretField(object, value, this.#names)
  }

  #string(key: string, value: string): string {
    const rating = this.#names.rate(key)
    if (rating === 'sure' && isCookieHeader(key) && value.includes('=')) {
      return this.#hide(value, 'all', [...secretCookies(value, this.#names)])
    }
    if (rating === 'sure' || (rating === 'maybe' && looksGenerated(value))) {
      const start = secretStart(value, this.#names.isListed(key))
      if (start >= 0) return value.slice(0, start) + MARKER
    }
    if (value.length < SHORTEST_TYPED || (REFERENCE_KEY.test(key) && REFERENCE.test(value))) return value
    if (!NAMING_KEY.test(key)) return this.#hide(value, 'all')
    return isPlain(value) ? value : this.#hide(value, 'strong')
  }
}
