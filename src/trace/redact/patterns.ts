// Secrets that can be told from their form or their place, without knowing them.
import { findAssignments } from './assignments.ts'
import { basicCredentials } from './encodings.ts'
import { secretStart, type Names } from './named.ts'
import { isHarmless, isPlain, looksRandom } from './shapes.ts'
import type { Span } from './spans.ts'

const KEY_FORMATS = [
  /eyJ[\w-]{8,}\.(?:eyJ|e30|\.)[\w.-]*[\w-]/, // JWT, JWE
  /[sr]k_(?:live|test)_\w{10,}|whsec_\w{16,}/, // Stripe
  /gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|npm_[A-Za-z\d]{36}/,
  /(?:AKIA|ASIA)[A-Z\d]{16}\b/, // AWS
  /AIza[\w-]{35}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,}/, // Google
  /xox[abeprs]-[\w-]{10,}|(?<=hooks\.slack\.com\/services\/)T\w+\/B\w+\/\w+/,
  /sk-(?:proj|ant|svcacct)-[\w-]{20,}|sk-[A-Za-z\d]{32,}|hf_[A-Za-z]{30,}/,
  /SG\.[\w-]{16,32}\.[\w-]{30,}|shp(?:at|ss|ca)_[\da-f]{32}|dop_v1_[\da-f]{64}|sb_secret_[\w-]{20,}/,
]
const KEY = new RegExp(
  String.raw`(?:(?<![\w-])|(?<=%[\dA-F]{2}|\\n))(?:${KEY_FORMATS.map(({ source }) => source).join('|')})`,
  'g',
)

interface Rule {
  /** A text without it cannot match, and most texts are ruled out by it at little cost. */
  hint: RegExp
  /** Its last group is the secret. */
  pattern: RegExp
  accept?(match: RegExpExecArray, names: Names): boolean
}

const isNamedValue = ([, name = '', value = '']: RegExpExecArray, names: Names) =>
  names.rate(name) === 'sure' && secretStart(value) >= 0

