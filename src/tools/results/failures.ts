import { whatSeparates } from '../../diagnose/across/flakes.ts'
import { roundsOf } from '../../diagnose/across/history.ts'
import { present } from '../../diagnose/diagnosis.ts'
import { diagnoseRun, groupByCause, type DiagnosedFailure } from '../../diagnose/run.ts'
import { storedEvents } from '../../diagnose/stored.ts'
import type { Store } from '../../store/store.ts'
import { plural } from '../../store/timeline/text.ts'
import { testKey, type RunRecord, type TestResult } from '../../trace/run.ts'
import { briefLine, docsOf, fullLines, headline, sameLine, smellLines, stepsLine, stepsUntilFailure } from './block.ts'
import { pageOf, type Paging } from './pages.ts'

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

/** The run's specs, with `diagnoses` on each test or spec that failed. */
export function withDiagnoses({ specs }: RunRecord, failures: DiagnosedFailure[]) {
  const byId = new Map(failures.map(({ id, diagnoses }) => [id, diagnoses]))
  const add = <T extends { failure?: string }>(item: T) =>
    byId.has(item.failure!) ? { ...item, diagnoses: byId.get(item.failure!) } : item
  return specs.map((spec) => ({ ...add(spec), tests: spec.tests.map(add) }))
}

export async function failureReport(
  store: Store,
  run: RunRecord,
  fresh: Set<TestResult>,
  paging: Paging & { call?: string },
) {
  const failures = diagnoseRun(store, run)
  const groups = groupByCause(failures)
  const flakes = flakesOf(store, run)
  const untold = new Map(flakes.map((flake) => [testKey(flake.spec, flake), flake]))
  const blocks: string[] = []
  for (const [index, group] of groups.entries()) {
    const failure = group[0]!
    const steps = index < IN_FULL ? stepsUntilFailure(store, failure) : []
    const { side = 'test' } = failure.diagnoses[0]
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
    blocks.push(present(lines).join('\n'))
  }
  const { shown, left, next } = pageOf(blocks, paging)

  const first = groups[blocks.length - left - shown.length]![0]!
  const ref = store.readState('used') === run.runId ? first.id : `${run.runId}:${first.id}`
  const { unrelated } = first.diagnoses[0]
  const shallow = failures.filter(({ isShallow }) => isShallow).length
  const more = [
    next && `${plural(left, 'more cause')}: ${paging.call ?? `results ${run.runId}`} ${next}`,
    `results ${ref}`,
    first.attempt?.trace && `dom ${ref}`,
    first.attempt?.trace &&
      `timeline ${ref}${unrelated ? ` (${plural(unrelated, 'unrelated problem')} left out)` : ''}`,
    failures.length > IN_FULL && `results ${run.runId} --state failed`,
    shallow && `${shallow} failures were judged by their error alone, for lack of time`,
    groups.length === 1 &&
      docsOf(first, stepsUntilFailure(store, first))[0]?.match(/^https:\/\/on\.cypress\.io\/[\w/-]+$/)?.[0],
  ]
  const causes = groups.map((group) => group.map(({ id }) => id))
  return {
    text: shown.join('\n\n'),
    more: present(more),
    json: {
      specs: withDiagnoses(run, failures),
      causes,
      flakes: flakes.length ? flakes : undefined,
    },
  }
}
