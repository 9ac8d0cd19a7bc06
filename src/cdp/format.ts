import type { Protocol } from 'devtools-protocol'

type RemoteObject = Protocol.Runtime.RemoteObject
type Preview = Protocol.Runtime.ObjectPreview

const MAX_TEXT = 8000

/** Cuts between words, since half a secret could no longer be recognised as one. */
export function capText(text: string, max = MAX_TEXT): string {
  if (text.length <= max) return text
  const kept = cutAtWord(text, max)
  return `${kept}… (${text.length - kept.length} more characters)`
}

export function cutAtWord(text: string, max: number): string {
  let end = max
  while (end > 0 && max - end < 2000 && !/[\s"',;&<>]/.test(text[end]!)) end--
  return text.slice(0, end > 0 && max - end < 2000 ? end : max)
}

/** An error's description is its stack: this is the part before the frames. */
const errorHead = (description = 'Error') => description.split(/\n {4}at /, 1)[0]!

/** A preview cuts the middle out of a long string. The words that it cut go too, as they may be parts of a secret. */
const quoted = (text: string) => JSON.stringify(text.length >= 100 ? text.replace(/[\w.+-]*…[\w.+=-]*/, '…') : text)

function formatProperty({ type, subtype, value = '', valuePreview }: Protocol.Runtime.PropertyPreview): string {
  if (valuePreview) return formatPreview(valuePreview)
  if (type === 'string') return quoted(value)
  if (type === 'accessor') return '(getter)'
  if (type === 'function') return 'ƒ'
  if (subtype === 'error') return errorHead(value)
  return value === 'Object' ? '{…}' : value
}

function formatPreview({ type, subtype, description = '', properties, entries, overflow }: Preview): string {
  if (type === 'string') return quoted(description)
  if (subtype === 'error') return errorHead(description)
  if (type !== 'object' || ['null', 'node', 'date', 'regexp'].includes(subtype!)) return description
  const isList = subtype === 'array' || subtype === 'typedarray'
  const items = entries
    ? entries.map(({ key, value }) => (key ? `${formatPreview(key)} => ` : '') + formatPreview(value))
    : properties.map((each) => (isList && /^\d+$/.test(each.name) ? '' : `${each.name}: `) + formatProperty(each))
  const inner = [...items, ...(overflow ? ['…'] : [])].join(', ')
  const isPlain = description === 'Object' || (description.startsWith('Array(') && !overflow)
  return `${isPlain ? '' : `${description} `}${isList ? `[${inner}]` : `{${inner}}`}`
}

/** A value as text, from what the browser sent along. Nothing runs in the page, so no getter or Proxy trap does. */
export function formatValue(object: RemoteObject): string {
  const { type, subtype, value, description, preview } = object
  if (type === 'string') return value
  if (subtype === 'error') return errorHead(description)
  if (type === 'function') return `ƒ ${description?.split('\n', 1)[0]!.slice(0, 80)}`
  return preview ? formatPreview(preview) : (description ?? String(value))
}

/** The arguments of a console call, with its format string filled in. */
export function formatArguments(args: RemoteObject[]): string {
  const [first, ...rest] = args
  if (first?.type !== 'string' || !rest.length) return args.map(formatValue).join(' ')
  // V8 has already converted the arguments of %d, %i, %f and %s.
  const text = (first.value as string).replace(/%[sdifoOc%]/g, (specifier) => {
    if (specifier === '%%') return '%'
    const arg = rest.shift()
    return !arg ? specifier : specifier === '%c' ? '' : formatValue(arg)
  })
  return [text, ...rest.map(formatValue)].join(' ')
}
