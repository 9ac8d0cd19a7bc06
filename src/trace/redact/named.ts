// Whether the value under a name is a secret.
import { isSensitiveName } from '../sensitive.ts'
import { isHarmless, isUrl, isWording, looksRandom } from './shapes.ts'

/** `sure` names hold secrets. `maybe` names do when the value looks generated, and `query` names only in a URL. */
export type Sensitivity = 'sure' | 'maybe' | 'query' | undefined

const MAYBE =
  /(?:session|sess|signature(?:-\d+)?|^x-(?!idempotency).*-key|(?:^|[^a-z])sig|remember.?(?:me|web\w*)?|verifier|assertion|samlresponse)$/i
const IN_QUERY = /^(?:key|code|ticket|hash)$/i
const MAX_CACHED = 20_000

export class Names {
  readonly #extra: Set<string>
  readonly #cache = new Map<string, Sensitivity | null>()

  constructor(extra: readonly string[]) {
    this.#extra = new Set(extra.map(Names.#key))
  }

  static #key = (name: string) =>
    name
      .replace(/^CYPRESS_|[\s_-]/gi, '')
      .toLowerCase()
      .normalize()

  /** Whether the project's settings name it, so that no shape of its value makes it harmless. */
  isListed = (name: string) => this.#extra.size > 0 && this.#extra.has(Names.#key(name))

  rate(name: string): Sensitivity {
    let rating = this.#cache.get(name)
    if (rating === undefined) {
      if (this.#cache.size >= MAX_CACHED) this.#cache.clear()
      this.#cache.set(name, (rating = name.length > 100 ? null : this.#rate(name)))
    }
    return rating ?? undefined
  }

  #rate(name: string): Sensitivity | null {
    if (this.isListed(name) || isSensitiveName(name)) return 'sure'
    if (MAYBE.test(name) || /^[A-Z\d_]+_(?:KEY|PAT|SALT)$/.test(name)) return 'maybe'
    return IN_QUERY.test(name) ? 'query' : null
  }
}

export const looksGenerated = (value: string) =>
  value.length >= 16 && !/[\s{]/.test(value) && !isUrl(value) && !isHarmless(value) && looksRandom(value)

/** Names under which a number is a secret and no count. */
export const holdsDigits = (name: string) => /otp|pin$|cv[vc]|passw|code$|secret$/i.test(name)

export const isCookieHeader = (name: string) => /(?:^|[.-])cookies?$/i.test(name)

const SCHEME = /^(?:bearer|basic|token|digest|negotiate|ntlm|jwt|api-?key|oauth)(?: +|%20|\+)/i

/**
 * Where the secret starts in a value under a sensitive name, or -1 if it has none. What a caller `sent` is taken at
 * its word, while what an app says under such a name is often a label or a complaint.
 */
export function secretStart(value: string, sent = false): number {
  const start = SCHEME.exec(value)?.[0].length ?? 0
  const rest = value.slice(start)
  // A URL or JSON keeps its harmless parts: the others are found in it as in any text.
  if (isHarmless(rest) || isUrl(rest) || /^(?:\{\s*\\*"|\[\s*\\*["{])/.test(rest)) return -1
  if (sent) return start
  return isWording(rest) || (start > 0 && /^\p{Ll}{1,12}\.?$/u.test(rest) && /^token/i.test(value)) ? -1 : start
}

/** The value of each cookie that is a secret. `Set-Cookie` headers come joined by line breaks. */
export function* secretCookies(header: string, names: Names): Generator<{ start: number; end: number }> {
  for (const match of header.matchAll(/(?:^|[;,\n]) {0,2}([^\s=;,]{1,100})="?([^\s;,"\\]+)/dg)) {
    const [start, end] = match.indices![2]!
    if (!/^(?:path|domain|expires)$/i.test(match[1]!) && isSecretCookie(match[1]!, match[2]!, names))
      yield { start, end }
  }
}

export function isSecretCookie(name: string, value: string, names: Names): boolean {
  if (isHarmless(value) || /^https?(?::|%3A)/i.test(value)) return false
  const isNamed = names.rate(name) === 'sure' || (value.length >= 8 && /sess|auth|login|remember/i.test(name))
  return isNamed || looksRandom(value) || /^(?=.*\d)(?=.*[a-z])[a-z\d%]{12,}$/i.test(value)
}
