import { joinWords } from '../../trace/text.ts'
import { entryLine, entryText, type Entry } from './entries.ts'
import { outcomeOf, placeOf, type LineOptions } from './lines.ts'

/** Entries that are the same problem: they differ only in numbers, ids and query strings. */
export interface Group {
  kind: (typeof KINDS)[number]
  /** In the order of time. */
  entries: [Entry, ...Entry[]]
}

/** The gravest first. */
const KINDS = ['exception', 'request', 'error', 'warning'] as const

const withoutIds = (text: string) =>
  text.slice(0, 300).replace(/\b[\da-f-]{8,}\b|(?<!\b(?:status|HTTP|code) ?\d*)\d+/gi, '0')

function kindOf({ track, level, event }: Entry): Group['kind'] | undefined {
  if (track === 'steps') return undefined
  if (level !== 'error') return level === 'warn' ? 'warning' : undefined
  return event?.type === 'exception' ? 'exception' : track === 'errors' ? 'error' : 'request'
}

function keyOf(entry: Entry): string {
  const { request, event, from } = entry
  if (request) {
    const [, origin, path = ''] = /^(\w+:\/\/[^/]*)?([^?#]*)/.exec(request.url)!
    return joinWords(request.method, origin, withoutIds(path), outcomeOf(request))
  }
  return joinWords(from, withoutIds(entryText(entry)), event && 'stack' in event && placeOf(event.stack))
}

/** Groups the exceptions, failed requests, errors and warnings among the entries. */
export function groupProblems(entries: readonly Entry[]): Group[] {
  const groups = new Map<string, Group>()
  for (const entry of entries) {
    const kind = kindOf(entry)
    if (!kind) continue
    const key = `${kind} ${keyOf(entry)}`
    if (!groups.get(key)?.entries.push(entry)) groups.set(key, { kind, entries: [entry] })
  }
  return [...groups.values()].sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind))
}

/** The first of a group, how often it came, and during which steps. */
export function groupLine({ entries }: Group, options?: LineOptions): string {
  const [first, last] = [entries[0].stepNumber, entries.at(-1)!.stepNumber]
  const when = last && (first === last ? `(step ${last})` : `(steps ${first ?? 0}-${last})`)
  return joinWords(entries.length > 1 && `×${entries.length}`, entryLine(entries[0], options), when)
}
