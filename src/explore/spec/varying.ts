import { escapeRegExp } from '../../source/ast.ts'

const MONTH = '(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?'

/** What will differ in the next run, or on another day: ids, dates, times and durations. */
const VARYING = new RegExp(
  [
    String.raw`\[redacted[^\]]*\]`,
    String.raw`\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b`,
    String.raw`\b\d{1,4}[-/.]\d\d?[-/.]\d{2,4}(?:T[\d:.]+Z?)?`,
    String.raw`\b\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:\s?[ap]m\b)?`,
    String.raw`\b\d\d?(?:st|nd|rd|th)? ${MONTH}\b(?:,? \d{4})?|\b${MONTH}\.? \d{1,4}(?:st|nd|rd|th)?\b(?:, \d{4})?`,
    String.raw`\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b|(?<=good )(?:morning|afternoon|evening)`,
    String.raw`\b(?:\d{1,9}|an?|a few) \w{1,9} ago\b|\bjust now\b|\b\d{1,9}(?:\.\d{1,9})? ?(?:ms|s|seconds?)\b`,
    String.raw`(?<=#)\d+|\b(?=[a-z]{0,40}\d)[a-z\d]{6,}\b|\d{4,}`,
  ].join('|'),
  'gi',
)

/** The parts of `text` between those that vary. `given` are values that came from the environment. */
export function steadyParts(text: string, given: string[] = []): string[] {
  return given
    .reduce((parts, value) => parts.flatMap((part) => part.split(value)), [text])
    .flatMap((part) => part.split(VARYING))
}

export const varies = (text: string) => steadyParts(text).length > 1

/** The text itself when nothing in it varies, else a pattern. Undefined when no word would be left. */
export function steadyText(text: string, given: string[]): string | RegExp | undefined {
  const parts = steadyParts(text, given)
  if (parts.length === 1) return text
  return /\p{L}{2}/u.test(parts.join(' ')) ? new RegExp(parts.map(escapeRegExp).join('.+')) : undefined
}

/** The pattern with any number in place of each that it has. */
export function withAnyNumbers(text: string | RegExp): RegExp {
  return new RegExp((typeof text === 'string' ? escapeRegExp(text) : text.source).replace(/\d+/g, '\\d+'))
}

/** A path's segments, with `undefined` for each that looks like an id. */
export const steadySegments = (path: string) =>
  path.split('/').map((segment) => (/^\d+$/.test(segment) || varies(segment) ? undefined : segment))
