import { trackRecord } from '../../diagnose/across/history.ts'
import { diagnosisLines } from '../../diagnose/lines.ts'
import { present } from '../../diagnose/diagnosis.ts'
import { diagnoseFailure, type DiagnosedFailure } from '../../diagnose/run.ts'
import { diagnoseStored, passOf } from '../../diagnose/stored.ts'
import { differenceLine, differences, isBranch } from '../../diagnose/values.ts'
import type { Store } from '../../store/store.ts'
import { cutNote, ifStored, isCutShort, type Target } from '../../store/target.ts'
import { fullTitle, testKey, type RunRecord } from '../../trace/run.ts'
import { formatDuration, joinWords, plural } from '../../trace/text.ts'
import type { Reply } from '../reply.ts'
import { docsOf, headline, smellLines, stepsLine, stepsUntilFailure } from './block.ts'
import { withDiagnoses } from './failures.ts'
import { recordText } from './history.ts'

const MAX_MESSAGE = 2500
const MAX_DIFFERENCES = 60
/** As many as a diagnosis has told already. */
const TOLD_DIFFERENCES = 12

function moreDifferences({ error: { expected, actual } }: DiagnosedFailure): string[] {
  const rest = isBranch(expected) && isBranch(actual) ? differences(expected, actual).slice(TOLD_DIFFERENCES) : []
  const left = rest.length - MAX_DIFFERENCES
  return present([
    ...rest.slice(0, MAX_DIFFERENCES).map((each) => `differs ${differenceLine(each)}`),
    left > 0 && `and ${left} more: --json has both values`,
  ])
}

async function failureLines(store: Store, failure: DiagnosedFailure): Promise<string[]> {
  const { error, diagnoses } = failure
  const steps = stepsUntilFailure(store, failure)
  const message = error.message.replace(/\n\s*\n/g, '\n')
  const frames = diagnoses.flatMap(({ evidence }) => evidence.filter(({ codeFrame }) => codeFrame))
  const withoutFrames = diagnoses.map((each) => ({ ...each, evidence: each.evidence.map(({ text }) => ({ text })) }))
  const docs = docsOf(failure, steps)
  return present([
    headline(failure, steps),
    ...diagnosisLines(withoutFrames),
    ...moreDifferences(failure),
    ...(await smellLines(store, failure)),
    `error  ${error.name}: ${message.length > MAX_MESSAGE ? `${message.slice(0, MAX_MESSAGE)}… (--json has it whole)` : message}`,
    ...[error, ...frames].map(
      ({ source, codeFrame }) => source && codeFrame && `code   ${source.file}:${source.line}\n${codeFrame}`,
    ),
    !error.codeFrame && error.stack && `stack\n${error.stack.split('\n').slice(0, 6).join('\n')}`,
    stepsLine(steps, 12),
    docs.length && `docs   ${docs.join(' ')}`,
  ])
}

/** One test, or one spec that failed as a whole, in full. */
export async function detail(store: Store, target: Target): Promise<Reply> {
  const { run, test, attempt, ref } = target
  const spec = target.spec!
  const failure = !test || attempt?.state === 'failed' ? diagnoseFailure(store, { ...target, spec }) : undefined
  const attempts =
    test?.attempts.map(({ state, durationMs }, i) => `${i + 1} ${state} ${formatDuration(durationMs)}`) ?? []
  const record = test && trackRecord(store.history(testKey(spec.spec, test)))
  const lines = present([
    ...(failure
      ? await failureLines(store, failure)
      : [`${test!.id} ${fullTitle(test!)}   ${spec.spec}${test!.line ? `:${test!.line}` : ''}`]),
    attempts.length > 1 && `tries  ${attempts.join(' · ')}`,
    attempt?.screenshots?.length && `images ${attempt.screenshots.join(', ')}`,
    record && record.runs > 1 && `record ${recordText(record)}`,
  ])
  const state = test?.flaky ? 'flaky' : (test?.state ?? 'failed')
  const more = present([
    attempt?.trace && `timeline ${ref} · dom ${ref} · screenshot ${ref}`,
    failure && passOf(store, failure) && `results ${ref} --view compare`,
  ])
  return {
    parts: [
      [state.toUpperCase(), formatDuration((test ?? spec).durationMs), `run ${run.runId}`].join(' · '),
      { data: lines.join('\n') },
      state === 'skipped' && 'It did not run, because a hook failed.',
      more.length > 0 && `more   ${more.join(' · ')}`,
    ],
    json: {
      ...run,
      specs: withDiagnoses({ ...run, specs: [{ ...spec, tests: test ? [test] : [] }] }, present([failure])),
    },
  }
}

/** A live session has no tests, but its last failed step has a cause. */
export function liveReport(store: Store, run: RunRecord): Reply {
  const diagnoses = diagnoseStored(store, { run })
  const tests = store.lastRun('test')
  const events = run.trace ? ifStored(() => store.readTrace(run.runId, run.trace!)) : []
  const isWhole = events && !isCutShort(events) && !run.notes?.length && run.state !== 'crashed'
  const verdict = diagnoses.length ? 'Its last failed step:' : `No ${isWhole ? '' : 'stored '}step of it failed.`
  const unrelated = diagnoses[0]?.unrelated
  return {
    parts: [
      `${run.runId} is a live session. ${verdict}`,
      { data: diagnosisLines(diagnoses).join('\n') },
      ...(run.notes ?? []).map((note) => `note   ${note}`),
      events ? cutNote(events) : 'lost   its trace: it was pruned or is damaged',
      joinWords(
        'more   timeline',
        unrelated && `(${plural(unrelated, 'unrelated problem')} left out)`,
        tests && `· results ${tests.runId} (the last run of tests)`,
      ),
    ],
    json: { ...run, diagnoses },
  }
}
