import { shortText } from '../../store/dom/text.ts'
import type { Store } from '../../store/store.ts'
import { ancestors, isElement, piercing, walk, type Page, type PageNode } from '../../trace/dom/node.ts'
import { PageReplay } from '../../trace/dom/replay.ts'
import type { TraceEvent } from '../../trace/events.ts'
import { testKey } from '../../trace/run.ts'
import { controlOf, type Control } from '../page/controls.ts'

/** What one test was seen to do. */
export interface Recording {
  spec: string
  requests: string[]
  /** By URL: the controls that the page had, and those that a step found or acted on. */
  pages: Map<string, { seen: Control[]; touched: Control[] }>
}

const MAX_TRACES = 2000
const MAX_CONTROLS_PER_PAGE = 300
const INTERACTIVE = /^(?:a|button|input|select|textarea)$/

const isInteractive = (node: PageNode) =>
  isElement(node) && (INTERACTIVE.test(node.name) || node.attributes.get('role') === 'button')

const controlFrom = (page: Page, node: PageNode) =>
  controlOf(
    {
      name: node.name,
      attributes: new Map(node.attributes),
      text: isInteractive(node) ? shortText(page, node) : '',
      line: 0,
    },
    '',
  )

function readRecording(spec: string, events: TraceEvent[]): Recording {
  const recording: Recording = { spec, requests: [], pages: new Map() }
  const pageAt = (url: string) => recording.pages.getOrInsert(url, { seen: [], touched: [] })
  const lastSteps = new Map<string, number>()
  const subjects = new Map<number, number[]>()
  for (const event of events) {
    if (event.type === 'navigation' && !event.frame) pageAt(event.url)
    else if (event.type === 'request' && /^(?:fetch|xhr|document)$/.test(event.kind)) recording.requests.push(event.url)
    else if (event.type === 'dom') lastSteps.set(event.url, event.step)
    else if (event.type === 'step-end' && event.subject)
      subjects.set(
        event.n,
        event.subject.elements.map(({ node }) => node),
      )
  }
  const replay = new PageReplay(events)
  const inventories = new Set(lastSteps.values())
  for (const step of [...new Set([...subjects.keys(), ...inventories])].sort((a, b) => a - b)) {
    const page = replay.at(step)
    if (!page) continue
    const { seen, touched } = pageAt(page.url)
    for (const node of (subjects.get(step) ?? []).flatMap((id) => page.nodes.get(id) ?? [])) {
      // A click on the icon in a button is a click on the button.
      touched.push(controlFrom(page, [node, ...ancestors(node)].find(isInteractive) ?? node))
    }
    for (const node of inventories.has(step) ? walk(page.document, piercing) : []) {
      if (isInteractive(node) && seen.length < MAX_CONTROLS_PER_PAGE) seen.push(controlFrom(page, node))
    }
  }
  return recording
}

/** The newest stored trace of each test of these specs. */
export function readRecordings(store: Store, specs: Set<string>): Recording[] {
  const recordings = new Map<string, Recording>()
  for (const runId of store.runIds()) {
    for (const { spec, tests } of store.findRun(runId)?.specs ?? []) {
      for (const test of specs.has(spec) ? tests : []) {
        const [key, trace] = [testKey(spec, test), test.attempts.at(-1)?.trace]
        if (!trace || recordings.has(key) || recordings.size >= MAX_TRACES) continue
        try {
          recordings.set(key, readRecording(spec, store.readTrace(runId, trace)))
        } catch {
          // Pruned or damaged: an older trace, or else the spec's source, stands in.
        }
      }
    }
  }
  return [...recordings.values()]
}
