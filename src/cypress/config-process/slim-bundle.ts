import { readFileSync, statSync, writeFileSync } from 'node:fs'

const MARKER = '//# sourceMappingURL=data:application/json;charset=utf-8;base64,'
const LARGE_BYTES = 300_000

/**
 * Cypress decodes a bundle's whole source map for every spec, which takes seconds with a large library in it.
 * It needs the libraries' source text only for code frames inside them, so that is dropped.
 */
export function slimBundle(file: string): void {
  if (statSync(file).size < LARGE_BYTES) return
  const text = readFileSync(file, 'utf8')
  const start = text.lastIndexOf(MARKER) + MARKER.length
  if (start < MARKER.length) return
  const map: { sources: string[]; sourcesContent?: string[] } = JSON.parse(
    Buffer.from(text.slice(start), 'base64').toString(),
  )
  map.sourcesContent = map.sourcesContent?.map((code, i) => (map.sources[i]!.includes('/node_modules/') ? '' : code))
  writeFileSync(file, text.slice(0, start) + Buffer.from(JSON.stringify(map)).toString('base64'))
}
