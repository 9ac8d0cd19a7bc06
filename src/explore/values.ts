import { isSensitiveName } from '../trace/sensitive.ts'
import type { Control, Field } from './page/api.ts'

/** A value that a form should refuse. `declared` when the field's own markup or name says so. */
export interface Wrong {
  /** The key of the field. Without one, every field is left empty. */
  field?: string
  value: string
  what: string
  declared: boolean
}

/** What a password field holds is redacted, so a flow refers to it by a variable. */
export const MADE_UP_SECRET = { value: 'Made-up-Pa55!', variable: 'CYSCOPE_NEW_PASSWORD' }

export const SAMPLE_TEXT = 'Sample text'

export const isEmail = ({ type, words }: Field) =>
  type === 'email' || (type === 'text' && /\be-?mail\b/.test(words) && !/user|subject|\bor\b|search/.test(words))
/** What there cannot be less than none of. */
export const COUNTED =
  /\b(?:qty|quantity|guests?|seats?|tickets?|people|adults?|child(?:ren)?|nights?|rooms?|items?)\b/i
/** The button that leads from one step of a form to the next. */
export const GOES_ON = /^\W*(?:next|continue|proceed)\b/i
export const PAGE_NUMBER = /\bpage (-?\d+) ?(?:of|\/) ?(\d+)/i
const isAmount = ({ type, words }: Field) =>
  /^(?:number|text)$/.test(type) && /\b(?:qty|quantity|age|price|guests|seats|tickets|people)\b/.test(words)
export const isSearch = ({ type, words }: Field) =>
  /^(?:search|text)$/.test(type) && /search|query|filter|\bq\b/.test(`${type} ${words}`)
/** A search, sort or filter, which acts as soon as it changes unless a button says otherwise. */
export const actsAlone = (field: Field) =>
  isSearch(field) || (field.type === 'select' && /\b(?:sort|order by|filter)/.test(field.words))
/** It finds nothing, and is no regular expression. */
export const NO_MATCH = 'zq(x'
export const isToggle = ({ type }: Field) => type === 'checkbox' || type === 'radio'
export const isTyped = ({ type }: Field) => !/^(?:select|checkbox|radio|range|color)$/.test(type)

/** For fields whose right values only the app knows. */
export const isLookup = ({ words }: Field) =>
  /code|coupon|promo|voucher|token|\bid\b|number|search|query|\bq\b|user|password|sku|ref|key|look ?up/.test(words)

/** Words that a person may change at will. Nobody logs in with them, and they follow no format. */
export const isFreeText = ({ type, words, rules }: Field) =>
  /^(?:text|textarea)$/.test(type) &&
  !rules.pattern &&
  /\b(?:name|nickname|title|bio|about|description|notes?|company|city)\b/.test(words) &&
  !/user|login|e-?mail|host|file|domain|search|slug/.test(words)

const EDIT = ' edited'
const MAX_EDITED = 200

/** The value with a word added, or without the one that an earlier try added, so that none of it is lost. */
export function editedValue({ value, rules }: Field): string {
  if (value.endsWith(EDIT)) return value.slice(0, -EDIT.length)
  return value.length + EDIT.length > Number(rules.maxlength ?? MAX_EDITED) ? value : value + EDIT
}

const BY_WORDS: [RegExp, string][] = [
  [/phone|\btel\b|mobile/, '2025550123'],
  [/\burl\b|website|homepage/, 'https://example.com/'],
  [/zip|postal|postcode/, '10001'],
  [/\byear\b/, '2020'],
  [/\bage\b/, '30'],
  [/qty|quantity|amount|price|count\b|numeric|decimal/, '2'],
  [/\bdate\b/, '2031-01-15'],
  [/search|query|filter|\bq\b/, 'a'],
  [/first ?name|given/, 'Casey'],
  [/last ?name|surname|family/, 'Tester'],
  [/city|town/, 'Springfield'],
  [/address|street/, '1 Main Street'],
  [/\bname\b/, 'Casey Tester'],
]
const FOR_PATTERNS = [
  '12345',
  '1234',
  '123456',
  '123',
  '2025550123',
  '202-555-0123',
  'ABC',
  'AB',
  'ABC123',
  'ABC-123',
  'AB-1234',
  'ABC-1234',
  'casey',
  'Casey',
  'casey123',
]

function fitsPattern(value: string, pattern: string | undefined): boolean {
  try {
    return !pattern || new RegExp(`^(?:${pattern})$`, 'v').test(value)
  } catch {
    return true
  }
}

function numberFor({ rules: { min, max, step }, words, type }: Field): string {
  const usual = type === 'range' ? Number(max ?? 100) : /\bage\b/.test(words) ? 30 : /year/.test(words) ? 2020 : 2
  if (min && step && step !== 'any' && (usual - Number(min)) % Number(step) > 1e-6 && Number(step) >= 1) return min
  return String(Math.min(Math.max(usual, Number(min || -Infinity)), Number(max || Infinity)))
}

const STARTS = /\b(?:start|from|check.?in|begin)\b/
const ENDS = /\b(?:end|to|until|out|return)\b/
const dayAfter = (days: number, from = Date.now()) => new Date(from + days * 864e5).toISOString().slice(0, 10)

