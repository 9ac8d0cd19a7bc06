import type { Json } from '../../trace/events.ts'
import { without } from '../../trace/multiset.ts'
import { plural } from '../../trace/text.ts'
import type { Finding } from '../diagnosis.ts'
import type { Scene } from '../scene/scene.ts'
import { comparedIn } from '../scene/topic.ts'
import {
  differenceLine,
  differences,
  differencesIn,
  isBranch,
  parseJson,
  showValue,
  type Difference,
} from '../values.ts'

const SHOWN = 12

function byPaths(found: Difference[]): Finding {
  const [first, ...rest] = found.slice(0, SHOWN).map(differenceLine)
  return {
    category: 'values-differ',
    side: 'app',
    score: 0.85,
    summary: found.length === 1 ? `only ${first}` : `${plural(found.length, 'path')} differ; ${first}`,
    evidence: rest.map((text) => ({ text })),
  }
}

function isReordered(wanted: Json, got: Json): boolean {
  if (!Array.isArray(wanted) || !Array.isArray(got) || wanted.length !== got.length) return false
  const asTexts = (list: Json[]) => list.map((item) => JSON.stringify(item))
  return !without(asTexts(wanted), asTexts(got)).length
}

const unpacked = (value?: Json) => (typeof value === 'string' && isBranch(parseJson(value)) ? parseJson(value) : value)
const plain = (text: string) =>
  text
    .normalize('NFKC')
    .replace(/[\u200b-\u200f\u00ad\ufeff]/g, '')
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[–—−]/g, '-')
const spaced = (text: string) => plain(text).replace(/\s+/g, '')

/** Where an expected and an actual value differ, when the error does not make that plain. */
export function valuesDiffer(scene: Scene): Finding | undefined {
  const { expected, actual } = comparedIn(scene)
  const [wanted, got] = [unpacked(expected), unpacked(actual)]
  if (isBranch(wanted) && isBranch(got)) {
    const isSubset = scene.says(/to (?:deep )?(?:include|contain|have)/)
    const found = differences(wanted, got).filter((each) => !isSubset || each.expected !== undefined)
    if (found.length && isReordered(wanted, got)) {
      const summary = `the same items in another order: expected ${showValue(wanted, 160)}, got ${showValue(got, 160)}`
      return { ...byPaths(found), summary, evidence: [{ text: `first at ${differenceLine(found[0]!)}` }] }
    }
    if (found.length) return byPaths(found)
    const summary = 'the values are alike but not the same object: compare them with deep.equal'
    return scene.says(/ to equal /) ? { category: 'test-error', side: 'test', score: 0.85, summary } : undefined
  }
  const listed =
    scene.error.name === 'CypressError' || scene.isUncaught || expected !== undefined
      ? []
      : differencesIn(scene.error.message.replace(/^Timed out retrying after \d+ms: /, ''))
  if (listed.length && !scene.isMissing && !scene.isLive) return byPaths(listed)
  if (expected == null || actual == null || isBranch(expected) || isBranch(actual) || expected === actual)
    return undefined
  const [a, b] = [String(expected), String(actual)]
  const how =
    a === b
      ? 'type'
      : spaced(a) === spaced(b)
        ? plain(a) === plain(b)
          ? 'characters that look alike'
          : 'whitespace'
        : spaced(a).toLowerCase() === spaced(b).toLowerCase()
          ? 'letter case'
          : undefined
  const line = differenceLine({ path: '', expected, actual })
  if (how)
    return { category: 'values-differ', side: 'test', score: 0.9, summary: `the values differ only in ${how}: ${line}` }
  return a.length > 80 && b.length > 80
    ? { category: 'values-differ', score: 0.45, certain: true, summary: line }
    : undefined
}
