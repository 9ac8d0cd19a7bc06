import {
  allGeneratedPositionsFor,
  AnyMap,
  LEAST_UPPER_BOUND,
  originalPositionFor,
  type TraceMap,
} from '@jridgewell/trace-mapping'
import { LRUCache } from 'lru-cache'
import { createHash } from 'node:crypto'
import { isAbsolute } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import type { SourceLocation } from '../trace/events.ts'
import { projectPath } from './paths.ts'
import { linesOf, pathOfUrl, readProjectFile, sameText, sharedEnding, SourceFiles } from './source-files.ts'

const MAX_MAP_BYTES = 64 * 2 ** 20
const FETCH_MS = 10_000
const MAX_CANDIDATES = 20

export interface Script {
  url: string
  /** What the browser ran. */
  text: string
  /** From a `SourceMap` header or the debugger. By default it is read from `text`. */
  mapUrl?: string
}

/** Translates between a script and the project's files. Lines and columns count from 1. */
export interface ScriptMap {
  original(line: number, column: number): Promise<SourceLocation | undefined>
  /** Where the code of a project file's line begins in the script. Undefined when the script does not hold that file. */
  generated(file: string, line: number): Promise<{ line: number; column: number }[] | undefined>
}

function mapUrlIn(text: string): string | undefined {
  const at = Math.max(text.lastIndexOf('# sourceMappingURL='), text.lastIndexOf('@ sourceMappingURL='))
  return at < 2
    ? undefined
    : /^\/[/*][#@] sourceMappingURL=([^\s'"*]+)[ \t]*(?:\*\/)?\s*$/m.exec(text.slice(at - 2))?.[1]
}

export class SourceMaps {
  static readonly #ofRoot = new Map<string, SourceMaps>()

  static of(root: string): SourceMaps {
    if (!this.#ofRoot.has(root)) this.#ofRoot.set(root, new SourceMaps(root))
    return this.#ofRoot.get(root)!
  }

  readonly #files: SourceFiles
  /** A map is read anew for each load of its script, and parsed again only if it changed. */
  readonly #parsed = new LRUCache<string, { version: string; etag?: string; map: TraceMap }>({ maxSize: MAX_MAP_BYTES })

  private constructor(readonly root: string) {
    this.#files = new SourceFiles(root)
  }

  async load(script: Script): Promise<ScriptMap> {
    const mapUrl = script.mapUrl || mapUrlIn(script.text)
    const map = mapUrl ? await this.#readMap(script.url, mapUrl).catch(() => undefined) : undefined
    return map ? this.#mapped(map, script.url) : this.#plain(script)
  }

  /** A script that Node or Electron ran from the project's folder, named by path or `file:` URL. */
  async loadFile(pathOrUrl: string): Promise<ScriptMap | undefined> {
    const path = pathOrUrl.startsWith('file:') ? fileURLToPath(pathOrUrl) : pathOrUrl
    const text = isAbsolute(path) && !/[\\/]node_modules[\\/]/.test(path) ? readProjectFile(this.root, path) : undefined
    return text === undefined ? undefined : this.load({ url: pathToFileURL(path).href, text })
  }

  async #readMap(scriptUrl: string, mapUrl: string): Promise<TraceMap | undefined> {
    if (mapUrl.startsWith('data:')) {
      const data = mapUrl.slice(mapUrl.indexOf(',') + 1)
      const isBase64 = mapUrl.slice(0, -data.length).endsWith(';base64,')
      return this.#parse(scriptUrl, isBase64 ? Buffer.from(data, 'base64').toString() : decodeURIComponent(data))
    }
    const [url, { protocol, origin }] = [new URL(mapUrl, scriptUrl), new URL(scriptUrl)]
    if (url.protocol === 'file:') return this.#parse(url.href, readProjectFile(this.root, fileURLToPath(url)))
    if (!protocol.startsWith('http') || url.origin !== origin) return undefined
    const known = this.#parsed.get(url.href)
    const response = await fetch(url, {
      headers: known?.etag ? { 'if-none-match': known.etag } : {},
      redirect: 'error',
      signal: AbortSignal.timeout(FETCH_MS),
    })
    if (response.status === 304) return known?.map
    const chunks: Uint8Array[] = []
    let size = 0
    for await (const chunk of response.body as unknown as AsyncIterable<Uint8Array>) {
      if (!response.ok || (size += chunk.length) > MAX_MAP_BYTES) return undefined
      chunks.push(chunk)
    }
    return this.#parse(url.href, Buffer.concat(chunks).toString(), response.headers.get('etag') ?? undefined)
  }

  #parse(url: string, text: string | undefined, etag?: string): TraceMap | undefined {
    if (!text) return undefined
    const version = createHash('sha1').update(text).digest('hex')
    const known = this.#parsed.get(url)
    const map = known?.version === version ? known.map : AnyMap(text.slice(text.indexOf('{')), url)
    this.#parsed.set(url, { version, etag, map }, { size: text.length })
    return map
  }

  /** The project's file for an entry of a map: the one with that content or, failing that, that path. */
  async #fileOf(source: string, content: string | null | undefined): Promise<string | undefined> {
    const path = pathOfUrl(source)
    if (/(^|\/)node_modules\//.test(path)) return undefined
    const files = (await this.#files.named(path)).slice(0, MAX_CANDIDATES)
    const same = content && files.find((file) => sameText(readProjectFile(this.root, file) ?? '', content))
    const depth = (name: string) => name.split('/').length
    return (
      same ||
      files.find(
        (file) => sharedEnding(file, path) >= Math.max(Math.min(depth(file), depth(path)), Math.min(depth(path), 2)),
      )
    )
  }

  #mapped(map: TraceMap, scriptUrl: string): ScriptMap {
    const files = new Map<number, Promise<string | undefined>>()
    const fileAt = (index: number) => {
      if (!files.has(index)) files.set(index, this.#fileOf(map.resolvedSources[index]!, map.sourcesContent?.[index]))
      return files.get(index)!
    }
    return {
      async original(line, column) {
        if (line < 1 || column < 1 || scriptUrl.includes('/node_modules/')) return undefined
        const needle = { line, column: column - 1 }
        let found = originalPositionFor(map, needle)
        if (found.source === null) found = originalPositionFor(map, { ...needle, bias: LEAST_UPPER_BOUND })
        const file = found.source !== null && (await fileAt(map.resolvedSources.indexOf(found.source)))
        return file ? { file, line: found.line!, column: found.column! + 1 } : undefined
      },
      async generated(file, line) {
        let positions: { line: number; column: number }[] | undefined
        for (const [index, source] of map.resolvedSources.entries()) {
          if (!sharedEnding(pathOfUrl(source), file) || (await fileAt(index)) !== file) continue
          const found = allGeneratedPositionsFor(map, { source, line, column: 0, bias: LEAST_UPPER_BOUND })
          positions = [...(positions ?? []), ...found.map((each) => ({ line: each.line!, column: each.column! + 1 }))]
        }
        return positions
      },
    }
  }

  /** A file that is served as it is. Each line is compared, as a proxy or a template may have changed others. */
  async #plain({ url, text }: Script): Promise<ScriptMap> {
    const path = url.startsWith('file:') ? projectPath(this.root, fileURLToPath(url)) : pathOfUrl(url)
    const names = path.includes('node_modules/') ? [] : [path, `${path}.html`, `${path.replace(/\/$/, '')}/index.html`]
    const found = (await Promise.all(names.map((name) => this.#files.named(name)))).flat().slice(0, MAX_CANDIDATES)
    const all = found.map((file) => ({ file, content: readProjectFile(this.root, file) ?? '' }))
    const exact = all.find(({ content }) => sameText(content, text))
    const files = (exact ? [exact] : all).map(({ file, content }) => ({ file, lines: linesOf(content) }))
    const served = linesOf(text)
    return {
      async original(line, column) {
        const code = served[line - 1]?.slice(column - 1, column + 60).trimEnd() ?? ''
        for (const { file, lines } of files) {
          const onDisk = lines[line - 1] ?? ''
          if (exact || (code && onDisk === served[line - 1])) return { file, line, column }
          if (code.length >= 12 && onDisk.includes(code)) return { file, line, column: onDisk.indexOf(code) + 1 }
        }
        return undefined
      },
      async generated(file, line) {
        const lines = files.find((each) => each.file === file)?.lines
        return lines && lines[line - 1] === served[line - 1] ? [{ line, column: 1 }] : undefined
      },
    }
  }
}

const MAX_FRAME_WIDTH = 200

/** The lines around a place, numbered, with `>` on the line itself. */
export function codeFrame(root: string, { file, line }: SourceLocation, around = 2): string | undefined {
  const lines = linesOf(readProjectFile(root, file) ?? '')
  if (!lines[line - 1]) return undefined
  const [first, last] = [Math.max(1, line - around), Math.min(lines.length, line + around)]
  const rows = lines.slice(first - 1, last).map((text, i) => {
    const shown =
      text.length > MAX_FRAME_WIDTH ? `${text.slice(0, MAX_FRAME_WIDTH).replace(/[^\s"']{1,100}$/, '')}…` : text
    return `${first + i === line ? '>' : ' '} ${String(first + i).padStart(String(last).length)} | ${shown}`.trimEnd()
  })
  return rows.join('\n')
}