function dateFor({ type, words, rules: { min, max } }: Field): string {
  const isEnd = ENDS.test(words)
  const day = /birth|dob/.test(words) ? '1990-01-15' : dayAfter(isEnd ? 35 : 28)
  const formats: Record<string, string> = {
    date: day,
    month: day.slice(0, 7),
    week: `${day.slice(0, 4)}-W30`,
    time: isEnd ? '13:00' : '12:00',
  }
  const value = formats[type] ?? `${day}T12:00`
  return max && value > max ? max : min && value < min ? min : value
}

function textFor(field: Field, stamp: string): string {
  const { type, words } = field
  if (isEmail(field)) return `casey${stamp}@example.com`
  if (type === 'password' || isSensitiveName(words)) return MADE_UP_SECRET.value
  if (/user ?name|login|handle/.test(words)) return `casey${stamp}`
  // An apostrophe is everyday text that a careless query or template breaks on.
  if (type === 'textarea') return "Here's a short note that was written to try this form out."
  return BY_WORDS.find(([pattern]) => pattern.test(`${words} ${type}`))?.[1] ?? SAMPLE_TEXT
}

/** A value that the field's type, rules and name allow. `stamp` keeps an account from being taken already. */
export function validValue(field: Field, stamp: string): string {
  const { type, rules, options = [], placeholder } = field
  if (type === 'select')
    return options.find((option) => option !== field.value && !/^(?:-|select|choose|pick)/i.test(option)) ?? field.value
  if (isToggle(field)) return 'on'
  if (type === 'color') return '#336699'
  if (type === 'number' || type === 'range') return numberFor(field)
  if (/^(?:date|time|month|week)/.test(type)) return dateFor(field)
  const usual = textFor(field, stamp)
    .padEnd(Number(rules.minlength) || 0, 'x')
    .slice(0, Number(rules.maxlength) || undefined)
  const example = placeholder.replace(/^(?:e\.?g\.?|for example|like)[:, ]*/i, '')
  return [usual, example, ...FOR_PATTERNS].find((value) => value && fitsPattern(value, rules.pattern)) ?? usual
}

function wrongsOf({ key, name, label, field }: Control, isChecked: boolean): Wrong[] {
  const { type, rules, required, words } = field!
  const wrongs: Wrong[] = []
  // Where the browser checks a rule, breaking it would test only the browser.
  const add = (applies: unknown, isNative: unknown, value: string, what: string) =>
    applies &&
    !(isChecked && isNative) &&
    wrongs.push({ field: key, value, what: `${name || label} ${what}`, declared: true })
  add(isEmail(field!), type === 'email', 'not-an-email', '"not-an-email"')
  add(type === 'url', true, 'not a url', '"not a url"')
  if (type === 'number' && rules.min)
    add(true, true, `${Number(rules.min) - 5}`, `${Number(rules.min) - 5}, below its minimum of ${rules.min}`)
  else add(isAmount(field!), false, '-5', '-5')
  add(
    type === 'number' && rules.max,
    true,
    `${Number(rules.max) + 5}`,
    `${Number(rules.max) + 5}, above its maximum of ${rules.max}`,
  )
  add(Number(rules.minlength) > 1, true, 'x', `"x", shorter than ${rules.minlength}`)
  add(!fitsPattern('?', rules.pattern), true, '?', '"?", which breaks its pattern')
  add(
    type === 'password' && /confirm|repeat|again|retype/.test(words),
    false,
    `${MADE_UP_SECRET.value}x`,
    'not matching',
  )
  add(required && (isTyped(field!) || type === 'checkbox'), !name.includes('*'), '', 'left empty though required')
  // Words may be fine there, but must not break the app.
  if (type === 'text' && isAmount(field!) && !rules.pattern)
    wrongs.push({ field: key, value: 'many', what: `${name || label} "many"`, declared: false })
  if (isSearch(field!))
    wrongs.push({ field: key, value: NO_MATCH, what: `${name || label} "${NO_MATCH}"`, declared: false })
  return wrongs
}

/** A range of dates that ends before it starts. */
function backwardRange(fields: Control[]): Wrong[] {
  const dates = fields.filter(({ field }) => field!.type === 'date')
  const [start, end] = dates
  const isRange = dates.length === 2 && STARTS.test(start!.field!.words) && ENDS.test(end!.field!.words)
  if (!isRange || end!.field!.rules.min) return []
  const value = dayAfter(-7, Date.parse(start!.field!.value || dateFor(start!.field!)))
  return [{ field: end!.key, value, what: `${end!.name} before ${start!.name}`, declared: true }]
}

const MAX_WRONGS = 8

export function wrongValues(fields: Control[], isChecked: boolean): Wrong[] {
  const typed = fields.map(({ field }) => field!).filter(isTyped)
  const isBlank = typed.every(({ value }) => !value)
  // Nobody means to take a sign-up or a message with nothing in it.
  const declared =
    typed.some(({ required }) => required) ||
    (isBlank && typed.some(isEmail) && !fields.some(({ field }) => field!.type === 'checkbox'))
  const single = [...backwardRange(fields), ...fields.flatMap((field) => wrongsOf(field, isChecked))].filter(
    ({ value }) => value || typed.length > 1,
  )
  const mayEmpty = typed.length > 0 && (isBlank || declared)
  return [...single.slice(0, MAX_WRONGS), ...(mayEmpty ? [{ value: '', what: 'every field empty', declared }] : [])]
}