const RULES: Rule[] = [
  {
    hint: /PRIVATE KEY/,
    pattern: /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\+[rn])*([\w+/=](?:[\w+/=\s]|\\+[rn/])*)/dg,
  },
  {
    hint: /:\/\/[^\s/]*@/,
    pattern: /:\/\/[^\s/:@"'<>]{0,200}:([^\s/"'<>?#]{1,300})@(?=[\w[])/dg,
    accept: ([, password]) => !isHarmless(password!),
  },
  { hint: /:\/\/[\w-]{16,200}@/, pattern: /:\/\/([\w-]{16,200})@/dg, accept: ([, key]) => looksRandom(key!) },
  {
    hint: /earer/,
    pattern: /\b[Bb]earer(?: |%20|\+)([\w.~+/-]{7,}[\w~+/=-]=*)/dg,
    accept: ([, token]) => !isHarmless(token!) && (/\d/.test(token!) || looksRandom(token!)),
  },
  { hint: /Basic /, pattern: /\bBasic ([A-Za-z\d+/]{8,}={0,2})/dg, accept: ([, value]) => !!basicCredentials(value!) },
  {
    hint: /(?:key|Key|KEY|oken|ecret|assword):? /,
    pattern: /\b(?:(?:api|access|secret|private) key|token|secret|password)(?: is)?:? ["']?([\w+/.=-]{15,}[\w=])/dgi,
    accept: ([, value]) => looksRandom(value!),
  },
  {
    hint: / --/,
    pattern: / --([\w-]{2,40}) +(["']?)(?!-)((?<=")[^"\n]{1,500}|(?<=')[^'\n]{1,500}|[^\s"']{1,500})/dg,
    accept: ([, name = '', quote, value = ''], names) =>
      names.rate(name) === 'sure' && secretStart(value) >= 0 && (!!quote || !isPlain(value)),
  },
  {
    hint: /reset|token|magic|invit|activat|verif/,
    pattern: /\/[a-z_-]{0,20}(?:reset|token|magic|invit|activat|verif)[a-z_-]{0,20}\/([\w-]{16,200})(?![\w-]|\.\w)/dg,
    accept: ([, value]) => looksRandom(value!) && !/^[\da-f]{8}-[\da-f]{4}-/.test(value!),
  },
  { hint: /form-data/, pattern: /form-data; name="([^"\n]{1,100})"\r?\n\r?\n([^\r\n]+)/dg, accept: isNamedValue },
  { hint: /<\//, pattern: /<((?:\w{1,20}:)?\w{3,40})>([^<\n]{4,2000})(?=<\/\1>)/dg, accept: isNamedValue },
  {
    hint: /\.type\(/,
    pattern:
      /\(\s{0,80}(["'`])((?:(?!\1).){1,200})\1[^()\n]{0,80}\)(?:\s{0,80}\.(?:clear|focus|click|first|last|should)\([^()\n]{0,80}\)){0,3}\s{0,80}\.type\(\s{0,80}(["'`])((?:\\.|(?!\3|\{enter\})[^\\\n]){1,200})/dg,
    accept: ([, , selector, , value], names) =>
      namesSecretField(selector!, names) && !/\$\{|^\{\w+\}$/.test(value!) && !isHarmless(value!),
  },
  {
    hint: /setItem|setCookie/,
    pattern: /\bset(?:Item|Cookie)\(\s{0,80}["'`]([^"'`\n]{1,100})["'`],\s{0,80}["'`]([^"'`\n$]{4,4000})(?=["'`])/dg,
    accept: isNamedValue,
  },
]

const ANY_HINT = new RegExp(['<', KEY.source, ...RULES.map(({ hint }) => hint.source)].join('|'))

/** Whether a selector or a label ends in a field for a secret: `[name=password]`, `#otp-input`, `API key`. */
export function namesSecretField(selector: string, names: Names): boolean {
  const last = selector
    .slice(-200)
    .split(/\s(?=[#.[]|input)/)
    .at(-1)!
  const parts = last.split(/[[\]#.=:"'/^$*]+/).map((part) => part.replace(/[\s_-]?(?:input|field|box)$/i, ''))
  return parts.some((part) => part !== 'auth' && names.rate(part) === 'sure')
}

const FIELD = /<(?:input|meta)\s[^<>]{1,4000}/gi
const ATTRIBUTE = /\s([\w-]{1,40})=(?:\\?"([^"]*?)\\?"|'([^']*)'|([^\s"']+))/dg

/** Whether the `value` or `content` of an element with these attributes is a secret. */
export function isSecretField(attributes: Record<string, unknown>, value: string, names: Names): boolean {
  const { type, name, id } = attributes
  if (type === 'password') return !isHarmless(value)
  const isNamed = [name, id].some((each) => typeof each === 'string' && names.rate(each) === 'sure')
  return isNamed && !isPlain(value) && secretStart(value) >= 0
}

function findFields(text: string, names: Names, spans: Span[]): void {
  for (const tag of text.matchAll(FIELD)) {
    const attributes = [...tag[0].matchAll(ATTRIBUTE)].map((match) => {
      const group = match.findLastIndex((value) => value !== undefined)
      return { name: match[1]!.toLowerCase(), value: match[group]!, start: tag.index + match.indices![group]![0] }
    })
    const byName = Object.fromEntries(attributes.map(({ name, value }) => [name, value]))
    for (const { name, value, start } of attributes) {
      if (!/^(?:value|content)$/.test(name) || !isSecretField(byName, value, names)) continue
      spans.push({ start, end: start + value.length })
    }
  }
}

/** A regular expression runs out of stack on a match of some megabytes, so a long text is read in parts that overlap. */
const PART = 2 ** 20
const OVERLAP = 2 ** 16

export function findPatterns(text: string, names: Names, extra: readonly RegExp[]): Span[] {
  if (text.length <= PART) return findInPart(text, names, extra)
  return Array.from({ length: Math.ceil(text.length / PART) }, (_, index) => index * PART).flatMap((at) =>
    findInPart(text.slice(at, at + PART + OVERLAP), names, extra).map((span) => ({
      ...span,
      start: at + span.start,
      end: at + span.end,
    })),
  )
}

function findInPart(text: string, names: Names, extra: readonly RegExp[]): Span[] {
  const spans: Span[] = []
  const addMatches = (pattern: RegExp) => {
    for (const { 0: found, index } of text.matchAll(pattern)) {
      if (found) spans.push({ start: index, end: index + found.length })
    }
  }
  for (const pattern of extra) addMatches(pattern)
  if (text.length < 6) return spans
  if (/[:=]|%3/.test(text)) findAssignments(text, names, spans)
  if (text.length < 14 || !ANY_HINT.test(text)) return spans
  if (text.search(KEY) >= 0) addMatches(KEY)
  if (text.includes('<')) findFields(text, names, spans)
  for (const { hint, pattern, accept } of RULES) {
    if (!hint.test(text)) continue
    for (const match of text.matchAll(pattern)) {
      const [start, end] = match.indices!.at(-1)!
      if (accept?.(match, names) ?? true) spans.push({ start, end })
    }
  }
  return spans
}
