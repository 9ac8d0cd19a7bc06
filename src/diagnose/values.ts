import type { Json } from '../trace/events.ts'
import { asEscape } from '../trace/inert.ts'
import { clip } from '../trace/text.ts'

export interface Difference {
  /** Such as `lines[7].price`. Empty for the whole value. */
  path: string
  expected?: Json
  actual?: Json
}

const MAX_DEPTH = 60
const MAX_LEAVES = 3000

export const isBranch = (value: unknown): value is Json[] | Record<string, Json> => !!value && typeof value === 'object'

export function parseJson(text: string | undefined): Json | undefined {
  try {
    return JSON.parse(text!.replace(/^\uFEFF/, ''))
  } catch {
    return undefined
  }
}

const pathTo = (path: string, parent: Json, key: string) =>
  Array.isArray(parent) ? `${path}[${key}]` : path ? `${path}.${key}` : key

/** The plain values and the empty lists in a value, by path. Of a large value, the first few thousand. */
export function leavesOf(value: Json | undefined): [path: string, value: Json][] {
  const leaves: [string, Json][] = []
  function visit(each: Json, path: string, depth: number) {
    const entries = isBranch(each) && depth < MAX_DEPTH ? Object.entries(each) : []
    if (!entries.length) leaves.push([path, each])
    for (const [key, child] of entries) if (leaves.length < MAX_LEAVES) visit(child, pathTo(path, each, key), depth + 1)
  }
  if (value !== undefined) visit(value, '', 0)
  return leaves
}

/** One item more or less shifts all after it, which is one difference and not many. */
function shifted(expected: Json[], actual: Json[], path: string): Difference[] | undefined {
  const [wanted, got] = [expected, actual].map((list) => list.map((item) => JSON.stringify(item))) as [
    string[],
    string[],
  ]
  const [inWanted, inGot] = [new Set(wanted), new Set(got)]
  const lacking = wanted.flatMap((item, i) => (inGot.has(item) ? [] : { path: `${path}[${i}]`, expected: expected[i] }))
  const extra = got.flatMap((item, i) => (inWanted.has(item) ? [] : { path: `${path}[${i}]`, actual: actual[i] }))
  return !lacking.length === !extra.length ? undefined : [...lacking, ...extra]
}

export function differences(expected: Json | undefined, actual: Json | undefined, path = '', depth = 0): Difference[] {
  if (
    !isBranch(expected) ||
    !isBranch(actual) ||
    Array.isArray(expected) !== Array.isArray(actual) ||
    depth > MAX_DEPTH
  ) {
    return JSON.stringify(expected) === JSON.stringify(actual) ? [] : [{ path, expected, actual }]
  }
  const moved =
    Array.isArray(expected) && expected.length !== actual.length && shifted(expected, actual as Json[], path)
  if (moved) return moved
  const [wanted, got] = [new Map(Object.entries(expected)), new Map(Object.entries(actual))]
  return [...new Set([...wanted.keys(), ...got.keys()])].flatMap((key) =>
    differences(wanted.get(key), got.get(key), pathTo(path, expected, key), depth + 1),
  )
}

/** As JSON, with the characters that look like a space, or like nothing, spelled out. */
export function showValue(value: Json | undefined, max = 80): string {
  if (value === undefined) return 'nothing'
  const text = JSON.stringify(value).replace(/[\u00a0\u00ad\u2000-\u200f\u202f\u2060\ufeff]/g, asEscape)
  return text.length > max ? clip(text, max) : text
}

/** Two long texts, from shortly before they part. */
function fromParting(a: string, b: string): [string, string] {
  let same = 0
  while (same < a.length && a[same] === b[same]) same++
  return same > 40 ? [`…${a.slice(same - 20)}`, `…${b.slice(same - 20)}`] : [a, b]
}

export function differenceLine({ path, expected, actual }: Difference): string {
  const [wanted, got] =
    typeof expected === 'string' && typeof actual === 'string' ? fromParting(expected, actual) : [expected, actual]
  return `${path && `${path}: `}expected ${showValue(wanted)}, got ${showValue(got)}`
}

const WANTED = String.raw`\b(?:expected|want(?:ed)?|should be)\b(?: value| to be)?`
const GOT = String.raw`\b(?:but )?(?:actual|got|received|was|found)\b(?: value| was)?`
const LISTED = [
  String.raw`^(?<path>.*?)\s*${WANTED}[\s:=]*(?<expected>.+?)[\s,;|]+${GOT}[\s:=]*(?<actual>.+)$`,
  String.raw`^(?<path>.*?)\s*${GOT}[\s:=]*(?<actual>.+?)[\s,;|]+${WANTED}[\s:=]*(?<expected>.+)$`,
  String.raw`^(?<path>\S+?):\s+(?<expected>.+?)\s+(?:!==?|≠|->|→|=>|vs\.?)\s+(?<actual>.+)$`,
].map((source) => new RegExp(source, 'i'))
const LABEL = new RegExp(String.raw`(${WANTED}|${GOT})[\s:=]*(?=[[{])`, 'gi')

/** The two values of a message that prints both in full. */
function printedValues(message: string): Difference[] | undefined {
  const labels = [...message.matchAll(LABEL)]
  if (labels.length !== 2) return undefined
  const values = labels.map(({ index, 0: label }, i) => {
    const text = message.slice(index + label.length, labels[i + 1]?.index)
    return parseJson(text.slice(0, Math.max(text.lastIndexOf('}'), text.lastIndexOf(']')) + 1))
  })
  if (!values.every(isBranch)) return undefined
  const [expected, actual] = new RegExp(WANTED, 'i').test(labels[0]![1]!) ? values : values.toReversed()
  return differences(expected, actual)
}

/** The differences that a custom compare helper lists in its message, or those between two values that it prints. */
export function differencesIn(message: string): Difference[] {
  const printed = printedValues(message)
  if (printed) return printed
  const valueOf = (text: string) => {
    const bare = text.trim().replace(/[,;]$/, '')
    const value = parseJson(bare)
    return value === undefined ? bare.replace(/^(['`])(.*)\1$/, '$2') : value
  }
  // A helper may give the path, the expected and the actual value a line each.
  const valueLine = new RegExp(String.raw`\n[ \t+-]*(?=(?:${WANTED}|${GOT})[ \t]*[:=])`, 'gi')
  const lines = message.replace(/\r/g, '').replace(valueLine, ' ').split('\n')
  return lines.flatMap((line) => {
    const found = line.length > 600 ? undefined : LISTED.map((pattern) => pattern.exec(line)?.groups).find(Boolean)
    const path = found?.path!.replace(
      /^[\s*•✗✖×-]*(?:\d+[.)]\s+)?(?:(?:at|path|field|key)\b:?\s+)?["'`]?|["'`]?[\s:,(=>–—-]*$/gi,
      '',
    )
    return found && path ? { path, expected: valueOf(found.expected!), actual: valueOf(found.actual!) } : []
  })
}
