import type { SourceLocation } from '../../trace/events.ts'
import { optional } from '../session.ts'
import type { LoadedScript, Scripts } from './scripts.ts'
import type { ProbeTarget } from './target.ts'

const CONTEXT = 60

export interface Match {
  url: string
  line: number
  column: number
  source?: SourceLocation
  excerpt: string
}

/** Whole words only at its edges, since half a secret could no longer be recognised as one. */
function excerptOf(line: string, start: number, end: number): string {
  const isWord = (index: number) => /[^\s"'`,;(){}]/.test(line[index] ?? ' ')
  let [from, to] = [Math.max(0, start - CONTEXT), end + CONTEXT]
  while (isWord(from - 1) && start - from < 2000) from--
  while (isWord(to) && to - end < 2000) to++
  return line.slice(from, to).trim()
}

function* occurrences(script: string, text: string) {
  if (!script.includes(text)) return
  for (const [index, line] of script.split('\n').entries()) {
    if (line.startsWith('//# sourceMappingURL=')) continue
    for (let at = line.indexOf(text); at >= 0; at = line.indexOf(text, at + text.length)) {
      yield { line: index + 1, column: at + 1, excerpt: () => excerptOf(line, at, at + text.length) }
    }
  }
}

const isLibrary = ({ url }: LoadedScript) => Number(url.includes('/node_modules/'))

/** Looks for a text in the scripts that are really loaded, which may not be what is on the disk. */
export async function searchScripts(targets: ProbeTarget[], text: string, limit: number) {
  const matches: Match[] = []
  const searched = new Set<string>()
  let total = 0
  async function searchIn(scripts: Scripts) {
    // The project's own come before its libraries.
    for (const script of scripts.all().sort((a, b) => isLibrary(a) - isLibrary(b))) {
      const read = !searched.has(script.hash) && (await optional(scripts.read(script)))
      if (!read) continue
      searched.add(script.hash)
      for (const { line, column, excerpt } of occurrences(read.text, text)) {
        if (total++ >= limit) continue
        const source = await (await read.map()).original(line, column)
        matches.push({ url: script.url, line, column, source, excerpt: excerpt() })
      }
    }
  }
  for (const target of targets) await target.withScripts(searchIn)
  return { matches, total, scripts: searched.size }
}
