import { posix } from 'node:path'
import { PageReader } from './page/page-reader.ts'
import type { Route } from './routes/route.ts'
import { isScript, isTestFile } from './tree/file-kinds.ts'
import type { SourceTree } from './tree/source-tree.ts'

export interface Match {
  file: string
  /** The paths of the matching routes that it serves. */
  routes: string[]
  /** The first and last line of each part that is worth showing. */
  ranges: [number, number][]
}

const SYNONYMS = [
  ['login', 'signin', 'logon'],
  ['logout', 'signout'],
  ['register', 'signup', 'registration'],
  ['cart', 'basket'],
  ['settings', 'preferences'],
]
const FILLER = new Set('a an and the of to for in on flow page feature test form'.split(' '))
/** A file this short is shown whole. */
const SHORT_FILE = 60
/** How many of the matching routes have their forms looked up. */
const MAX_PAGES = 10
const [BEFORE, AFTER, MAX_LINES] = [2, 8, 70]

/** A word in any case, where a word or a part of a camelCase name begins: "order" is not in `border`. */
function wordPattern(word: string): string {
  const anyCase = (text: string) => text.replace(/\p{Ll}/gu, (letter) => `(?:${letter}|${letter.toUpperCase()})`)
  const [first = '', ...rest] = word
  const start = `(?:(?<!\\p{Ll}|\\p{Lu})${first}|${first.toUpperCase()})`
  const [, verb, particle] = /^(log|sign)(in|on|out|up)$/.exec(word) ?? []
  // Nor is "login" in `logInfo`.
  return verb
    ? `${start}${anyCase(verb.slice(1))}[ _-]?${anyCase(particle!)}s?(?!\\p{Ll})`
    : start + anyCase(rest.join(''))
}

/** A pattern for each word of the query, which also finds `sign-in` and `signIn` for "login". */
function patternsOf(query: string): RegExp[] {
  const words =
    query
      .toLowerCase()
      .replace(/\b(log|sign)[ -](in|out|up)\b/g, '$1$2')
      .match(/[\p{L}\d]+/gu) ?? []
  const telling = words.filter((word) => !FILLER.has(word))
  return (telling.length > 0 ? telling : words).slice(0, 12).map((word) => {
    const spellings = SYNONYMS.find((group) => group.includes(word)) ?? [word.replace(/(?<=.{3}[^s])s$/, '')]
    return new RegExp(spellings.map(wordPattern).join('|'), 'gu')
  })
}

function rangesIn(text: string, patterns: RegExp[], isAboutIt: boolean): Match['ranges'] {
  const lines = text.trimEnd().split('\n')
  if (isAboutIt && lines.length <= SHORT_FILE) return [[1, lines.length]]
  const ranges: Match['ranges'] = []
  let shown = 0
  for (const [index, line] of lines.entries()) {
    const matters =
      patterns.some((pattern) => line.search(pattern) >= 0) ||
      (isAboutIt && /<(?:\w*form|\w*input|\w*button|\w*field)\b/i.test(line))
    if (!matters || /^import\b/.test(line) || shown >= MAX_LINES) continue
    const [from, to] = [Math.max(1, index + 1 - BEFORE), Math.min(lines.length, index + 1 + AFTER)]
    const last = ranges.at(-1)
    shown += to - Math.max(from - 1, last?.[1] ?? 0)
    if (last && from <= last[1] + 1) last[1] = to
    else ranges.push([from, to])
  }
  return ranges.length > 0 || !isAboutIt ? ranges : [[1, SHORT_FILE]]
}

/** The files behind a feature, best first: its routes' pages and their forms, then files named after it, then those that mention it most. */
export function findContext(tree: SourceTree, routes: Route[], query: string): Match[] {
  const patterns = patternsOf(query)
  const hitsIn = (text: string) => patterns.filter((pattern) => text.search(pattern) >= 0).length
  const served = Map.groupBy(
    routes.filter(({ path }) => hitsIn(path) > 0),
    ({ file }) => file,
  )
  const pages = new PageReader(tree)
  const parts = new Set(
    [...served.values()]
      .flat()
      .slice(0, MAX_PAGES)
      .flatMap((route) => pages.read(route).forms.map(({ file }) => file)),
  )
  const files = tree.files.filter((file) => isScript(file) || /\.(?:vue|svelte|html|ejs|hbs|pug|njk)$/.test(file))
  const scored = files.flatMap((file) => {
    const text = tree.text(file)
    const counts = patterns.map((pattern) => text.match(pattern)?.length ?? 0)
    const own = served.get(file) ?? []
    const byRoute = Math.max(
      parts.has(file) ? 5 : 0,
      ...own.map((route) => hitsIn(route.path) * (route.kind === 'page' ? 10 : 5)),
    )
    const byName = 5 * hitsIn(posix.basename(file)) + 2 * hitsIn(posix.dirname(file))
    const byText = counts.reduce((sum, count) => sum + Math.min(Math.log2(1 + count), 4), 0)
    const score = (byRoute + byName + byText) * (isTestFile(file) || /locale|i18n|lang/.test(file) ? 0.3 : 1)
    const ranges = score > 0 ? rangesIn(text, patterns, byRoute + byName > 2) : []
    return ranges.length > 0 ? { score, match: { file, routes: own.map(({ path }) => path), ranges } } : []
  })
  return scored.sort((a, b) => b.score - a.score).map(({ match }) => match)
}
