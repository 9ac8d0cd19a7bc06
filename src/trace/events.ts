import type { DomCapture, PageState, Subject } from './page.ts'

/** Raised when a stored run or trace needs a migration to be read. */
export const FORMAT_VERSION = 1

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json }
export type Headers = Record<string, string>

/** `file` is relative to the project, with forward slashes. Lines and columns count from 1. */
export interface SourceLocation {
  file: string
  line: number
  column?: number
}

export interface StackFrame {
  name?: string
  url: string
  line: number
  column: number
  /** Where the frame lies in the project, when a source map or a served file tells. */
  source?: SourceLocation
}

export interface Body {
  /** Absent for binary content. */
  text?: string
  /** Bytes before any cut. */
  size: number
  truncated?: boolean
}

export interface TestError {
  name: string
  message: string
  stack?: string
  expected?: Json
  actual?: Json
  source?: SourceLocation
  /** The lines around `source`, numbered, with `>` on the line itself. */
  codeFrame?: string
  /** Set when a hook failed, not the test's body: `before all`, `before each`, `after each` or `after all`. */
  hook?: string
  docsUrl?: string
}

interface Payloads {
  start: { version: number; source: 'cypress' | 'live'; title?: string[]; spec?: string; attempt?: number }
  end: { state: 'passed' | 'failed' | 'pending' }
  /** A command or action begins. `n` counts from 1, and steps of one `cy.a().b()` chain share `chain`. */
  step: { n: number; name: string; args: Json[]; chain?: number; hook?: string; source?: SourceLocation }
  'step-end': {
    n: number
    state: 'passed' | 'failed'
    /** The elements that the step yielded or, when it failed, acted on. */
    subject?: Subject
    /** What the step yielded when that is not an element, such as the answer to `cy.request`. */
    result?: Json
    aliases?: string[]
    /** In a live session: a stable selector for `cy.get`, and the shadow hosts and frames on the way to it. */
    selector?: string
    through?: { kind: 'shadow' | 'frame'; selector: string }[]
  }
  /** An entry of Cypress's command log that is no step: an `expect`, a spy's call, a warning. Also a `new tab`. */
  note: { name: string; message: string; state?: 'passed' | 'failed' }
  /** A `cy.intercept` was registered. */
  route: { method?: string; url?: string; matcher?: Json; alias?: string; stubbed: boolean }
  /** A request matched a `cy.intercept`. Readers pair it with a `request` of the same method and URL. */
  'route-hit': { method: string; url: string; alias?: string; stubbed: boolean }
  failure: { step?: number; error: TestError }
  /** The page after `step`, or before the first step when 0. */
  dom: DomCapture & { step: number }
  /** What the DOM does not show, taken at a failure or on request. */
  state: PageState & { step: number }
  console: {
    level: 'debug' | 'log' | 'info' | 'warn' | 'error'
    text: string
    stack?: StackFrame[]
    /** Who logged it when not the app's page: `test`, `worker`, `main`. */
    from?: string
  }
  exception: { message: string; rejection?: boolean; stack?: StackFrame[]; from?: string }
  /** What the browser itself reported: CORS, CSP, mixed content, deprecations. */
  'browser-log': { level: 'info' | 'warn' | 'error'; category: string; text: string; url?: string; request?: string }
  /** Each hop of a redirect is a request of its own. `kind` is CDP's resource type in lower case. */
  request: {
    id: string
    method: string
    url: string
    kind: string
    headers: Headers
    body?: Body
    initiator?: StackFrame[]
    redirectedFrom?: string
    from?: string
  }
  response: {
    id: string
    status: number
    headers: Headers
    mimeType?: string
    cached?: boolean
    byServiceWorker?: boolean
  }
  /**
   * Missing when the request was still open as the trace ended. `error` is why it failed or was blocked.
   * `open` marks a body that the page has not read to its end. A later event for the same request replaces it.
   */
  'request-end': { id: string; size?: number; body?: Body; error?: string; cancelled?: boolean; open?: boolean }
  socket: { id: string; url: string; action: 'open' | 'sent' | 'received' | 'error' | 'closed'; data?: Body }
  navigation: { url: string; kind: 'load' | 'history'; frame?: string }
  /** A stylesheet, image or font that the page loaded, kept so that a stored DOM can be rendered. */
  resource: { url: string; mimeType: string; blob: string }
  /** A logpoint was hit, or a traced function ended. `probe` is its id, and `at` its place or the function's name. */
  probe: { probe: string; at: string; text: string; threw?: boolean; durationMs?: number; from?: string }
  /** A watched expression took a new value. */
  watch: { probe: string; expression: string; text: string; threw?: boolean; from?: string }
  mark: { name: string }
  /** Events of a track that a rate or size limit kept out of the trace. */
  dropped: { track: string; count: number }
  /** Never stored: the store adds it as the last event of a trace whose file ends early. */
  cut: object
}

export type EventType = keyof Payloads

/** `t` is milliseconds since the epoch on the machine's real clock. */
export type TraceEvent<Type extends EventType = EventType> = {
  [T in Type]: { type: T; t: number } & Payloads[T]
}[Type]
