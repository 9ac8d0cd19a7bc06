import type { SourceLocation } from '../trace/events.ts'

/** Stable names. docs/diagnosis.md has an example of each. */
export type Category =
  | 'selector-changed'
  | 'text-changed'
  | 'out-of-reach'
  | 'removed'
  | 'hidden'
  | 'covered'
  | 'disabled'
  | 'invalid-form'
  | 'detached'
  | 'ambiguous'
  | 'missing-option'
  | 'input-changed'
  | 'app-message'
  | 'request-failed'
  | 'request-pending'
  | 'request-blocked'
  | 'request-race'
  | 'request-repeated'
  | 'bad-response'
  | 'not-rendered'
  | 'alias-unmatched'
  | 'resource-missing'
  | 'socket-closed'
  | 'stub'
  | 'navigation'
  | 'exception'
  | 'logged-error'
  | 'values-differ'
  | 'frozen-clock'
  | 'too-early'
  | 'no-retry'
  | 'test-error'
  | 'leftover-state'
  | 'hook-failed'
  | 'server-down'
  | 'spec-error'
  | 'unknown'

/** One fact, and where the trace has it. Its text comes from the page or the test. */
export interface Evidence {
  text: string
  step?: number
  /** The request's number in the trace: 3 for `q3`. */
  request?: number
  /** The element's id in the stored DOM. */
  node?: number
  source?: SourceLocation
  codeFrame?: string
}

export interface Diagnosis {
  category: Category
  confidence: 'high' | 'medium' | 'low'
  /** What most likely needs the fix. Absent when the trace does not tell. */
  side?: 'app' | 'test' | 'environment'
  summary: string
  evidence: Evidence[]
  /** Equal for failures that have the same cause. */
  key: string
  /** On the first diagnosis: how many errors, warnings and failed requests were judged to be noise. */
  unrelated?: number
}

export type Maybe<T> = T | false | undefined | null | '' | 0

/** What a rule proposes. */
export interface Finding extends Pick<Diagnosis, 'category' | 'side' | 'summary'> {
  /** From 0 to 1. Findings compete by it, and it gives the confidence. */
  score: number
  evidence?: Maybe<Evidence>[]
  key?: string
  /** Plainly true, whatever brought it about, so it is told beside a better finding too. */
  certain?: boolean
  /** Where the trace has what the summary says. */
  at?: Omit<Evidence, 'text'>
}

export const present = <T>(items: Maybe<T>[]) => items.filter((item): item is T => !!item)
