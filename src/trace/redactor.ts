import type { TraceEvent } from './events.ts'

/** Hides secrets, by known value and by pattern. */
export class Redactor {
  readonly #known = new Set<string>()

  /** Grows with each new secret, so that a writer can tell when what it stored needs rewriting. */
  get revision(): number {
    return this.#known.size
  }

  /** `typed` marks a value typed into a password field. */
  learn(value: string, kind: 'typed' | 'other' = 'other'): void {
    if (value.length >= (kind === 'typed' ? 4 : 8)) this.#known.add(value)
  }

  /** Learns the values under sensitive names, at any depth: settings, environment variables, bodies. */
  learnNamed(values: unknown): void {
    for (const [name, value] of Object.entries(values ?? {})) {
      if (typeof value === 'object') this.learnNamed(value)
      else if (typeof value === 'string' && /password|secret|token|api.?key/i.test(name)) this.learn(value)
    }
  }

  /** Learns the secrets that an event carries. */
  learnFrom(event: TraceEvent): void {
    if (event.type === 'request' || event.type === 'response') this.learnNamed(event.headers)
  }

  learnedSince(revision: number): string[] {
    return [...this.#known].slice(revision)
  }

  /** A quick test of whether stored JSON may hold a secret learned since `revision`. */
  suspectSince(revision: number): (json: string) => boolean {
    return () => revision < this.revision
  }

  /** For a stylesheet or an image. */
  asset(text: string): string {
    return this.text(text)
  }

  text(text: string): string {
    for (const secret of this.#known) text = text.replaceAll(secret, '[redacted]')
    return text
  }

  /** A copy of JSON data with every string redacted. */
  data<T>(value: T): T {
    return JSON.parse(JSON.stringify(value), (_, item) => (typeof item === 'string' ? this.text(item) : item))
  }
}
