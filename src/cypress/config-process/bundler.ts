import { EventEmitter } from 'node:events'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { messageOf } from '../../platform/errors.ts'
import { ancestors } from '../../platform/paths.ts'
import { Stamps } from '../../platform/stamps.ts'
import type { Bundle, WorkerReport } from './protocol.ts'
import { trackReads } from './reads.ts'
import { slimBundle } from './slim-bundle.ts'

type Dependencies = Record<'fileDependencies' | 'missingDependencies' | 'contextDependencies', Set<string>>

interface Compiler {
  hooks: { done: { tap(name: string, then: (stats: { compilation: Dependencies }) => void): void } }
}

interface Preprocessor {
  (options: object): (file: object) => Promise<string>
  defaultOptions: { webpackOptions: { plugins: object[] } }
}

/** Cypress's own preprocessor, kept loaded, with each bundle kept for as long as its inputs are unchanged. */
export class Bundler {
  readonly #preprocess: (file: object) => Promise<string>
  readonly #bundles = new Map<string, { path: string; stamps: Stamps }>()
  /** Loaders read their settings, such as tsconfig.json, once. Webpack's own reads are not among these. */
  readonly #settingsRead = trackReads(['readFileSync'])
  readonly #settings = new Map<string, Stamps>()
  #inputs?: Dependencies
  #queue: Promise<Bundle> = Promise.resolve({})

  constructor({ module, options }: NonNullable<WorkerReport['defaultPreprocessor']>) {
    const preprocessor: Preprocessor = createRequire(module)(module)
    const { webpackOptions } = preprocessor.defaultOptions
    webpackOptions.plugins.push({
      apply: ({ hooks }: Compiler) => hooks.done.tap('cyscope', ({ compilation }) => (this.#inputs = compilation)),
    })
    this.#preprocess = preprocessor({ ...options, webpackOptions })
  }

  /** A settings file that has changed since the loaders read it. */
  changedSetting(): string | undefined {
    return [...this.#settings.values()].map((stamps) => stamps.changed()).find(Boolean)
  }

  bundle(filePath: string, outputPath: string): Promise<Bundle> {
    const known = this.#bundles.get(filePath)
    if (known && !known.stamps.changed()) return Promise.resolve({ path: known.path })
    return (this.#queue = this.#queue.then(() => this.#compile(filePath, outputPath)))
  }

  async #compile(filePath: string, outputPath: string): Promise<Bundle> {
    const file = Object.assign(new EventEmitter(), { filePath, outputPath, shouldWatch: false })
    const since = Date.now()
    this.#bundles.delete(filePath)
    try {
      const path = await this.#preprocess(file)
      slimBundle(path)
      const { fileDependencies, missingDependencies, contextDependencies } = this.#inputs!
      // A bundle that lists a folder is made anew each time.
      const stamps = new Stamps([...fileDependencies, ...missingDependencies], since)
      if (!contextDependencies.size) this.#bundles.set(filePath, { path, stamps })
      return { path }
    } catch (error) {
      return { error: messageOf(error) }
    } finally {
      file.emit('close')
      this.#inputs = undefined
      const sought = ancestors(dirname(filePath)).map((dir) => join(dir, 'tsconfig.json'))
      for (const path of [...this.#settingsRead, ...sought]) {
        if (/\.jsonc?$|rc$/.test(path) && !this.#settings.has(path)) this.#settings.set(path, new Stamps([path], since))
      }
    }
  }
}
