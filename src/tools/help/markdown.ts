import { estimateTokens } from '../../trace/tokens.ts'

export interface Section {
  title: string
  level: number
  /** With its heading and the sections below it. */
  text: string
}

/** The words of a name, so that `cy.readFile()`, `Test Retries` and `test-retries` can be compared. */
const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []

export const sameWords = (a: string, b: string) => wordsOf(a).join('') === wordsOf(b).join('')

/** Whether each word of `query` is a word of `text` or, from four letters on, the start of one. */
export function mentions(text: string, query: string): boolean {
  const [words, wanted] = [wordsOf(text), wordsOf(query)]
  return (
    wanted.length > 0 &&
    wanted.every((each) => words.some((word) => (each.length < 4 ? word === each : word.startsWith(each))))
  )
}

/** Without what costs tokens and says nothing: front matter, comments and the padding in tables. */
export const compact = (markdown: string) =>
  markdown
    .replaceAll('\r\n', '\n')
    .replace(/^---\n[^]*?\n---\n/, '')
    .replace(/^<!--.*-->\n+/gm, '')
    .replace(/^\|.*/gm, (row) => row.replace(/ {2,}/g, ' ').replace(/-{4,}/g, '---'))
    .trim()

export function sectionsOf(markdown: string): Section[] {
  const headings: (Omit<Section, 'text'> & { start: number; end?: number })[] = []
  const open: typeof headings = []
  let fence = ''
  for (const { 1: marks, 2: hashes, 3: title, index } of markdown.matchAll(/^(?: *(`{3,}|~{3,})|(#{1,6}) (.+))/gm)) {
    if (marks) fence = !fence ? marks : marks.startsWith(fence) ? '' : fence
    if (marks || fence) continue
    const heading = { title: title!.trim(), level: hashes!.length, start: index }
    while (open.length && open.at(-1)!.level >= heading.level) open.pop()!.end = index
    open.push(heading)
    headings.push(heading)
  }
  return headings.map(({ title, level, start, end }) => ({ title, level, text: markdown.slice(start, end).trim() }))
}

export const findSection = (sections: Section[], name: string) =>
  sections.find(({ title }) => sameWords(title, name)) ?? sections.find(({ title }) => mentions(title, name))

/** As many whole sections from the start as fit, and the headings of the rest. */
export function fit(markdown: string, tokens: number): { text: string; leftOut: string[] } {
  const below = sectionsOf(markdown).slice(markdown.startsWith('#') ? 1 : 0)
  if (below.length === 0 || estimateTokens(markdown) <= tokens) return { text: markdown, leftOut: [] }
  const level = below.reduce((least, each) => Math.min(least, each.level), 6)
  const sections = below.filter((each) => each.level === level)
  const shown = [markdown.slice(0, markdown.indexOf(sections[0]!.text)).trim()]
  let room = tokens - estimateTokens([shown[0], ...sections.map(({ title }) => title)].join(' · '))
  while (sections.length && (room -= estimateTokens(sections[0]!.text)) >= 0) shown.push(sections.shift()!.text)
  return { text: shown.join('\n\n'), leftOut: sections.map(({ title }) => title) }
}
