import type { Subject } from '../../trace/page.ts'
import { PageRecorder } from '../page-recorder.ts'
import { safely, type Driver } from './driver.ts'
import { now, type Outbox } from './outbox.ts'

/** Records the app's page, whenever this frame can reach it. */
export class PageWatch {
  readonly #recorder: PageRecorder
  #hasCaptured = false

  constructor(
    private readonly driver: Driver,
    private readonly outbox: Outbox,
  ) {
    this.#recorder = new PageRecorder({
      isVisible: (element) => driver.dom.isVisible(element),
      onSecret: (value, kind) => outbox.add({ type: 'secret', value, kind }),
    })
  }

  /** Once the app is on another origin, Cypress still holds its last document, which has no window. */
  get #document(): Document | undefined {
    const doc = safely(() => this.driver.state('document'))
    return safely(() => doc?.defaultView) ? doc : undefined
  }

  get url(): string | undefined {
    return this.#document?.URL
  }

  /** Each attempt's trace stands alone. */
  reset(): void {
    this.#recorder.reset()
    this.#hasCaptured = false
  }

  /** A test may begin on the page that an earlier one left. */
  captureFirst(): void {
    if (!this.#hasCaptured && this.url !== 'about:blank') this.capture()
  }

  capture(): void {
    const doc = this.#document
    const capture = doc && this.#recorder.capture(doc)
    this.#hasCaptured = true
    if (capture) this.outbox.add({ type: 'dom', t: now(), ...capture })
  }

  captureState(): void {
    this.capture()
    const doc = this.#document
    if (doc) this.outbox.add({ type: 'state', t: now(), ...this.#recorder.state(doc) })
  }

  describe(elements: ArrayLike<Element>, explain: boolean): Subject {
    return this.#recorder.describe(elements, explain)
  }
}
