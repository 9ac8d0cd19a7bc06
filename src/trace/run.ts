import type { Json, TestError } from './events.ts'

export interface Counts {
  passed: number
  failed: number
  /** Skipped on purpose, with `it.skip` or the like. */
  pending: number
  /** Not run because a hook failed. */
  skipped: number
  /** Failed, then passed. Also counted in `passed`. */
  flaky: number
}

export interface Attempt {
  state: 'passed' | 'failed' | 'pending'
  durationMs: number
  /** Absent when nothing could be recorded. */
  trace?: string
  error?: TestError
  /** Paths relative to the project. */
  screenshots?: string[]
}

export interface TestResult {
  /** `t1`, `t2`, … through the run. */
  id: string
  /** `f1`, `f2`, … through the run, for failed and flaky tests. */
  failure?: string
  /** The titles of its suites, then its own. */
  title: string[]
  /** Tells apart tests of one spec with the same title. Absent for the first of them. */
  occurrence?: number
  line?: number
  state: 'passed' | 'failed' | 'pending' | 'skipped'
  flaky?: boolean
  durationMs: number
  attempts: Attempt[]
}

export interface SpecResult extends Counts {
  /** Relative to the project, with forward slashes. */
  spec: string
  durationMs: number
  tests: TestResult[]
  /** Set, with `failure`, when the spec did not compile or load, or the browser died in it. */
  error?: TestError
  failure?: string
}

/** What `explore` found in an app. */
export interface Exploration {
  url: string
  findings: {
    kind: string
    title: string
    route: string
    detail?: string
    /** The `do` steps that show it again. */
    flow: string
    /** The step of the run's trace at which it was seen. */
    step?: number
    status?: 'new' | 'known'
  }[]
  /** The titles of earlier findings that are gone. */
  fixed?: string[]
  /** `tried` of a route's `controls` were used. */
  routes: { path: string; visited: boolean; controls: number; tried: number }[]
}

/** A run of specs, or a live session, which has no specs and one `trace`. */
export interface RunRecord {
  version: number
  runId: string
  kind: 'test' | 'live'
  state: 'running' | 'finished' | 'cancelled' | 'timed-out' | 'crashed'
  /** The process that writes it, while it runs. */
  pid?: number
  startedAt: number
  durationMs: number
  mode?: 'warm' | 'cold'
  cypressVersion?: string
  browser?: string
  baseUrl?: string
  /** The arguments of the call that made it. */
  request?: { [key: string]: Json }
  /** Short remarks for the reply, such as why it ran cold. */
  notes?: string[]
  /** Why it could not go on, such as a plugin that threw. `detail` is text from outside. */
  error?: { message: string; detail?: string }
  /** Set by `run --shard`: its place from 1, the specs that it was given, and how many all shards have together. */
  shard?: { index: number; total: number; specs: string[]; suiteSize?: number }
  /** Where Cypress Cloud has it, when it was recorded there. */
  cloud?: { url: string; number?: number }
  /** Why the run is not the whole suite, such as a shard missing from an import. Such a run is never a pass. */
  incomplete?: string
  /** The names of the archives that it came from. */
  importedFrom?: string[]
  specs: SpecResult[]
  trace?: string
  exploration?: Exploration
}

export const COUNT_NAMES = ['passed', 'failed', 'pending', 'skipped', 'flaky'] as const

export function totals(specs: readonly Counts[]): Counts {
  const sum = { passed: 0, failed: 0, pending: 0, skipped: 0, flaky: 0 }
  for (const spec of specs) for (const name of COUNT_NAMES) sum[name] += spec[name]
  return sum
}

export const attemptsOf = (run: RunRecord) =>
  run.specs.flatMap(({ tests }) => tests.flatMap(({ attempts }) => attempts))

export const lastFailedAttempt = (test?: TestResult) => test?.attempts.findLast(({ state }) => state === 'failed')

export const fullTitle = (test: Pick<TestResult, 'title'>) => test.title.join(' > ')

/** Names the same test in every run. */
export const testKey = (spec: string, test: Pick<TestResult, 'title' | 'occurrence'>) =>
  JSON.stringify([spec, test.title, test.occurrence ?? 0])
