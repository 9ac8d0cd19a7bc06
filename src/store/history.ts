import { createHash } from 'node:crypto'
import { join } from 'node:path'
import { testKey, type RunRecord, type SpecResult, type TestResult } from '../trace/run.ts'
import { ageOf, namesIn, readJson, remove, replaceFile } from './files.ts'

export interface HistoryEntry {
  runId: string
  startedAt: number
  state: TestResult['state']
  flaky?: boolean
  durationMs: number
}

interface SpecHistory {
  spec: string
  /** Of its latest run with no test filtered out. */
  durationMs?: number
  /** By `testKey`, the test that ran last first. `lastPass` is a run's id. */
  tests: Record<string, { entries: HistoryEntry[]; lastPass?: string }>
}

const ENTRIES_PER_TEST = 30
/** How many renamed, removed or filtered-out tests of a spec are remembered. */
const ABSENT_TESTS = 500
export const FORGET_AFTER_MS = 90 * 24 * 3600 * 1000

const specOf = (key: string) => /^\["((?:[^"\\]|\\.)*)"/.exec(key)?.[1]

export const passingAttempt = (test: TestResult) =>
  test.state === 'passed' ? test.attempts.findLast(({ state, trace }) => state === 'passed' && trace) : undefined

/** Each test's latest results, which outlive their runs. A file per spec, so that a rerun rewrites little. */
export class History {
  constructor(private readonly dir: string) {}

  #file = (spec: string) => join(this.dir, `${createHash('sha256').update(spec).digest('hex').slice(0, 20)}.json`)

  #read(file: string): SpecHistory | undefined {
    const history = readJson<SpecHistory>(file)
    return history?.tests && history
  }

  ofSpec(spec: string): SpecHistory['tests'] {
    return this.#read(this.#file(spec))?.tests ?? {}
  }

  ofTest(key: string): SpecHistory['tests'][string] | undefined {
    return this.ofSpec(JSON.parse(`"${specOf(key) ?? ''}"`))[key]
  }

  all(): SpecHistory[] {
    return namesIn(this.dir).flatMap((name) => (name.endsWith('.json') && this.#read(join(this.dir, name))) || [])
  }

  add(run: RunRecord): void {
    for (const spec of run.specs) this.#addSpec(run, spec)
  }

  #addSpec(run: RunRecord, { spec, tests, durationMs, error }: SpecResult): void {
    const before = this.#read(this.#file(spec))
    const updated: SpecHistory['tests'] = {}
    for (const test of tests) {
      const key = testKey(spec, test)
      const { entries = [], lastPass } = updated[key] ?? before?.tests[key] ?? {}
      const { state, flaky, durationMs } = test
      const entry = { runId: run.runId, startedAt: run.startedAt, state, ...(flaky && { flaky }), durationMs }
      updated[key] = {
        // An archive that is imported again is no new result.
        entries: [entry, ...entries.filter((old) => !run.importedFrom || old.startedAt !== run.startedAt)].slice(
          0,
          ENTRIES_PER_TEST,
        ),
        lastPass: passingAttempt(test) ? run.runId : lastPass,
      }
    }
    const absent = Object.entries(before?.tests ?? {}).filter(([key]) => !updated[key])
    const isWhole = run.state === 'finished' && !error && !isFiltered(run)
    const history: SpecHistory = {
      spec,
      durationMs: isWhole ? durationMs : before?.durationMs,
      tests: { ...updated, ...Object.fromEntries(absent.slice(0, ABSENT_TESTS)) },
    }
    replaceFile(this.#file(spec), JSON.stringify(history))
  }

  forgetOldSpecs(): void {
    for (const file of namesIn(this.dir).map((name) => join(this.dir, name))) {
      if (ageOf(file) > FORGET_AFTER_MS) remove(file)
    }
  }
}

/** Whether it was asked to leave some tests of its specs out. */
export const isFiltered = ({ request = {} }: RunRecord) =>
  Boolean(request.test || request.failed) || [request.specs].flat().some((spec) => /:\d+$/.test(String(spec)))
