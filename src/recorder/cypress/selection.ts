import type { Runnable, Suite } from './driver.ts'
import { plainTitle, type TestFilter } from './messages.ts'

export const testsOf = (suite: Suite): Runnable[] => [...suite.tests, ...suite.suites.flatMap(testsOf)]

/** For each test, how many before it have the same full title. */
export function occurrences(root: Suite): Map<Runnable, number> {
  const seen = new Map<string, number>()
  return new Map(
    testsOf(root).map((test) => {
      const title = JSON.stringify(test.titlePath())
      seen.set(title, (seen.get(title) ?? -1) + 1)
      return [test, seen.get(title)!]
    }),
  )
}

function select(all: Map<Runnable, number>, { text, places, tests }: TestFilter): Runnable[] {
  const atPlaces = places?.flatMap(({ titles, lines: [first, last] }) => {
    const named = [...all.keys()].filter((test) =>
      titles.every((pattern, depth) => new RegExp(pattern, 's').test(test.titlePath()[depth] ?? '\0')),
    )
    // Tests can share a title. The line is unknown without a source map.
    const there = named.filter(({ invocationDetails: { line = 0 } = {} }) => first <= line && line <= last)
    return there.length ? there : named
  })
  const wanted = tests && new Set(tests.map(({ title, occurrence = 0 }) => JSON.stringify([title, occurrence])))
  return [...all.keys()].filter(
    (test) =>
      (text === undefined || plainTitle(test.titlePath().join(' ')).includes(text)) &&
      (!atPlaces || atPlaces.includes(test)) &&
      (!wanted || wanted.has(JSON.stringify([test.titlePath(), all.get(test)]))),
  )
}

/** Takes out the tests that the filter does not name. One that it names runs even if another has `.only`. */
export function prune(root: Suite, all: Map<Runnable, number>, filter: TestFilter): void {
  const kept = new Set(select(all, filter))
  function keep(suite: Suite): boolean {
    suite.tests = suite.tests.filter((test) => kept.has(test))
    suite.suites = suite.suites.filter(keep)
    suite._onlyTests = suite._onlyTests.filter((test) => kept.has(test))
    suite._onlySuites = suite._onlySuites.filter((each) => suite.suites.includes(each))
    return suite.tests.length + suite.suites.length > 0
  }
  keep(root)
}
