import type { Json, TestError, TraceEvent } from '../../trace/events.ts'

/** The CDP binding that carries messages out of the page. It is taken off each window before any script runs. */
export const BINDING = '__cyscopeSend'

/** `Symbol.for` keys on the runner's window. */
export const PLAN_KEY = 'cyscope.plan'
export const RESUME_KEY = 'cyscope.resume'

/** A test runs when it satisfies every part that is given. */
export interface TestFilter {
  /** Part of the full title, as `plainTitle` gives it. */
  text?: string
  /** Any of these: patterns for the titles from the outermost suite on, and the lines that the last one spans. */
  places?: { titles: string[]; lines: [number, number] }[]
  /** Any of these. */
  tests?: { title: string[]; occurrence?: number }[]
}

/** What the page must know before a spec loads, also after the runner has reloaded. */
export interface Plan {
  /** By the spec's path in the project. */
  filters: Record<string, TestFilter>
  /** For specs without an entry in `filters`. */
  filter?: TestFilter
  /** How long a failed test waits for `RESUME_KEY`. Default: for as long as it takes. */
  patienceMs?: number
  /** A spec that the runner may not know. */
  spec?: { relative: string }
}

export const plainTitle = (title: string) =>
  title
    .normalize()
    .toLowerCase()
    .replace(/\s+(?:[>›]\s+)?/g, ' ')
    .trim()

export interface ListedTest {
  id: string
  title: string[]
  occurrence?: number
  line?: number
}

/** `stack` is where the test called the command, in its bundle. */
type StepStart = Omit<TraceEvent<'step'>, 'n' | 'source'> & { stack?: string }
/** `log` is its entry in the command log. */
type StepEnd = Omit<TraceEvent<'step-end'>, 'n'> & { log?: string }

/** Steps are numbered outside the page, as `cy.origin` runs some in frames of their own. */
export type PageMessage =
  /** `isResumed`: the runner has reloaded on a new origin, and goes on with the same run. */
  | { type: 'tests'; spec: string; tests: ListedTest[]; declared: number; uncaught: boolean; isResumed: boolean }
  | { type: 'attempt'; t: number; id: string; retry: number }
  | {
      type: 'outcome'
      id: string
      retry: number
      state: 'passed' | 'failed' | 'pending'
      /** The test's state where a retry strategy makes it differ from its last attempt's. */
      verdict?: 'passed' | 'failed'
      durationMs: number
      error?: TestError
    }
  | { type: 'attempt-end'; t: number }
  | { type: 'spec-end'; isStopped: boolean }
  | { type: 'script-error'; spec: string; message: string }
  | (StepStart & { key: string })
  | (StepEnd & { key: string })
  | Omit<TraceEvent<'dom'>, 'step'>
  | Omit<TraceEvent<'state'>, 'step'>
  | TraceEvent<'note' | 'route' | 'route-hit'>
  /** The page waits for `RESUME_KEY` to be called. `url` is the app's, when it can be read. */
  | { type: 'failure'; t: number; error: TestError; url?: string; isFinal: boolean }
  | { type: 'secret'; value: string; kind: 'typed' | 'other' }
  | { type: 'env'; env: Json }
  /** The test sent a command of its own over CDP, or took a screenshot that may replace another. */
  | { type: 'automation'; command: string }
