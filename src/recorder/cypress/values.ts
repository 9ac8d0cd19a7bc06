import type { Json } from '../../trace/events.ts'

const MAX_DEPTH = 12

/** A copy of a test's value as JSON, of about `room` characters at most. It calls no getter. */
export function toJson(value: unknown, room = 4000): Json {
  const above = new Set<unknown>()

  function copy(item: unknown): Json {
    room -= 4
    if (item == null) return null
    if (typeof item === 'boolean' || (typeof item === 'number' && Number.isFinite(item))) return item
    if (typeof item === 'function') return '[function]'
    if (typeof item !== 'object') return cut(String(item))
    if (above.has(item)) return '[circular]'
    if (Object.hasOwn(item, 'window') && Object.hasOwn(item, 'top')) return '[window]'
    const kind = Object.prototype.toString.call(item).slice(8, -1)
    if (kind === 'RegExp') return String(item)
    if (kind === 'Date') return (item as Date).toJSON()
    if (kind === 'Error') return cut(String(item))
    if (kind.endsWith('Element')) return `<${(item as Element).localName}>`
    if (kind !== 'Object' && kind !== 'Array') return `[${kind}]`
    if ('jquery' in item) return `[${(item as unknown as unknown[]).length} elements]`
    if (above.size >= MAX_DEPTH) return '…'

    above.add(item)
    const entries: [string, Json][] = []
    for (const key of Object.keys(item)) {
      if (room <= 0) {
        entries.push(['…', '…'])
        break
      }
      const property = Object.getOwnPropertyDescriptor(item, key)!
      if (kind === 'Object' && 'value' in property && property.value === undefined) continue
      if (kind === 'Object') room -= key.length
      entries.push([key, 'value' in property ? copy(property.value) : '[getter]'])
    }
    above.delete(item)
    return kind === 'Array' ? entries.map(([, each]) => each) : Object.fromEntries(entries)
  }

  function cut(text: string): string {
    const kept = Math.max(200, room)
    room -= text.length
    // Ending between words keeps the start of a secret from getting past the redactor.
    return text.length > kept ? `${text.slice(0, kept).replace(/[^\s"',]{1,150}$/, '')}…` : text
  }

  try {
    return copy(value)
  } catch {
    return '[unreadable]'
  }
}
