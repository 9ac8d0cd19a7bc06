// Secrets that text gives a name to: `token=…`, `"password": "…"`, `Authorization: …`.
import { isSensitiveName } from '../sensitive.ts'
import { holdsDigits, isCookieHeader, looksGenerated, secretCookies, secretStart, type Names } from './named.ts'
import { looksRandom } from './shapes.ts'
import type { Span } from './spans.ts'

const QUOTE = String.raw`\\{0,7}["'\x60]|&quot;|&#(?:39|x27|34);|%22`
const NAME = new RegExp(
  String.raw`(?<![\w$.-])([\w$.-]{2,100})(${QUOTE})?(?:\]|%5D)?( {0,3}(?:=>(?= ?["'])|===?(?= ?["'])|[:=](?![=>:])|%3[AD])[ \t]{0,3})(${QUOTE})?`,
  'gi',
)
const IN_QUERY = /[^\s&#"'`<>\\]*/y
const IN_ENCODED_QUERY = /(?:(?!%2[26C]|%7D)[^\s&#"'`<>\\])*/iy
const BARE = /(?:(?:Bearer|Basic|Token) )?[^\s&"'`<>\\;,(){}[\]]*/iy
const REST_OF_LINE = /[^\n"'`\\]{0,8192}/y
const MAX_VALUE = 16_384

function take(pattern: RegExp, text: string, at: number): string {
  pattern.lastIndex = at
  return pattern.exec(text)![0]
}

/** Up to the closing quote or, in text that was cut short, the end of the line. */
function quoted(text: string, at: number, quote: string): string {
  let end = at
  for (const limit = Math.min(text.length, at + MAX_VALUE); end < limit && text[end] !== '\n'; end++) {
    if (text.startsWith(quote, end)) break
    if (text[end] === '\\') end += text.startsWith(`\\\\${quote}`, end) && quote.length > 1 ? quote.length + 1 : 1
  }
  return text.slice(at, end)
}

/** An expression in source code, such as `user.password` or `newPassword`. */
const isCode = (value: string) =>
  /^[!a-z_$][\w$?]*(?:\.[a-z_$][\w$?]*)*!?$/i.test(value) &&
  !looksRandom(value) &&
  (/\.\D+$/.test(value) || (/\D$/.test(value) && /[A-Z_]/.test(value) && isSensitiveName(value)))

function couldBeBareSecret(name: string, sign: string, value: string, before: string, after: string): boolean {
  if (after === '(' || /^(?:[$@]?|#[\da-f]{3,8})$/i.test(value) || isCode(value)) return false
  if (sign === '=') return before !== '[' ? !/^\d{1,5}$/.test(value) || holdsDigits(name) : looksRandom(value)
  // After a colon comes prose as often as a value, and with no space a port or a line number.
  if (sign === ':') return looksGenerated(value)
  if (/^\d+$/.test(value)) return holdsDigits(name)
  return (
    value.length >= 6 &&
    ((/[a-z]/i.test(value) && /\d/.test(value) && !/^\d[\d.]*[a-z]{1,3}$/.test(value)) || looksRandom(value))
  )
}

export function findAssignments(text: string, names: Names, spans: Span[]): void {
  NAME.lastIndex = 0
  for (let match; (match = NAME.exec(text));) {
    const [, name = '', nameQuote, sign = '', quote] = match
    const rating = names.rate(name)
    if (!rating) continue
    const at = NAME.lastIndex
    const before = text[match.index - 1] ?? ''
    const isEncoded = sign[0] === '%'
    const inQuery =
      !quote && (isEncoded || (sign === '=' && (/[?&#%]/.test(before) || text.endsWith('&amp;', match.index))))
    if (rating === 'query' && !inQuery) continue

    if (isCookieHeader(name) && !inQuery && /^[^\s=;"']+=/.test(text.slice(at, at + 101))) {
      const header = quote ? quoted(text, at, quote) : take(REST_OF_LINE, text, at)
      for (const { start, end } of secretCookies(header, names)) spans.push({ start: at + start, end: at + end })
      NAME.lastIndex = at + header.length
      continue
    }

    const value = quote
      ? quoted(text, at, quote)
      : take(isEncoded ? IN_ENCODED_QUERY : inQuery ? IN_QUERY : BARE, text, at)
    const end = at + value.length
    const isNumber = !quote && nameQuote === '"' && /^\d+$/.test(value)
    const isSecret =
      rating !== 'sure'
        ? looksGenerated(value)
        : names.isListed(name) && (quote || inQuery)
          ? true
          : isNumber
            ? holdsDigits(name)
            : quote
              ? (value.length > 3 || holdsDigits(name)) && !/^\s*[+,);]|\$\{/.test(value)
              : inQuery || couldBeBareSecret(name, sign, value, before, text[end] ?? '')
    const start = isSecret ? secretStart(value, names.isListed(name)) : -1
    if (start >= 0) spans.push({ start: at + start, end, isNumber })
    // A long value that is no secret may hold one, but reading it again for each name in it would take quadratic time.
    if (start >= 0 || (!quote && value.length > 2000)) NAME.lastIndex = end
  }
}
