import { firstWhere } from '../binary-search.ts'
import { base64Forms, unescaped } from './encodings.ts'
import { isPlain } from './shapes.ts'
import type { Span } from './spans.ts'

const HEAD = 4
/** From this length on a secret is hidden inside longer words too. */
export const LONG = 8
/** So much of a secret's start is hidden whatever follows it. That also bounds the work at one position. */
const TELLING_START = 40
const ELLIPSIS = /(?:%[\da-f]?|\\|&#?\w{0,5})? ?(?:…|\.\.\.)/iy

/** Throwaway passwords that are also the words of messages and markup. Hiding each use would tell the password. */
const EVERYDAY =
  /^(?:pass(?:word|wd|ed)?|secret|token|redacted|test(?:s|ing)?|fail(?:ed|ure)?|error|pending|skipped|flaky|wrong|(?:in)?valid|(?:in)?correct|short|long|weak|strong|empty|login|user(?:name)?|email|cypress|expected|type|click|visit|input|button|form|text|true|false|null|undefined|localhost)$/i
const NAMING_ATTRIBUTE = /\b(?:type|name|id|for|class|role|autocomplete|data-(?:cy|qa|test\w*))[*^$]?=\\?["']$/

/** `all` is for prose and values. `strong` leaves plain words alone, and `loose` finds whatever `all` might. */
export type Reach = 'all' | 'strong' | 'loose'

function isWholeWord(text: string, start: number, end: number): boolean {
  const before = text.slice(Math.max(0, start - 3), start)
  const isApart = !/[\p{L}\d]$/u.test(before) || /(?:%[\da-f]{2}|\\[nrt])$/i.test(before)
  return isApart && !/^[\p{L}\d]/u.test(text.slice(end, end + 1))
}

/** Whether a plain word stands as a value here, and not as part of a name, a path or a selector. */
function standsAsValue(text: string, start: number, end: number): boolean {
  const before = text.slice(Math.max(0, start - 20), start)
  const after = text.slice(end, end + 3)
  if (NAMING_ATTRIBUTE.test(before) || /^\\?["']:/.test(after)) return false
  if (EVERYDAY.test(text.slice(start, end))) return /(?:^|["'`])$/.test(before) && /^(?:$|\\?["'`]|\{)/.test(after)
  if (/\[[\w-]+=$/.test(before) || (/^\d+$/.test(text.slice(start, end)) && /\w:$/.test(before))) return false
  return !/[_/\\.#<-]$/.test(before) && !/^(?:[_/=(-]|\.\w)/.test(after)
}

function sharedLength(form: string | undefined = '', text: string, at: number): number {
  let length = 0
  while (length < form.length && form.charCodeAt(length) === text.charCodeAt(at + length)) length++
  return length
}

const shiftIn = (head: number, text: string, index: number) => (head << 8) ^ (text.charCodeAt(index) % 256)
const slotOf = (head: number) => Math.imul(head, 0x9e3779b1) >>> 14

/** Finds known secrets in any encoding, in time that grows with the text and hardly with their number. */
export class KnownValues {
  readonly #forms = new Set<string>()
  /** The sorted forms by their first characters, and a table that rules most positions out before a look-up. */
  readonly #byHead = new Map<number, string[]>()
  readonly #heads = new Uint8Array(2 ** 18)
  #isEscapable = false

  add(value: string): void {
    const encoded = isPlain(value) && EVERYDAY.test(value) ? [] : base64Forms(value)
    for (const form of new Set([value, ...encoded.filter(({ length }) => length >= LONG)])) {
      this.#addForm(form)
      if (/^[\w.-]+$/.test(form)) continue
      this.#isEscapable = true
      this.#addForm(unescaped(form).text)
    }
  }

  #addForm(form: string): void {
    if (form.length < HEAD || this.#forms.has(form)) return
    this.#forms.add(form)
    let head = 0
    for (let i = 0; i < HEAD; i++) head = shiftIn(head, form, i)
    this.#heads[slotOf(head)] = 1
    const forms = this.#byHead.get(head) ?? []
    this.#byHead.set(head, forms)
    const place = firstWhere(forms.length, (i) => forms[i]! > form)
    forms.splice(place, 0, form)
  }

  find(text: string, reach: Reach): Span[] {
    if (!this.#forms.size || text.length < HEAD) return []
    const spans = this.#scan(text, reach)
    if (!this.#isEscapable || !/[%\\&+]/.test(text)) return spans
    const plain = unescaped(text)
    if (plain.text === text) return spans
    const escaped = this.#scan(plain.text, reach)
    return spans.concat(escaped.map(({ start, end }) => ({ start: plain.origin(start), end: plain.origin(end) })))
  }

  #scan(text: string, reach: Reach): Span[] {
    const spans: Span[] = []
    const heads = this.#heads
    for (let i = 0, head = 0, from = 0; i < text.length; i++) {
      head = shiftIn(head, text, i)
      const start = i - HEAD + 1
      if (!heads[slotOf(head)] || start < from) continue
      const length = this.#matchAt(this.#byHead.get(head) ?? [], text, start, reach)
      if (!length) continue
      const end = start + length
      const last = spans.at(-1)
      if (last && start < last.end) last.end = Math.max(last.end, end)
      else spans.push({ start, end })
      from = end - TELLING_START
    }
    return spans
  }

  /** The length of the secret, whole or cut short, that starts at `at`. */
  #matchAt(forms: string[], text: string, at: number, reach: Reach): number {
    const next = firstWhere(forms.length, (i) => {
      const shared = sharedLength(forms[i], text, at)
      return shared < forms[i]!.length && !(forms[i]!.charCodeAt(shared) < text.charCodeAt(at + shared))
    })
    const longest = Math.max(sharedLength(forms[next - 1], text, at), sharedLength(forms[next], text, at))
    if (longest >= TELLING_START) return longest
    for (let length = longest; length >= HEAD; length--) {
      const found = text.slice(at, at + length)
      const end = at + length
      if (this.#forms.has(found)) {
        if (reach === 'loose' || (length >= LONG && !isPlain(found))) return length
        const mayStand = !isPlain(found) || (reach === 'all' && standsAsValue(text, at, end))
        if (mayStand && isWholeWord(text, at, end)) return length
      } else if (length >= 6 && longest - length <= 3) {
        ELLIPSIS.lastIndex = end
        const isCutBody = length >= LONG && text.length > 200 && (end === text.length || reach === 'loose')
        if ((isCutBody || ELLIPSIS.test(text)) && !(isPlain(found) && EVERYDAY.test(found))) return length
      }
    }
    return 0
  }
}
