import { Store } from '../../src/store/store.ts'

export const consoleEvent = (text) => ({ type: 'console', t: 1, level: 'log', text })

/**
 * Stores a run as a source would, from `{ spec: { title: outcome } }`. An outcome is a test's state or `flaky`.
 * Each attempt's trace has one console line that names it. `edit` gets the writer before the run ends.
 */
export function storeRun(root, specs, edit = () => {}) {
  const writer = new Store(root).createRun('test')
  const ids = { t: 0, f: 0 }
  for (const [spec, outcomes] of Object.entries(specs)) {
    const result = { spec, durationMs: 1000, passed: 0, failed: 0, pending: 0, skipped: 0, flaky: 0, tests: [] }
    for (const [title, outcome] of Object.entries(outcomes)) {
      const states = { flaky: ['failed', 'passed'], skipped: [], pending: [] }[outcome] ?? [outcome]
      const attempts = states.map((state) => {
        const trace = writer.openTrace()
        trace.write(consoleEvent(`${title} ${state}`))
        trace.close()
        const error = state === 'failed' ? { name: 'AssertionError', message: `${title} broke` } : undefined
        return { state, durationMs: 5, trace: trace.id, error }
      })
      const flaky = outcome === 'flaky' || undefined
      const state = flaky ? 'passed' : outcome
      const failure = states[0] === 'failed' ? `f${++ids.f}` : undefined
      result.tests.push({
        id: `t${++ids.t}`,
        failure,
        title: title.split(' > '),
        state,
        flaky,
        durationMs: 5,
        attempts,
      })
      result[state]++
      if (flaky) result.flaky++
    }
    writer.record.specs.push(result)
  }
  edit(writer)
  writer.finish('finished')
  return writer.record
}
