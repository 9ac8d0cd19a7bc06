import {
  allGeneratedPositionsFor,
  LEAST_UPPER_BOUND,
  originalPositionFor,
  traceSegment,
} from '@jridgewell/trace-mapping'
import type { TraceMap } from '@jridgewell/trace-mapping'
import { fileURLToPath } from 'node:url'
import type { SourceLocation } from '../trace/events.ts'
import { projectPath } from './paths.ts'
import { linesOf, readProjectFile, sameText } from './source-files.ts'
import { pathOfUrl, sharedEnding, type SourceFinder } from './source-finder.ts'

const MAX_CANDIDATES = 20

export interface Script {
  url: string
  /** What the browser ran. */
  text: string
  /** From a `SourceMap` header or the debugger. By default it is read from `text`; false is no map. */
  mapUrl?: string | false
}

export interface Position {
  line: number
  column: number
}

/** Translates between a script and the project's files. Lines and columns count from 1. */
export interface ScriptMap {
  original(line: number, column: number): Promise<SourceLocation | undefined>
  /** Where the code of a project file's line begins in the script. Undefined when the script does not hold that file. */
  generated(file: string, line: number): Promise<Position[] | undefined>
  /** What the identifier at that place was called before the build. Absent for a file that is served as it is. */
  originalName?(line: number, column: number): string | undefined
}

const depthOf = (path: string) => path.split('/').length

/** The project's file for an entry of a map: the one with that content or, failing that, that path. */
async function fileOf(files: SourceFinder, source: string, content: string | null | undefined) {
  const path = pathOfUrl(source)
  if (/(^|\/)node_modules\//.test(path)) return undefined
  const named = (await files.named(path)).slice(0, MAX_CANDIDATES)
  const same = content && named.find((file) => sameText(readProjectFile(files.root, file) ?? '', content))
  // One path must end with all of the other, and a bare name alone proves little.
  const needed = (file: string) => Math.min(depthOf(path), Math.max(depthOf(file), 2))
  return same || named.find((file) => sharedEnding(file, path) >= needed(file))
}

export function mappedScript(files: SourceFinder, map: TraceMap, scriptUrl: string): ScriptMap {
  const found = new Map<number, Promise<string | undefined>>()
  const lines = new Map<number, string[]>()
  const fileAt = (index: number) =>
    found.getOrInsertComputed(index, () => fileOf(files, map.resolvedSources[index]!, map.sourcesContent?.[index]))
  return {
    async original(line, column) {
      if (line < 1 || column < 1 || scriptUrl.includes('/node_modules/')) return undefined
      const needle = { line, column: column - 1 }
      let at = originalPositionFor(map, needle)
      if (at.source === null) at = originalPositionFor(map, { ...needle, bias: LEAST_UPPER_BOUND })
      const file = at.source !== null && (await fileAt(map.resolvedSources.indexOf(at.source)))
      return file ? { file, line: at.line!, column: at.column! + 1 } : undefined
    },
    async generated(file, line) {
      let positions: Position[] | undefined
      for (const [index, source] of map.resolvedSources.entries()) {
        if (!sharedEnding(pathOfUrl(source), file) || (await fileAt(index)) !== file) continue
        const all = allGeneratedPositionsFor(map, { source, line, column: 0, bias: LEAST_UPPER_BOUND })
        positions = [...(positions ?? []), ...all.map((each) => ({ line: each.line!, column: each.column! + 1 }))]
      }
      return positions
    },
    originalName(line, column) {
      const [start, source, sourceLine, sourceColumn, name] = traceSegment(map, line - 1, column - 1) ?? []
      if (start !== column - 1 || source === undefined) return undefined
      if (name !== undefined) return map.names[name]
      const text = lines.getOrInsertComputed(source, () => linesOf(map.sourcesContent?.[source] ?? ''))[sourceLine!]
      return /^[\p{ID_Continue}$]+/u.exec(text?.slice(sourceColumn, sourceColumn! + 100) ?? '')?.[0]
    },
  }
}

/** Code this long is unlikely to be in another file by chance. */
const TELLING_LENGTH = 12

/** The line with that code: where it is expected or, in a page made from a template, the only one that has it. */
function findLine(lines: string[], code: string, expected: number): number | undefined {
  if (code && lines[expected - 1]?.trim() === code) return expected
  if (code.length < TELLING_LENGTH) return undefined
  if (lines[expected - 1]?.includes(code)) return expected
  const first = lines.findIndex((line) => line.includes(code))
  return first >= 0 && first === lines.findLastIndex((line) => line.includes(code)) ? first + 1 : undefined
}

/** A file that is served as it is. Each line is compared, as a proxy or a template may have changed others. */
export async function plainScript(files: SourceFinder, { url, text }: Script): Promise<ScriptMap> {
  const path = url.startsWith('file:') ? projectPath(files.root, fileURLToPath(url)) : pathOfUrl(url)
  const names = path.includes('node_modules/') ? [] : [path, `${path}.html`, `${path.replace(/\/$/, '')}/index.html`]
  const named = (await Promise.all(names.map((name) => files.named(name)))).flat().slice(0, MAX_CANDIDATES)
  const all = named.map((file) => ({ file, content: readProjectFile(files.root, file) ?? '' }))
  const exact = all.find(({ content }) => sameText(content, text))
  const candidates = (exact ? [exact] : all).map(({ file, content }) => ({ file, lines: linesOf(content) }))
  const served = linesOf(text)
  return {
    async original(line, column) {
      if (exact) return { file: exact.file, line, column }
      const text = served[line - 1] ?? ''
      // A page's line can hold more than the file's, such as a script that a proxy put in.
      const code = text.slice(column - 1, column + 60).trimEnd()
      for (const { file, lines } of candidates) {
        const found = findLine(lines, text.trim(), line) ?? findLine(lines, code, line)
        if (found) return { file, line: found, column: lines[found - 1]!.indexOf(code) + 1 }
      }
      return undefined
    },
    async generated(file, line) {
      const code = candidates.find((each) => each.file === file)?.lines[line - 1]?.trim()
      if (!code) return code === '' ? [] : undefined
      // An inline script comes without the markup around it.
      const found =
        findLine(served, code, line) ?? (served[line - 1]?.trim() && code.includes(served[line - 1]!.trim()) && line)
      return found ? [{ line: found, column: served[found - 1]!.search(/\S/) + 1 }] : undefined
    },
  }
}
