import type { Store } from '../../../store/store.ts'
import { ifStored, type Target } from '../../../store/target.ts'
import type { TraceEvent } from '../../../trace/events.ts'
import type { Redactor } from '../../../trace/redactor.ts'
import type { Pages, Resource } from '../../../viewer/data.ts'
import type { HtmlFile } from './html.ts'

/** With `testIsolation` off, and in component tests, a test goes on in the page that an earlier one loaded. */
function inheritsPage(events: readonly TraceEvent[]): boolean {
  const first = events.find(
    (event) =>
      (event.type === 'dom' || (event.type === 'navigation' && event.kind === 'load')) &&
      !event.url.startsWith('about:'),
  )
  return first?.type === 'dom'
}

const ownResources = (events: readonly TraceEvent[]): Resource[] =>
  events.flatMap((event) =>
    event.type === 'resource' ? { url: event.url, mimeType: event.mimeType, blob: event.blob } : [],
  )

/** Puts in a file what the pages of traces need to be drawn. */
export class PagePacker {
  /** By run and trace. */
  readonly #loaded = new Map<string, { resources: Resource[]; inherits: boolean }>()

  constructor(
    private readonly store: Store,
    private readonly file: HtmlFile,
    private readonly redactor: Redactor,
  ) {}

  pagesOf(target: Pick<Target, 'run' | 'spec' | 'attempt'>, events: readonly TraceEvent[]): Pages {
    const all = [...(inheritsPage(events) ? this.#earlier(target) : []), ...ownResources(events)]
    const resources = [...new Map(all.map((each) => [each.url, each])).values()].filter(({ blob, mimeType }) =>
      this.file.add(blob, () => {
        const bytes = ifStored(() => this.store.readBlob(target.run.runId, blob))
        return bytes && /^text\/|svg/i.test(mimeType) ? this.redactor.asset(bytes.toString()) : bytes
      }),
    )
    return { captures: events.filter((event) => event.type === 'dom'), resources }
  }

  /** What the earlier tests of its spec loaded, back to the one that loaded the page. */
  #earlier({ run, spec, attempt }: Pick<Target, 'run' | 'spec' | 'attempt'>): Resource[] {
    const traces = spec?.tests.flatMap(({ attempts }) => attempts.flatMap(({ trace }) => trace ?? [])) ?? []
    const found: Resource[][] = []
    for (const trace of traces.slice(0, traces.indexOf(attempt?.trace ?? '')).reverse()) {
      const key = `${run.runId}/${trace}`
      if (!this.#loaded.has(key)) {
        const events = ifStored(() => this.store.readTrace(run.runId, trace)) ?? []
        this.#loaded.set(key, { resources: ownResources(events), inherits: inheritsPage(events) })
      }
      const { resources, inherits } = this.#loaded.get(key)!
      found.push(resources)
      if (!inherits && resources.length) break
    }
    return found.reverse().flat()
  }
}
