// What a cold Cypress passes to the project's handlers, made for a warm run.
import { basename, extname, join, normalize, posix } from 'node:path'
import { totals, type SpecResult } from '../../trace/run.ts'
import type { RunDetails } from '../recording/ledger.ts'
import type { Launch } from '../launch.ts'

/** The folder that the specs have in common, which Cypress leaves out of the names of screenshots. */
export function commonRoot(specs: string[]): string {
  let dir = posix.dirname(specs[0] ?? '.')
  while (!/^\.\.?$/.test(dir) && !specs.every((spec) => spec.startsWith(`${dir}/`))) dir = posix.dirname(dir)
  return dir
}

export function specObject({ root, testingType }: Launch, spec: string, common: string) {
  const baseName = basename(spec)
  const fileExtension = extname(spec)
  const specFileExtension = /\.(?:spec|test|cy)\.\w+$|[-_](?:spec|test)\.\w+$/.exec(baseName)?.[0] ?? fileExtension
  return {
    name: spec,
    relative: normalize(spec),
    absolute: join(root, spec).replaceAll('\\', '/'),
    baseName,
    fileName: baseName.slice(0, -specFileExtension.length),
    fileExtension,
    specFileExtension,
    specType: testingType === 'e2e' ? 'integration' : 'component',
    relativeToCommonRoot: posix.relative(common, spec),
  }
}

export type SpecObject = ReturnType<typeof specObject>

export const publicSpec = ({ absolute, fileExtension, fileName, baseName, relative }: SpecObject) => ({
  absolute,
  fileExtension,
  fileName,
  name: baseName,
  relative,
})

export function specReport(
  spec: SpecObject,
  result: SpecResult,
  startedAt: number,
  reporter: string,
  screenshots: object[],
) {
  const { passed: passes, failed: failures, pending, skipped, durationMs: duration, tests, error } = result
  const [start, end] = [startedAt, startedAt + duration].map((time) => new Date(time).toISOString())
  const suites = new Set(
    tests.flatMap(({ title }) => title.slice(0, -1).map((_, depth) => title.slice(0, depth + 1).join('\0'))),
  ).size
  return {
    error: error && !tests.length ? error.message : null,
    reporter,
    reporterStats: { suites, tests: tests.length - skipped, passes, pending, failures, start, end, duration },
    screenshots,
    spec: publicSpec(spec),
    stats: {
      duration,
      endedAt: end,
      failures,
      passes,
      pending,
      skipped,
      startedAt: start,
      suites,
      tests: tests.length,
    },
    tests: tests.map(({ title, state, durationMs, attempts }) => {
      const last = state === 'failed' ? attempts.at(-1)?.error : undefined
      return {
        attempts: attempts.length ? attempts.map((each) => ({ state: each.state })) : [{ state }],
        displayError: last ? [`${last.name}: ${last.message}`, last.stack ?? []].flat().join('\n') : null,
        duration: durationMs,
        state,
        title,
      }
    }),
    video: null,
  }
}

export function runReport(details: RunDetails, runs: ReturnType<typeof specReport>[], results: SpecResult[]) {
  const { browser, cypressVersion, config, system } = details as RunDetails & { config: object; system?: object }
  const { passed, failed, pending, skipped } = totals(results)
  const sum = (name: 'duration' | 'suites' | 'tests') => runs.reduce((total, { stats }) => total + stats[name], 0)
  return {
    browserName: browser?.name,
    browserPath: browser?.path,
    browserVersion: browser?.version,
    config,
    cypressVersion,
    endedTestsAt: runs.at(-1)?.stats.endedAt,
    ...system,
    runs,
    startedTestsAt: runs[0]?.stats.startedAt,
    totalDuration: sum('duration'),
    totalFailed: failed,
    totalPassed: passed,
    totalPending: pending,
    totalSkipped: skipped,
    totalSuites: sum('suites'),
    totalTests: sum('tests'),
  }
}
