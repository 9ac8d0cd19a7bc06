import { stripVTControlCharacters } from 'node:util'
import type { TestError } from '../trace/events.ts'
import type { TestResult } from '../trace/run.ts'
import type { ResolvedConfig } from './config-process/protocol.ts'
import type { Ledger } from './recording/ledger.ts'
import type { SpecRecorder } from './recording/spec.ts'

/** What Cypress gives `after:spec`. */
export interface SpecReport {
  error?: string | null
  stats: { passes: number; failures: number; pending: number; skipped: number }
  tests?: {
    title: string[]
    state: TestResult['state']
    duration?: number
    displayError?: string | null
    attempts?: { state: string }[]
  }[]
}

/** What the module API answers: its runs, or why there are none. */
export interface ModuleResult {
  runs: (SpecReport & { spec: { relative: string } })[]
  config: ResolvedConfig
  cypressVersion: string
  runUrl: string
  status: string
  message: string
  /** Cypress's exit code. */
  failures: number
}

/** Up to 14 the message says so. Later, a signal gives an exit code: 0 for SIGINT, else 128 and its number. */
export const wasKilled = ({ message = '', failures = 1 }: Partial<ModuleResult>) =>
  /killed with signal|unexpectedly/i.test(message) || failures === 0 || failures > 128

function errorFrom(display: string): TestError {
  const [, name = 'Error', message = display, stack] = /^(?:(\w*Error): )?([^]*?)(\n\s+at [^]*)?$/.exec(display)!
  return { name, message, stack: stack?.slice(1) }
}

export const compileError = (text: string): TestError => ({
  name: 'CompileError',
  message: stripVTControlCharacters(text)
    .replace(/^[^]*?(?:The error was:|Webpack Compilation Error)\s*(?:Error: Webpack Compilation Error\s*)?/, '')
    .replace(/\s*This occurred while Cypress was compiling[^]*/, '')
    .replace(/^Module build failed.*\n|^\s+at .*\n?/gm, '')
    .replace(/^resolve '[^]*/m, '')
    .trim(),
})

/** Cypress's own report has the last word. Where the page could not be observed, it is all there is. */
export function applyReport(recorder: SpecRecorder, ledger: Ledger, { error, stats, tests }: SpecReport): void {
  const { result } = recorder
  if (!recorder.isListed) {
    result.tests = (tests ?? []).map(({ title, state, duration = 0, displayError, attempts = [] }) => {
      const flaky = (state === 'passed' && attempts.some((each) => each.state === 'failed')) || undefined
      const ran = attempts.flatMap((each) => (each.state === 'passed' || each.state === 'failed' ? [each.state] : []))
      return {
        id: ledger.nextTestId(),
        failure: state === 'failed' || flaky ? ledger.nextFailureId() : undefined,
        title,
        state,
        flaky,
        durationMs: duration,
        attempts: ran.map((outcome, index) => {
          const isLast = index === ran.length - 1
          const failure = isLast && displayError ? errorFrom(displayError) : undefined
          return { state: outcome as 'passed' | 'failed', durationMs: isLast ? duration : 0, error: failure }
        }),
      }
    })
    result.flaky = result.tests.filter(({ flaky }) => flaky).length
  }
  if (error && !result.tests.some(({ state }) => state === 'failed')) {
    const isCompile = /error preparing this test file/.test(error)
    result.error = undefined
    recorder.failWhole(isCompile ? compileError(error) : errorFrom(stripVTControlCharacters(error)))
  }
  Object.assign(result, {
    passed: stats.passes,
    failed: stats.failures,
    pending: stats.pending,
    skipped: stats.skipped,
  })
  ledger.changed()
}
