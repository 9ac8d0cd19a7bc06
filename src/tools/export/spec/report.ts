import type { Draft } from '../../../explore/spec/draft.ts'
import { kindOf } from '../../../explore/spec/take.ts'
import type { Smell } from '../../../source/specs/lint.ts'
import { clip, plural } from '../../../trace/text.ts'
import type { Reply } from '../../reply.ts'
import { RUNS, type Trial } from './trial.ts'

/** A longer spec is read from its file. */
const MAX_SHOWN = 4000

export interface Export {
  file: string
  shown: string
  label: string
  text: string
  draft: Draft
  smells: Smell[]
  /** Or why it was not run. */
  trial: Trial | { why: string; detail?: string; wasAsked?: boolean }
}

function verdictOf({ trial, draft, smells }: Export): [state: string, words: string, exit: Reply['exit']] {
  if ('why' in trial) return ['UNVERIFIED', trial.why, trial.wasAsked ? 0 : 2]
  const { isGood, runs, error } = trial
  const how = `${RUNS} of ${RUNS} ${runs.at(-1)!.mode ?? 'warm'} runs`
  if (draft.plan.failing) {
    if (isGood) return ['REPRODUCED', `it failed on the fault in ${how}, and will fail until the app is repaired`, 0]
    return [
      'FAILED',
      error ? 'it fails, but not on the fault' : `it passed in run ${runs.length} of ${RUNS}, so it misses the fault`,
      1,
    ]
  }
  if (!isGood) return ['FAILED', `it failed in run ${runs.length} of ${RUNS}, and is kept for you to repair`, 1]
  const { actions } = draft
  const hasCheck = draft.plan.scenes.some(({ steps }) => steps.some((step) => kindOf(step) === 'check'))
  const isIdle = actions.length > 0 && !hasCheck && !actions.some(({ isChecked }) => isChecked)
  if (isIdle || smells.some(({ rule }) => rule === 'no-assertion'))
    return ['UNVERIFIED', 'it passes, but checks nothing that its actions do. Add an `expect` step', 1]
  return ['PASSED', how, 0]
}

export function specReport(result: Export): Reply {
  const { file, shown, label, text, draft, smells, trial } = result
  const { leftOut, tolerated, login } = draft.plan
  const [state, words, exit] = verdictOf(result)
  const { runs = [], error, detail } = trial as Partial<Trial> & { detail?: string }
  const variables = [...draft.variables]
  const last = runs.at(-1)?.runId
  const lastAction = draft.actions.at(-1)
  const unchecked = lastAction && !lastAction.isChecked && draft.plan.scenes.at(-1)!.action?.label === lastAction.label
  const evidence = [
    error && `error  ${error.source ? `line ${error.source.line}: ` : ''}${clip(error.message, 400)}`,
    detail,
    ...leftOut.map(({ step, why }) => `left   ${step}: ${why}`),
    ...draft.dropped.map((code) => `dropped ${code}`),
    unchecked && `unchecked ${lastAction.label}: no effect of it was seen`,
    ...tolerated.map((gist) => `throws ${gist}`),
    ...smells.map(({ line, message, fix }) => `lint   line ${line}: ${message}. ${fix}`),
  ]
  const gaps = [
    leftOut.length > 0 && `${plural(leftOut.length, 'step')} left out`,
    draft.dropped.length > 0 && `${plural(draft.dropped.length, 'check')} dropped for not holding in each run`,
    tolerated.length > 0 && `it ignores ${plural(tolerated.length, 'exception')} that the app throws`,
    login && !draft.usesSession && 'no cy.session: a step failed after the login was restored',
  ]
  return {
    exit,
    parts: [
      [`${state} ${shown} from ${label}: ${words}`, ...gaps].filter(Boolean).join(' · '),
      { data: evidence.filter(Boolean).join('\n') },
      variables.length > 0 &&
        `needs  ${variables.map((name) => `CYPRESS_${name}`).join(', ')} in the environment, or without CYPRESS_ in cypress.env.json`,
      text.length <= MAX_SHOWN
        ? { data: text.trimEnd() }
        : `code   ${plural(text.split('\n').length - 1, 'line')}, in the file`,
      error && `more   dom ${last} · timeline ${last}`,
    ],
    json: {
      written: true,
      file,
      state: state.toLowerCase(),
      runs: runs.map(({ runId }) => runId),
      error: error?.message ?? ('why' in trial ? trial.why : undefined),
      variables,
      leftOut,
      dropped: draft.dropped,
      tolerated,
      smells,
    },
  }
}
