import type { DomCapture, PageState, Subject } from '../trace/page.ts'
import { attempt } from './dom/attempt.ts'
import { Draft } from './dom/draft.ts'
import { factsOf } from './dom/facts.ts'
import { Ids } from './dom/ids.ts'
import { isRendered, lineage } from './dom/layout.ts'
import * as native from './dom/native.ts'
import { Recording, type Memory } from './dom/recording.ts'
import { Secrets, type OnSecret } from './dom/secrets.ts'
import { readState } from './dom/state.ts'

const DESCRIBED_ELEMENTS = 3

export interface PageRecorderOptions {
  /** The source's own rule, such as `Cypress.dom.isVisible`. */
  isVisible?(element: Element): boolean
  onSecret: OnSecret
}

/** Records a document of this or any same-origin frame. No method throws, or leaves a mark on the page. */
export class PageRecorder {
  readonly #memory: Memory
  readonly #isVisible: (element: Element) => boolean
  #recording: Recording | undefined
  #last: Pick<DomCapture, 'url' | 'title'> | undefined

  constructor(options: PageRecorderOptions) {
    const secrets = new Secrets((value, kind) => attempt(() => options.onSecret(value, kind)))
    this.#memory = { ids: new Ids(), secrets, scrolled: new WeakSet(), editedSheets: new WeakSet() }
    this.#isVisible = (element) => attempt(() => options.isVisible?.(element)) ?? isRendered(element)
  }

  /** All of a new document, and after that what changed since the last capture. Undefined when nothing did. */
  capture(doc: Document): DomCapture | undefined {
    try {
      this.#memory.secrets.flush()
      return this.#capture(doc)
    } catch {
      this.reset()
      return undefined
    }
  }

  /** Stops watching the page. The next capture is a full one. */
  reset(): void {
    this.#memory.secrets.flush()
    attempt(() => this.#recording?.stop())
    this.#recording = undefined
  }

  /**
   * `explain` adds what hides or covers each element. Called before `capture`, it also lets that see a
   * scroll to the first element whose event has not fired yet.
   */
  describe(elements: ArrayLike<Element>, explain = false): Subject {
    const first = Array.from({ length: Math.min(elements.length, DESCRIBED_ELEMENTS) }, (_, index) => elements[index]!)
    attempt(() => this.#noteScrollsTo(first[0]!))
    const describeOne = (element: Element) =>
      attempt(() => factsOf(element, native.isLive(element) && this.#isVisible(element), explain, this.#memory.ids)) ??
      []
    return { count: elements.length, elements: first.flatMap(describeOne) }
  }

  /** The id that the element has in captures, or will have. */
  idOf(element: Element): number {
    return this.#memory.ids.of(element)
  }

  knownId(element: Element): number | undefined {
    return this.#memory.ids.known(element)
  }

  isSecretField(element: Element): boolean {
    return !!this.#memory.secrets.kindOf(element)
  }

  state(doc: Document): PageState {
    return attempt(() => readState(doc, this.#memory.ids, this.#isVisible)) ?? {}
  }

  #capture(doc: Document): DomCapture | undefined {
    const last = this.#last
    const place = (this.#last = { url: native.documentUrl(doc), title: native.documentTitle(doc) })
    const draft = new Draft()
    if (this.#recording?.doc === doc && this.#recording.writeChanges(draft)) {
      const unchanged = draft.empty && place.url === last?.url && place.title === last.title
      return unchanged ? undefined : { ...place, full: false, ...draft.changes }
    }
    this.reset()
    this.#recording = new Recording(doc, this.#memory)
    this.#recording.writeAll(draft)
    return { ...place, full: true, recorder: native.timeOrigin, ...draft.changes }
  }

  #noteScrollsTo(element: Element): void {
    for (const each of lineage(element)) {
      if (native.htmlName(each) === 'html' || !(native.scrollTop(each) || native.scrollLeft(each))) continue
      this.#memory.scrolled.add(each)
      this.#recording?.watchScroll(each)
    }
  }
}
