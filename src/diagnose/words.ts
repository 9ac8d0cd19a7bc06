import { distance } from 'fastest-levenshtein'
import { clip } from '../trace/text.ts'

/** Words that say nothing about which feature is meant. */
const COMMON = new Set(
  `a an the of to in on at by for and or not no is are be it its with from as that this has have was can could when then
  should show data cy test testid qa id api rest http https localhost www com json html js css get post put div span
  li ul tr td btn button input page app main index item list error fail failed true false null undefined name type value
  class text work cannot read reading property function defined load loaded loading unable invalid unexpected request
  response status server network found missing start unknown using ready`.split(/\s+/),
)

/** `addToCart`, `add-to-cart` and `Add to cart` give the same words. */
const splitWords = (text: string): string[] =>
  text
    .slice(0, 2000)
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .match(/\p{L}+|\d+/gu) ?? []

const stem = (word: string) => (word.length > 3 ? word.replace(/ies$/, 'y').replace(/(?<!s)s$/, '') : word)

/** The words of a text that can tie it to a feature. */
export function keywords(...texts: (string | undefined)[]): Set<string> {
  const words = texts.flatMap((text) => splitWords(text ?? '')).map(stem)
  return new Set(words.filter((word) => word.length > 2 && !COMMON.has(word) && !/^\d/.test(word)))
}

const root = (word: string) =>
  (word.length > 5 ? word.replace(/(?:ing|ed|er|ion)$/, '') : word).replace(/(?<=...)e$/, '')
/** `save`, `saving` and `saver` are one word. */
const isAkin = (a: string, b: string) => a === b || (a[0] === b[0] && root(a) === root(b))

export function sharedWords(a: Set<string>, b: Set<string>): number {
  const others = [...b]
  return [...a].filter((word) => others.some((other) => isAkin(word, other))).length
}

/** Rates names or labels against `wanted`, from 0 to 1. Letter case and separators cost nearly nothing. */
export function likenessTo(wanted: string): (text: string) => number {
  const words = splitWords(wanted)
  const joined = words.join('')
  const known = new Map<string, number>()
  function rate(text: string): number {
    if (text === wanted) return 1
    if (text.length > wanted.length * 4 + 30) return 0
    const others = splitWords(text)
    const other = others.join('')
    if (!joined || !other) return 0
    if (other === joined) return 0.95
    const shared = words.filter((word) => others.some((each) => isAkin(stem(word), stem(each))))
    const byWords = Math.min(1, (2 * shared.length) / (words.length + others.length))
    const byLetters = 1 - distance(joined, other) / Math.max(joined.length, other.length)
    return Math.max(byWords * 0.85 + byLetters * 0.08, byLetters > 0.7 ? byLetters * 0.95 : 0)
  }
  return (text) => known.getOrInsertComputed(text, rate)
}

export const quote = (text: string, max = 80) => JSON.stringify(clip(text, max))

/** The best first, without those rated 0 or less. Equals keep their order. */
export function ranked<T>(items: Iterable<T>, rate: (item: T) => number): { item: T; score: number }[] {
  const rated = []
  for (const item of items) {
    const score = rate(item)
    if (score > 0) rated.push({ item, score })
  }
  return rated.sort((a, b) => b.score - a.score)
}
