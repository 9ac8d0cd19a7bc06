import { SelectorType, type Selector } from 'css-what'

type Keep = (index: number, count: number) => boolean

const fromEnd = (n: number, count: number) => (n < 0 ? count + n : n)

/** jQuery's filters by position among the matches so far. */
const POSITIONS = new Map<string, (n: number) => Keep>([
  ['first', () => (index) => index === 0],
  ['last', () => (index, count) => index === count - 1],
  ['even', () => (index) => index % 2 === 0],
  ['odd', () => (index) => index % 2 === 1],
  ['eq', (n) => (index, count) => index === fromEnd(n, count)],
  ['nth', (n) => (index, count) => index === fromEnd(n, count)],
  ['lt', (n) => (index, count) => index < fromEnd(n, count)],
  ['gt', (n) => (index, count) => index > fromEnd(n, count)],
])

export function positionFilter(token: Selector): Keep | undefined {
  if (token.type !== SelectorType.Pseudo) return undefined
  const { name, data } = token
  if (!Array.isArray(data)) {
    const needsNumber = /^(?:eq|nth|lt|gt)$/.test(name)
    if (needsNumber && !/^\s*-?\d+\s*$/.test(data ?? '')) throw new Error(`:${name} needs a whole number`)
    return POSITIONS.get(name)?.(Number(data))
  }
  const inner = name === 'not' && data.flat().length === 1 ? positionFilter(data[0]![0]!) : undefined
  return inner && ((index, count) => !inner(index, count))
}
