import type { Step } from '../step.ts'
import { verbs } from '../verbs/index.ts'
import { withReferences } from './params.ts'
import { HTTP_METHOD } from './parse.ts'

const ESCAPES: Record<string, string> = { '\n': 'n', '\r': 'r', '\t': 't' }

/** `text` as one word of a step, on one line. */
export function quote(text: string): string {
  if (/^(?!--|#$)[^\s;'"‘“]+$/.test(text)) return text
  if (!/['\n\r\t]/.test(text)) return `'${text.replaceAll('\\', '\\\\')}'`
  return `"${text.replace(/["\\\n\r\t]/g, (char) => `\\${ESCAPES[char] ?? char}`)}"`
}

/** The text that parses back to this step. */
export function formatStep({ verb, args, flags = {}, env = {} }: Step): string {
  const definition = verbs.get(verb)!
  const codeAt = definition.rest === 'code' ? definition.args!.split(' ').length - 1 : -1
  const word = (text: string, isCode = false) => {
    const written = withReferences(text, isCode, env)
    const quoted = quote(written)
    const isMisread = isCode ? /[^\w.]/.test(written) : HTTP_METHOD.test(written) && !!definition.flags?.method
    return quoted === written && isMisread ? `'${written.replaceAll('\\', '\\\\')}'` : quoted
  }
  return [
    verb,
    ...args.map((arg, index) => word(arg, index === codeAt)),
    ...Object.entries(flags).map(([name, value]) =>
      value === true
        ? `--${name}`
        : `--${name} ${name === 'method' ? quote(withReferences(value, false, env)) : word(value)}`,
    ),
  ].join(' ')
}
