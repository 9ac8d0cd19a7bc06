import { whatSeparates } from '../../diagnose/across/flakes.ts'
import { roundsOf } from '../../diagnose/across/history.ts'
import { present } from '../../diagnose/diagnosis.ts'
import { diagnoseRun, groupByCause } from '../../diagnose/run.ts'
import { storedEvents, type Sources } from '../../diagnose/stored.ts'
import type { Store } from '../../store/store.ts'
import { testKey, type RunRecord, type TestResult } from '../../trace/run.ts'
import { briefLine, docsOf, fullLines, headline, sameLine, smellLines, stepsLine, stepsUntilFailure } from './block.ts'

/** The first causes are told with their evidence, and the rest in a line each. */
const IN_FULL = 5
/** Of each outcome, the attempts of a repeated test that are compared. */
const MAX_COMPARED = 20

/** For each test that `--repeat` saw both fail and pass: how often, and what separates the two. */
function flakesOf(store: Store, run: RunRecord) {
  return [...roundsOf(run)].flatMap(([, { spec, rounds }]) => {
    const failed = rounds.filter(({ failure }) => failure).length
    if (rounds.length < 2 || !failed) return []
    const attempts = rounds.flatMap((test) => test.attempts)
    const traces = (state: string) =>
      present(
        attempts
          .filter((each) => each.state === state)
          .slice(0, MAX_COMPARED)
          .map(({ trace }) => storedEvents(store, run, trace)),
      )
    const hasPass = attempts.some(({ state }) => state === 'passed')
    const separators = hasPass ? whatSeparates(traces('failed'), traces('passed')).slice(0, 3) : []
    const { title, occurrence } = rounds[0]!
    return { spec, title, occurrence, rounds: rounds.length, failed, hasPass, separators }
  })
}

function flakeLines({ rounds, failed, hasPass, separators }: ReturnType<typeof flakesOf>[number]): string[] {
  if (!hasPass) return [`flake  no: it failed in all ${rounds} rounds`]
  const apart = separators.length
    ? separators
    : ['no request, order of answers or warning separates them from the passes']
  return [
    `flake  failed in ${failed} of ${rounds} rounds (${Math.round((100 * failed) / rounds)}%)`,
    ...apart.map((line) => `  ${line}`),
  ]
}

export type Causes = Awaited<ReturnType<typeof causesOf>>['causes']

/** A run's failures by cause, each with its text, as plain data. `sources` are the project's files that it took. */
export async function causesOf(store: Store, run: RunRecord, fresh: Set<TestResult>) {
  const read: Sources = new Map()
  const failures = diagnoseRun(store, run, { sources: read })
  const flakes = flakesOf(store, run)
  const untold = new Map(flakes.map((flake) => [testKey(flake.spec, flake), flake]))
  const byCause = groupByCause(failures)
  const groups = []
  for (const [index, group] of byCause.entries()) {
    const failure = group[0]!
    const steps = index < IN_FULL ? stepsUntilFailure(store, failure) : []
    const { side = 'test', unrelated } = failure.diagnoses[0]
    const key = failure.test ? testKey(failure.spec.spec, failure.test) : ''
    const flake = untold.get(key)
    untold.delete(key)
    const lines = [
      headline(failure, steps, fresh.has(failure.test!)),
      ...(index < IN_FULL ? fullLines(failure) : [briefLine(failure)]),
      ...(index < IN_FULL && side === 'test' ? await smellLines(store, failure) : []),
      ...(flake ? flakeLines(flake) : []),
      steps.length > 1 && stepsLine(steps, 4),
      sameLine(group),
    ]
    const text = present(lines).join('\n')
    groups.push({ ids: group.map(({ id }) => id), text, hasTrace: !!failure.attempt?.trace, unrelated })
  }

  const only = byCause.length === 1 ? byCause[0]![0] : undefined
  const causes = {
    groups,
    failures: failures.map(({ id, diagnoses }) => ({ id, diagnoses })),
    flakes,
    hasBrief: failures.length > IN_FULL,
    shallow: failures.filter(({ isShallow }) => isShallow).length,
    docsUrl:
      only && docsOf(only, stepsUntilFailure(store, only))[0]?.match(/^https:\/\/on\.cypress\.io\/[\w/-]+$/)?.[0],
  }
  const shown = failures.flatMap(({ error, diagnoses }) => [error, ...diagnoses.flatMap(({ evidence }) => evidence)])
  return { causes, sources: [...read.keys(), ...present(shown.map(({ source }) => source?.file))] }
}
