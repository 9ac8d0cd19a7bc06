import type { SourceLocation } from '../../trace/events.ts'
import { optional } from '../session.ts'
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

/** Looks for a text in the scripts that are really loaded, which may not be what is on the disk. */
export async function searchScripts(targets: ProbeTarget[], text: string, limit: number) {
  const matches: Match[] = []
  const searched = new Set<string>()
  let total = 0
  for (const target of targets) {
    const { scripts } = target
    try {
      await Promise.all([scripts.hold(), target.prepare()])
      // The project's own come before its libraries.
      const isLibrary = (url: string) => Number(url.includes('/node_modules/'))
      for (const script of scripts.all().sort((a, b) => isLibrary(a.url) - isLibrary(b.url))) {
        const read = !searched.has(script.hash) && (await optional(scripts.read(script)))
        if (!read) continue
        searched.add(script.hash)
        if (!read.text.includes(text)) continue
        for (const [index, line] of read.text.split('\n').entries()) {
          if (line.startsWith('//# sourceMappingURL=')) continue
          for (let at = line.indexOf(text); at >= 0; at = line.indexOf(text, at + text.length)) {
            if (total++ >= limit) continue
            const source = await (await read.map()).original(index + 1, at + 1)
            matches.push({
              url: script.url,
              line: index + 1,
              column: at + 1,
              source,
              excerpt: excerptOf(line, at, at + text.length),
            })
          }
        }
      }
    } finally {
      scripts.release()
    }
  }
  return { matches, total, scripts: searched.size }
}
