import { readFileSync, statSync } from 'node:fs'
import { join, posix } from 'node:path'
import { linesOf, readProjectFile } from '../../../platform/source-files.ts'
import { ifPresent } from '../../../store/files.ts'
import type { Store } from '../../../store/store.ts'
import { ifStored, type Target } from '../../../store/target.ts'
import type { Redactor } from '../../../trace/redactor.ts'
import type { RunRecord } from '../../../trace/run.ts'
import { sourceKey, type SourceFile } from '../../../viewer/data.ts'
import { HtmlFile } from './html.ts'
import { PagePacker } from './pages.ts'
import { viewOf } from './trace.ts'

/** An imported trace can name any file as a step's source, so only code is read. */
const CODE = /\.(?:[cm]?[jt]sx?|vue|svelte|coffee|feature)$/i
const MAX_SOURCE_LENGTH = 1e6

/** Adds payloads to a report, and returns their keys. */
export class Contents {
  readonly file = new HtmlFile()
  readonly #pages: PagePacker
  readonly #sources = new Set<string>()
  readonly #recall: (text: string) => void

  constructor(
    private readonly store: Store,
    private readonly run: RunRecord,
    private readonly redactor: Redactor,
  ) {
    this.#pages = new PagePacker(store, this.file, redactor)
    this.#recall = store.secrets.recaller(redactor)
  }

  /** Undefined when the trace is gone. */
  addTrace(target: Pick<Target, 'run' | 'spec' | 'attempt'>): string | undefined {
    const { run, attempt } = target
    const id = attempt?.trace ?? run.trace
    const stored = id && ifStored(() => this.store.readTrace(run.runId, id))
    if (!stored) return undefined
    // The settings may name more secrets now than when it was recorded.
    const events = this.redactor.data(stored)
    const trace = viewOf(events, this.#pages.pagesOf(target, events))
    const key = `${run.runId}/${id}`
    this.file.add(key, () => JSON.stringify(trace))
    for (const { source } of [...trace.steps, attempt?.error ?? {}]) if (source) this.#addSource(source.file)
    return key
  }

  addScreenshots(paths: string[]): string[] {
    const folder = join(this.store.runDir(this.run.runId), 'screenshots')
    const names = paths.map((path) => posix.basename(path))
    return names.filter((name) => this.file.add(name, () => ifPresent(() => readFileSync(join(folder, name)))))
  }

  #addSource(path: string): void {
    if (this.#sources.has(path) || !CODE.test(path)) return
    this.#sources.add(path)
    const text = readProjectFile(this.store.root, path)
    if (text === undefined || text.length > MAX_SOURCE_LENGTH) return
    this.#recall(text)
    this.redactor.learnText(text)
    // A checkout is newer than a run that was made elsewhere, whatever it holds.
    const changed = !this.run.importedFrom && statSync(join(this.store.root, path)).mtimeMs > this.run.startedAt + 1
    const source: SourceFile = { lines: linesOf(this.redactor.text(text)), changed }
    this.file.add(sourceKey(path), () => JSON.stringify(source))
  }
}
