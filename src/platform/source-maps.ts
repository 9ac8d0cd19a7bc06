import { AnyMap, type TraceMap } from '@jridgewell/trace-mapping'
import { LRUCache } from 'lru-cache'
import { createHash } from 'node:crypto'
import { isAbsolute } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { mappedScript, plainScript, type Script, type ScriptMap } from './script-map.ts'
import { MAX_SCRIPT_BYTES, readProjectFile } from './source-files.ts'
import { SourceFinder } from './source-finder.ts'

export type { ScriptMap }

/** A large map takes ten times its size in memory once it is parsed. */
const KEPT_MS = 120_000
const FETCH_MS = 10_000

function mapUrlIn(text: string): string | undefined {
  const at = Math.max(text.lastIndexOf('# sourceMappingURL='), text.lastIndexOf('@ sourceMappingURL='))
  return at < 2
    ? undefined
    : /^\/[/*][#@] sourceMappingURL=([^\s'"*]+)[ \t]*(?:\*\/)?\s*$/m.exec(text.slice(at - 2))?.[1]
}

/** Reads the source maps of a project's scripts. A map is fetched only from its script's own origin. */
export class SourceMaps {
  static readonly #ofRoot = new Map<string, SourceMaps>()

  static of(root: string): SourceMaps {
    return this.#ofRoot.getOrInsertComputed(root, () => new SourceMaps(root))
  }

  readonly #files: SourceFinder
  /** A map is read anew for each load of its script, and parsed again only if it changed. */
  readonly #parsed = new LRUCache<string, { version: string; etag?: string; map: TraceMap }>({
    maxSize: MAX_SCRIPT_BYTES,
    ttl: KEPT_MS,
    ttlAutopurge: true,
  })

  private constructor(readonly root: string) {
    this.#files = new SourceFinder(root)
  }

  async load(script: Script): Promise<ScriptMap> {
    const mapUrl = script.mapUrl ?? mapUrlIn(script.text)
    const map = mapUrl ? await this.#readMap(script.url, mapUrl).catch(() => undefined) : undefined
    return map ? mappedScript(this.#files, map, script.url) : plainScript(this.#files, script)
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
      if (!response.ok || (size += chunk.length) > MAX_SCRIPT_BYTES) return undefined
      chunks.push(chunk)
    }
    return this.#parse(url.href, Buffer.concat(chunks).toString(), response.headers.get('etag') ?? undefined)
  }

  #parse(url: string, text: string | undefined, etag?: string): TraceMap | undefined {
    if (!text || text.length > MAX_SCRIPT_BYTES) return undefined
    const version = createHash('sha1').update(text).digest('hex')
    const known = this.#parsed.get(url)
    const map = known?.version === version ? known.map : AnyMap(text.slice(text.indexOf('{')), url)
    this.#parsed.set(url, { version, etag, map }, { size: text.length })
    return map
  }
}
