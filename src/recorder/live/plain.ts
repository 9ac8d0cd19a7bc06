import type { Json } from '../../trace/events.ts'

/** Any value as JSON of bounded size. Its source is also sent to other processes, so it uses nothing outside itself. */
export function toPlain(root: unknown): Json {
  let room = 5000
  function convert(value: unknown, above: unknown[]): Json {
    room--
    if (typeof value === 'function') return `[function ${value.name}]`
    if (typeof value === 'string') return value.length > 200_000 ? `${value.slice(0, 200_000)}…` : value
    if (value === null || typeof value === 'boolean' || Number.isFinite(value)) return value as Json
    if (typeof value !== 'object') return String(value)
    if (above.includes(value)) return '[circular]'
    const kind = Object.prototype.toString.call(value).slice(8, -1)
    const any = value as Record<string, unknown> & Element
    if (typeof any.nodeType === 'number' && typeof any.cloneNode === 'function') {
      return any.localName ? `<${any.localName}${any.id ? `#${any.id}` : ''}>` : `[${kind}]`
    }
    if (/Error$|^(?:RegExp|DOMException)$/.test(kind)) return String(value)
    if (above.length > 8 || kind === 'Window' || kind === 'Promise') return `[${kind}]`
    // Listing an iterator would use it up.
    if (/Generator|Iterator/.test(kind)) return `[${kind}]`
    if (kind === 'Response') return `[Response ${any.status}]`
    const inner = (item: unknown) => convert(item, [...above, value])
    if (typeof any.toJSON === 'function') return inner(any.toJSON())
    const isList = Symbol.iterator in value
    const entries: [string, Json][] = []
    for (const item of isList ? (value as Iterable<unknown>) : Object.keys(value)) {
      if (room <= 0) {
        entries.push(['…', 'the rest is left out'])
        break
      }
      try {
        entries.push(isList ? ['', inner(item)] : [item as string, inner(any[item as string])])
      } catch (error) {
        entries.push([String(isList ? '' : item), `[threw ${error}]`])
      }
    }
    return isList ? entries.map(([, item]) => item) : Object.fromEntries(entries)
  }
  return convert(root, [])
}
