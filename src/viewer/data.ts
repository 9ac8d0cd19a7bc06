// What a report file holds. `Report` is read at once; a trace, source file or blob is a payload, named by its key
// and unpacked when it is opened.
import type { Body, Headers, Json, TestError, TraceEvent } from '../trace/events.ts'
import type { Subject } from '../trace/page.ts'
import type { Attempt, Counts, RunRecord, TestResult } from '../trace/run.ts'

export interface Cause {
  /** What most likely needs the fix: `app`, `test` or `environment`. */
  side?: string
  confidence: string
  summary: string
  step?: number
  evidence: { text: string; step?: number }[]
}

/** A test, a spec that failed as a whole, or a live session. `trace` and `screenshots` are keys of payloads. */
export interface Case extends Omit<TestResult, 'attempts' | 'occurrence'> {
  spec?: string
  attempts: (Attempt & { missing?: string })[]
  causes?: Cause[]
  /** Against the test's result before this run. */
  change?: 'new' | 'still' | 'fixed'
  /** Its latest results, the oldest first. */
  history?: { runId: string; state: string }[]
  lastPass?: { runId: string; startedAt: number; trace: string }
}

export interface Report {
  project: string
  /** The id of the case to open at first. */
  start?: string
  run: Omit<RunRecord, 'specs' | 'pid' | 'request' | 'trace'>
  counts: Counts
  cases: Case[]
}

export interface StepRow extends Omit<TraceEvent<'step'>, 'type'> {
  state: 'passed' | 'failed' | 'open'
  label: string
  durationMs?: number
  subject?: Subject
  result?: Json
  aliases?: string[]
  /** The assertions and other log entries during it. */
  notes?: string[]
}

export interface LogRow {
  t: number
  step?: number
  level: string
  text: string
  /** Where it was logged, the innermost frame first. */
  stack?: string[]
}

export interface RequestRow {
  n: number
  t: number
  step?: number
  method: string
  url: string
  kind: string
  /** `200`, `pending`, or why it failed. */
  outcome: string
  failed: boolean
  /** Made by the app's code or a navigation. */
  isCall: boolean
  alias?: string
  stubbed?: boolean
  size?: number
  answeredAt?: number
  durationMs?: number
  headers: Headers
  body?: Body
  responseHeaders?: Headers
  responseBody?: Body
}

export type Resource = Pick<TraceEvent<'resource'>, 'url' | 'mimeType' | 'blob'>

/** All that is needed to draw the page at any step. */
export interface Pages {
  captures: TraceEvent<'dom'>[]
  resources: Resource[]
}

export interface Trace extends Pages {
  start: number
  end: number
  origin?: string
  steps: StepRow[]
  log: LogRow[]
  requests: RequestRow[]
  failures: { step?: number; error: TestError }[]
  dropped: Record<string, number>
}

export interface SourceFile {
  lines: string[]
  /** Set when the file is newer than the run. */
  changed?: boolean
}

export const sourceKey = (file: string) => `source:${file}`
