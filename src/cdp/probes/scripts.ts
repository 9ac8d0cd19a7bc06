import type { Protocol } from 'devtools-protocol'
import type { ScriptMap } from '../../platform/script-map.ts'
import { SourceMaps } from '../../platform/source-maps.ts'
import type { Frames } from '../frames.ts'
import { optional, type CdpSession } from '../session.ts'

export type LoadedScript = Protocol.Debugger.ScriptParsedEvent

/** A script with its text. An inline one is padded, so that its places are those of its page. */
export interface ReadScript {
  text: string
  map(): Promise<ScriptMap>
}

/** The scripts that a target has loaded. The debugger slows a page down, so it is on only while someone holds it. */
export class Scripts {
  readonly #loaded = new Map<string, LoadedScript>()
  #holders = 0
  #enabled?: Promise<unknown>

  constructor(
    readonly session: CdpSession,
    on: CdpSession['on'],
    readonly root: string,
    readonly frames: Frames,
  ) {
    on('Debugger.scriptParsed', (script) => {
      if (script.url && script.scriptLanguage !== 'WebAssembly') this.#loaded.set(script.scriptId, script)
    })
    on('Runtime.executionContextsCleared', () => this.#loaded.clear())
    on('Runtime.executionContextDestroyed', ({ executionContextId }) => {
      for (const [id, script] of this.#loaded)
        if (script.executionContextId === executionContextId) this.#loaded.delete(id)
    })
  }

  /** Resolves when the scripts that are loaded already have been reported. */
  hold(): Promise<unknown> {
    this.#holders++
    return (this.#enabled ??= this.session.send('Debugger.enable', { maxScriptsCacheSize: 0 }))
  }

  release(): void {
    if (--this.#holders) return
    this.#enabled = undefined
    this.#loaded.clear()
    void optional(this.session.send('Debugger.disable'))
  }

  /** Not a test runner's, an extension's or Node's own. */
  isApps({ url, executionContextAuxData: context }: LoadedScript): boolean {
    if (
      !url ||
      /^(?:node|chrome-extension|extensions):|\/__cypress\/runner\//.test(url) ||
      context?.type === 'isolated'
    )
      return false
    return this.frames.role(context?.frameId) !== 'ignore'
  }

  all(): LoadedScript[] {
    return [...this.#loaded.values()].filter((script) => this.isApps(script))
  }

  async read({ scriptId, url, sourceMapURL, hasSourceURL, startLine, startColumn }: LoadedScript): Promise<ReadScript> {
    const { scriptSource } = await this.session.send('Debugger.getScriptSource', { scriptId })
    const text = '\n'.repeat(startLine) + ' '.repeat(startColumn) + scriptSource
    // A script can give itself any URL, which must not make us fetch from there.
    const mayFetch = !hasSourceURL || sourceMapURL?.startsWith('data:')
    const mapUrl = (mayFetch && sourceMapURL) || false
    let map: Promise<ScriptMap> | undefined
    return { text, map: () => (map ??= SourceMaps.of(this.root).load({ url, text, mapUrl })) }
  }
}
