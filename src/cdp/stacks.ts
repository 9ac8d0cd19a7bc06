import type { Protocol } from 'devtools-protocol'
import { parseStack } from 'error-stack-parser-es/lite'
import { LRUCache } from 'lru-cache'
import { SourceMaps, type ScriptMap } from '../platform/source-maps.ts'
import type { StackFrame } from '../trace/events.ts'
import { bytesOf, headersOf } from './bodies.ts'
import { evalModulesOf, isEvalModule } from './eval-modules.ts'
import type { Recording } from './recording.ts'
import { optional } from './session.ts'

const MAX_FRAMES = 20
const MAX_BUNDLES = 50

/** Reads stacks, and finds their frames in the project. */
export class Stacks {
  readonly #loaded = new LRUCache<string, { requestId: string; mapUrl?: string }>({ max: 5000 })
  readonly #maps = new LRUCache<string, Promise<ScriptMap | undefined>>({ max: 200 })
  #evalModules?: Promise<Map<string, string>>

  constructor(readonly recording: Recording) {
    recording.on('Network.responseReceived', ({ type, requestId, response }) => {
      if (type !== 'Script' && type !== 'Document') return
      const headers = headersOf(response.headers)
      this.#loaded.set(response.url, { requestId, mapUrl: headers.sourcemap ?? headers['x-sourcemap'] })
      this.#maps.delete(response.url)
      if (this.#evalModules) this.#forget()
    })
    recording.on('Page.frameNavigated', () => this.#forget())
  }

  /** After a load or a hot update, the same URL may hold a new build. */
  #forget() {
    this.#maps.clear()
    this.#evalModules = undefined
  }

  #keep(frames: StackFrame[], max: number): StackFrame[] | undefined {
    const kept = frames.filter(({ url }) => url && !this.recording.ignores(url)).slice(0, max)
    return kept.length ? kept.map((frame) => ({ ...frame, url: frame.url.slice(0, 1000) })) : undefined
  }

  fromTrace(trace: Pick<Protocol.Runtime.StackTrace, 'callFrames'> | undefined, max = MAX_FRAMES) {
    const frames = (trace?.callFrames ?? []).map(({ functionName, url, lineNumber, columnNumber }) => ({
      name: functionName || undefined,
      url,
      line: lineNumber + 1,
      column: columnNumber + 1,
    }))
    return this.#keep(frames, max)
  }

  /** Where an error object was made. */
  fromError(error: Protocol.Runtime.RemoteObject | undefined): StackFrame[] | undefined {
    if (error?.subtype !== 'error') return undefined
    const lines = (error.description ?? '')
      .split('\n')
      .filter((line) => line.length < 1000 && line.startsWith('    at '))
    const frames = parseStack(lines.slice(0, 100).join('\n')).flatMap(({ function: name, file, line, col }) =>
      file && line ? [{ name, url: file, line, column: col ?? 1 }] : [],
    )
    return this.#keep(frames, MAX_FRAMES)
  }

  /** Sets `source` on each frame that lies in the project. */
  async map(stack: StackFrame[], frameId: string | undefined): Promise<void> {
    const mapFrame = async (frame: StackFrame) => {
      if (!this.#maps.has(frame.url)) this.#maps.set(frame.url, optional(this.#load(frame.url, frameId)))
      const script = await this.#maps.get(frame.url)
      frame.source = await script?.original(frame.line, frame.column)
    }
    await Promise.all(stack.map(mapFrame))
  }

  async #load(url: string, frameId: string | undefined): Promise<ScriptMap | undefined> {
    const maps = SourceMaps.of(this.recording.options.root)
    if (/^https?:/.test(url)) {
      return maps.load({ url, text: await this.#textOf(url, frameId), mapUrl: this.#loaded.peek(url)?.mapUrl })
    }
    if (!isEvalModule(url)) return maps.loadFile(url)
    const text = (await (this.#evalModules ??= this.#findEvalModules(frameId))).get(url)
    return text === undefined ? undefined : maps.load({ url, text })
  }

  /** It comes from the browser: it is what really ran, and asking for it makes no request that a test could see. */
  async #textOf(url: string, frameId: string | undefined): Promise<string> {
    const { session } = this.recording
    const requestId = this.#loaded.peek(url)?.requestId
    const response = requestId && (await optional(session.send('Network.getResponseBody', { requestId })))
    if (response) return bytesOf(response).toString()
    const { content: body, base64Encoded } = await session.send('Page.getResourceContent', { frameId: frameId!, url })
    return bytesOf({ body, base64Encoded }).toString()
  }

  /** Oldest bundle first, so that a hot update replaces what it updates. */
  async #findEvalModules(frameId: string | undefined): Promise<Map<string, string>> {
    const bundles = [...this.#loaded.rkeys()].filter((url) => !this.recording.ignores(url)).slice(-MAX_BUNDLES)
    const modules = bundles.map(async (url) => evalModulesOf((await optional(this.#textOf(url, frameId))) ?? ''))
    return new Map((await Promise.all(modules)).flat())
  }
}
