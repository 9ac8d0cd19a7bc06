// Checks a capture of the DOM. It may list millions of nodes, which a schema would take seconds to copy.
import { DOCTYPE, KEYWORDS, PROP_NAMES } from '../../trace/dom/format.ts'

type Test = (value: unknown) => boolean

const isText = (value: unknown) => typeof value === 'string'
const isIndex = (value: unknown, length = 2 ** 53) =>
  Number.isInteger(value) && (value as number) >= 0 && (value as number) < length
const isId: Test = (value) => isIndex(value)
const isWord: Test = (value) => isText(value) || isIndex(value, KEYWORDS.length)
const listOf = (test: Test) => (value: unknown) => Array.isArray(value) && value.every((item) => test(item))
const tupleOf =
  (...tests: Test[]): Test =>
  (value) =>
    Array.isArray(value) && tests.every((test, index) => test(value[index]))

function isProp(entry: unknown): boolean {
  if (!Array.isArray(entry) || !isId(entry[0])) return false
  const [, index, value] = entry
  const name = typeof index === 'number' && PROP_NAMES[index]
  if (!name || !value) return isId(index)
  if (name === 'adopted') return listOf(isId)(value)
  return typeof value === (name === 'value' || name === 'url' || name === 'baseUrl' ? 'string' : 'number')
}

/** Whether it has the form of `DomChanges`. */
export function isValidCapture(capture: Record<string, unknown>): boolean {
  const names = Array.isArray(capture.names) ? capture.names.length : 0
  const hasAttributes = (list: unknown[], start: number) =>
    (list.length - start) % 2 === 0 &&
    list.every((item, at) => at < start || ((at - start) % 2 ? isWord(item) : isIndex(item, names)))
  const isNode: Test = (record) => {
    if (!Array.isArray(record)) return isText(record) || isId(record)
    const [kind, children] = record
    if (!isId(children) || !Number.isInteger(kind)) return false
    return kind < 0 ? kind >= DOCTYPE : kind < names && hasAttributes(record, 2)
  }
  const lists: Record<string, Test> = {
    names: isWord,
    removed: isId,
    inserted: tupleOf(isId, isId, listOf(isNode)),
    attributes: (list) => Array.isArray(list) && isId(list[0]) && hasAttributes(list, 1),
    texts: tupleOf(isId, isText),
    props: isProp,
    sheets: tupleOf(isId, isId, isId, listOf(isText)),
  }
  return Object.entries(lists).every(([key, test]) => capture[key] === undefined || listOf(test)(capture[key]))
}
