import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { optional, type CdpSession } from '../../cdp/session.ts'
import { projectPath } from '../../platform/paths.ts'
import { SourceMaps, type ScriptMap } from '../../platform/source-maps.ts'
import { stampOf } from '../../platform/stamps.ts'
import type { SourceLocation } from '../../trace/events.ts'

const FRAME = /(https?:\/\/.+?\/__cypress\/(?:tests\?p=|src\/).+?):(\d+):(\d+)\)?$/

interface Known {
  stamp: string
  map?: Promise<ScriptMap>
}

/** Maps places in the bundles that one Cypress serves to the project's files. */
export class Places {
  /** By the file that it was made from. */
  readonly #bundles = new Map<string, string>()
  readonly #maps = new Map<string, Known>()
  /** A dev server's modules have no stamp, so they are read once for each spec. */
  readonly #modules = new Map<string, Promise<ScriptMap | undefined>>()

  constructor(private readonly root: string) {}

  served(file: string, bundle: string): void {
    this.#bundles.set(resolve(file), bundle)
    const stamp = stampOf(bundle)
    if (this.#maps.get(bundle)?.stamp !== stamp) this.#maps.set(bundle, { stamp })
  }

  hasServed = (file: string) => this.#bundles.has(resolve(file))
  bundleOf = (file: string) => this.#bundles.get(resolve(file))

  /** Forgets what was served. The map of a bundle that is served again unchanged is kept, if it is one of `files`. */
  keepOnly(files: string[]): void {
    const kept = files.map(this.bundleOf)
    for (const bundle of this.#maps.keys()) if (!kept.includes(bundle)) this.#maps.delete(bundle)
    this.#bundles.clear()
    this.#modules.clear()
  }

  /** The frame in the spec, else the first in the project. */
  async locate(stack: string | undefined, spec: string, page: CdpSession): Promise<SourceLocation | undefined> {
    let first: SourceLocation | undefined
    const frames = (stack?.split('\n') ?? []).map((line) => FRAME.exec(line)).filter((frame) => !!frame)
    const inSpec = (url = '') => this.#fileOf(url) === spec
    // The support file's map may be large, and is not needed while the spec's own frame is there.
    for (const [, url, line, column] of frames.toSorted((a, b) => Number(inSpec(b[1])) - Number(inSpec(a[1])))) {
      const source = await (await optional(this.#mapOf(url!, page)))?.original(Number(line), Number(column))
      if (source?.file === spec) return source
      if (!source?.file.includes('node_modules/')) first ??= source
    }
    return first
  }

  #fileOf(url: string): string | undefined {
    const given = url.split('/__cypress/tests?p=')[1]
    return given && projectPath(this.root, new URLSearchParams(`p=${given.replaceAll('+', '%2B')}`).get('p')!)
  }

  async #mapOf(url: string, page: CdpSession): Promise<ScriptMap | undefined> {
    const file = this.#fileOf(url)
    const bundle = file && this.bundleOf(resolve(this.root, file))
    if (!bundle) {
      if (!this.#modules.has(url)) this.#modules.set(url, file ? this.#askFor(url, page) : this.#readModule(url, page))
      return this.#modules.get(url)
    }
    const known = this.#maps.get(bundle)
    return known && (known.map ??= SourceMaps.of(this.root).load({ url, text: readFileSync(bundle, 'utf8') }))
  }

  /** A plugin is not told where the bundles lie, but the runner can have them served again. */
  async #askFor(url: string, page: CdpSession): Promise<ScriptMap | undefined> {
    const expression = `fetch(${JSON.stringify(url.slice(url.indexOf('/__cypress/')))}).then((answer) => answer.text())`
    const answer = await optional(page.send('Runtime.evaluate', { expression, awaitPromise: true, silent: true }))
    const text = answer?.result.value
    if (typeof text === 'string') return SourceMaps.of(this.root).load({ url, text })
    // The runner was reloading.
    this.#modules.delete(url)
  }

  async #readModule(url: string, page: CdpSession): Promise<ScriptMap | undefined> {
    const { frameTree } = await page.send('Page.getResourceTree')
    const tree = frameTree.childFrames?.find(({ resources }) => resources.some((each) => each.url === url))
    const text = tree
      ? (await page.send('Page.getResourceContent', { frameId: tree.frame.id, url })).content
      : await (await fetch(url)).text()
    return SourceMaps.of(this.root).load({ url, text })
  }
}
