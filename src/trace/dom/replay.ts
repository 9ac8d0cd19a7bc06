import type { TraceEvent } from '../events.ts'
import type { Page } from './node.ts'
import { Tree } from './tree.ts'

/**
 * Rebuilds the page at the steps of one trace. Going forward costs only what changed, because nodes are
 * edited in place: a `Page` is good until the next `at`. Use `pageAt` for one to keep.
 */
export class PageReplay {
  readonly #captures: TraceEvent<'dom'>[] = []
  readonly #states: TraceEvent<'state'>[] = []
  readonly #stepEnds = new Map<number, TraceEvent<'step-end'>>()
  #tree = new Tree()
  #start = -1
  #applied = -1

  constructor(events: readonly TraceEvent[]) {
    for (const event of events) {
      if (event.type === 'dom') this.#captures.push(event)
      else if (event.type === 'state' && event.hidden) this.#states.push(event)
      else if (event.type === 'step-end') this.#stepEnds.set(event.n, event)
    }
  }

  /** The page after `step`. Undefined when no page had been captured by then. */
  at(step = Infinity): Page | undefined {
    const last = this.#captures.findLastIndex((capture) => capture.step <= step)
    let start = last
    while (start >= 0 && !this.#captures[start]!.full) start--
    if (start < 0) return undefined
    if (start !== this.#start || last < this.#applied) {
      this.#tree = new Tree()
      this.#start = start
      this.#applied = start - 1
    }
    while (this.#applied < last) this.#tree.apply(this.#captures[++this.#applied]!)
    const { document, nodes, sheets } = this.#tree
    if (!document) return undefined
    const { url, title, step: changedAt } = this.#captures[last]!
    const documentKey = `${this.#captures[start]!.recorder}:${document.id}`
    return { step, url, title, document, documentKey, nodes, sheets, ...this.#visibility(step, changedAt) }
  }

  #visibility(step: number, changedAt: number): Pick<Page, 'visibility' | 'visibilityComplete'> {
    const state = this.#states.findLast((each) => each.step <= step && each.step >= changedAt)
    const visibility = new Map<number, boolean>(state?.hidden?.map((id) => [id, false]))
    for (const { node, visible } of this.#stepEnds.get(step)?.subject?.elements ?? []) visibility.set(node, visible)
    return { visibility, visibilityComplete: !!state && !state.hiddenPartial }
  }
}

/** The page after `step`, or the last one. Undefined when no page had been captured by then. */
export const pageAt = (events: readonly TraceEvent[], step?: number) => new PageReplay(events).at(step)
