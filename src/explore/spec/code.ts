export interface Style {
  quote: "'" | '"'
  semicolons: boolean
  language: 'js' | 'ts'
  /** From Cypress 15.10, variables are read with `cy.env`. */
  hasCyEnv: boolean
}

/** Source that we wrote, with values in its gaps. Only `js` makes it, so that no outside text can become code. */
export class Code {
  constructor(
    readonly source: readonly string[],
    readonly values: Value[],
  ) {}
}

/** A value that the spec reads from Cypress's environment. */
export class Variable {
  constructor(readonly name: string) {}
}

/** Source for TypeScript alone, such as a type. */
export class TypeOnly {
  constructor(readonly source: string) {}
}

export const ANY = new TypeOnly(': any')

/** Text for the rest of a comment's line. */
export class Remark {
  constructor(readonly text: string) {}
}

type Literal = string | number | boolean | null | undefined | RegExp
export type Value = Literal | Code | Variable | TypeOnly | Remark | Value[] | { [key: string]: Value }

/** Write strings with `'`, and end a statement's line with `;`: both follow the project's style when printed. */
export const js = (source: TemplateStringsArray, ...values: Value[]) => new Code(source, values)

export const joined = (values: Value[], separator: ', ' | ' + ' | '\n') =>
  new Code(['', ...values.map((_, index) => (index < values.length - 1 ? separator : ''))], values)

/** The arguments of a call, less those that are absent and options that are all absent. */
export function argumentsOf(...values: Value[]): Code {
  const isEmpty = (value: Value) =>
    value === undefined || (value?.constructor === Object && Object.values(value).every((each) => each === undefined))
  return joined(
    values.filter((value) => !isEmpty(value)),
    ', ',
  )
}

const UNSEEN = /[\p{C}\p{Zl}\p{Zp}]/gu
const SHORT_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' }
const escapeUnseen = (text: string) =>
  text.replace(
    UNSEEN,
    (char) =>
      SHORT_ESCAPES[char] ?? char.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  )

function stringLiteral(text: string, { quote: usual }: Style): string {
  const other = usual === "'" ? '"' : "'"
  const quote = text.includes(usual) && !text.includes(other) ? other : usual
  return quote + escapeUnseen(text.replaceAll('\\', '\\\\').replaceAll(quote, `\\${quote}`)) + quote
}

const isName = (text: string) => /^[A-Za-z_]\w*$/.test(text)

/** Adds the variables that it reads to `used`. */
export function print(value: Value, style: Style, used = new Set<string>()): string {
  const inner = (each: Value) => print(each, style, used)
  if (typeof value === 'string') return stringLiteral(value, style)
  if (typeof value !== 'object' || value === null) return String(value)
  if (value instanceof RegExp) return escapeUnseen(String(value))
  if (value instanceof Remark) return escapeUnseen(value.text)
  if (value instanceof TypeOnly) return style.language === 'ts' ? value.source : ''
  if (value instanceof Variable) {
    used.add(value.name)
    if (!style.hasCyEnv) return `Cypress.env(${inner(value.name)})`
    return isName(value.name) ? `env.${value.name}` : `env[${inner(value.name)}]`
  }
  if (value instanceof Code) {
    const styled = (source: string) => source.replaceAll("'", style.quote).replace(/;$/gm, style.semicolons ? ';' : '')
    return value.source
      .map((source, index) => styled(source) + (index < value.values.length ? inner(value.values[index]) : ''))
      .join('')
  }
  if (Array.isArray(value)) return `[${value.map(inner).join(', ')}]`
  // In an object literal, a plain `__proto__` key would set the prototype.
  const keyOf = (key: string) => (key === '__proto__' ? `[${inner(key)}]` : isName(key) ? key : inner(key))
  const members = Object.entries(value).flatMap(([key, each]) =>
    each === undefined ? [] : `${keyOf(key)}: ${inner(each)}`,
  )
  return members.length > 0 ? `{ ${members.join(', ')} }` : '{}'
}
