import { firstWhere } from '../binary-search.ts'

const ESCAPE =
  /%(?:[0-7][\da-f]|[cd][\da-f]%[89ab][\da-f]|e[\da-f](?:%[89ab][\da-f]){2}|f[0-4](?:%[89ab][\da-f]){3})|\\+(?:u[\da-f]{4}|x[\da-f]{2}|[nrtbf])?|&(?:amp|lt|gt|quot|apos|nbsp|#\d{1,7}|#x[\da-f]{1,6});|\+/gi
const NAMED: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: '\u00a0' }
const CONTROLS: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f' }
/** Such as a URL in JSON in an attribute of a page, stored as JSON. */
const MAX_LAYERS = 6

function decode(escape: string): string {
  if (escape === '+') return ' '
  if (escape[0] === '%') return urlDecoded(escape)
  if (escape[0] === '\\') {
    const rest = escape.slice(escape.lastIndexOf('\\') + 1)
    return rest.length > 1 ? String.fromCharCode(parseInt(rest.slice(1), 16)) : (CONTROLS[rest] ?? rest)
  }
  const name = escape.slice(1, -1).toLowerCase()
  return NAMED[name] ?? String.fromCodePoint(Math.min(Number(name.replace('#', '0')), 0x10ffff))
}

export function urlDecoded(text: string): string {
  try {
    return decodeURIComponent(text)
  } catch {
    return text
  }
}

export interface Unescaped {
  text: string
  /** Where a position in `text` was before. */
  origin(index: number): number
}

/**
 * Text with its URL, JSON, JavaScript and HTML escapes undone, however they are mixed and nested. A secret and
 * each way of writing it give the same result, so one search finds them all.
 */
export function unescaped(original: string, layers = MAX_LAYERS): Unescaped {
  const ends: number[] = []
  const shifts: number[] = []
  const text = original.replace(ESCAPE, (escape, at: number) => {
    const plain = decode(escape)
    const shift = (shifts.at(-1) ?? 0) + escape.length - plain.length
    ends.push(at + escape.length - shift)
    shifts.push(shift)
    return plain
  })
  if (text === original) return { text, origin: (index) => index }
  const origin = (index: number) => {
    // A backslash that was dropped at `index` belongs to what follows it.
    let after = firstWhere(ends.length, (i) => ends[i]! > index)
    if (ends[after - 1] === index && original[index + shifts[after - 1]! - 1] === '\\') after--
    return index + (shifts[after - 1] ?? 0)
  }
  if (layers === 1) return { text, origin }
  const inner = unescaped(text, layers - 1)
  return { text: inner.text, origin: (index) => origin(inner.origin(index)) }
}

/** What any base64 or base64url text that holds `value` contains, at each of the three alignments. */
export function base64Forms(value: string): string[] {
  const bytes = Array.from(new TextEncoder().encode(value), (byte) => String.fromCharCode(byte)).join('')
  return [0, 1, 2].flatMap((offset) => {
    const encoded = btoa('\0'.repeat(offset) + bytes)
    const form = encoded.slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3))
    return [form, form.replaceAll('+', '-').replaceAll('/', '_')]
  })
}

/** The `user:password` in the value of a Basic header. */
export function basicCredentials(encoded: string): string | undefined {
  try {
    const bytes = atob(encoded)
    if (!/^[^\0-\x1f:]*:[^\0-\x1f]*$/.test(bytes)) return undefined
    return new TextDecoder('utf-8', { fatal: true }).decode(Uint8Array.from(bytes, (char) => char.charCodeAt(0)))
  } catch {
    return undefined
  }
}
