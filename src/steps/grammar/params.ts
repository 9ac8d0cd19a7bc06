import { codeLiteral, SyntaxFault, type Word } from './scanner.ts'

export interface Values {
  /** What `${name}` stands for. */
  params?: Record<string, string>
  /** What `${env:NAME}` stands for. */
  env?: Record<string, string | undefined>
}

const REFERENCE = /\$\$\{|\$\{(env:)?([A-Za-z_][\w-]*)\}/g
const LITERAL_OR_REFERENCE = new RegExp(`${codeLiteral(true)}|${REFERENCE.source}`, 'gs')

/** Safe inside any string or regular expression of JavaScript, and inside a string of JSON. */
export const escapeForCode = (value: string) =>
  value.replace(/[^\w ]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`)

/** The names of the parameters that a text refers to. */
export const paramNames = (source: string) => [
  ...new Set([...source.matchAll(REFERENCE)].flatMap(([, env, name]) => (name && !env ? [name] : []))),
]

/** Puts values into the words of one step, after they are split, so that a value can never add words or steps. */
export class Substitution {
  readonly envUsed: Record<string, string> = {}

  constructor(readonly values: Values) {}

  #lookUp(name: string, fromEnv: boolean): string | undefined {
    const values = (fromEnv ? this.values.env : this.values.params) ?? {}
    const value = Object.hasOwn(values, name) ? values[name] : undefined
    if (fromEnv && value !== undefined) this.envUsed[name] = value
    return value
  }

  #replace(text: string, offset: number, encode: (value: string) => string): string {
    return text.replace(REFERENCE, (reference, env: string | undefined, name: string | undefined) => {
      if (!name) return '${'
      const value = this.#lookUp(name, !!env)
      if (value !== undefined) return encode(value)
      const remedy = env ? `Set ${name} in the environment` : `Pass ${name}=VALUE to the flow`
      throw new SyntaxFault(`${reference} has no value. ${remedy}, or write $${reference} for the text itself.`, offset)
    })
  }

  text({ text, offset }: Word): string {
    return this.#replace(text, offset, (value) => value)
  }

  /** In code, a value becomes a string, or a part of the string that it stands in. */
  code({ text, offset }: Word): string {
    return text.replace(LITERAL_OR_REFERENCE, (piece) => {
      if (piece[0] === '$') return this.#replace(piece, offset, (value) => `"${escapeForCode(value)}"`)
      if (piece[0] !== '`') return this.#replace(piece, offset, escapeForCode)
      // In a template literal, `${x}` is the code's own unless x is a parameter.
      return piece.replace(/\$\{(env:)?([\w-]+)\}/g, (own, env: string | undefined, name: string) => {
        const value = this.#lookUp(name, !!env)
        return value === undefined ? own : escapeForCode(value)
      })
    })
  }
}

/** The inverse of `Substitution`: text in which nothing reads as a reference, save the given variables' values. */
export function withReferences(text: string, isCode: boolean, env: Record<string, string>): string {
  const protect = (piece: string) => piece.replaceAll('${', () => '$${')
  let written = isCode
    ? text.replace(LITERAL_OR_REFERENCE, (piece) => (piece[0] === '`' ? piece : protect(piece)))
    : protect(text)
  for (const [name, value] of Object.entries(env)) {
    if (value) written = written.replaceAll(isCode ? escapeForCode(value) : protect(value), () => `\${env:${name}}`)
  }
  return written
}
