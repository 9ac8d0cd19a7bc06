import { groupProblems } from '../store/timeline/digest.ts'
import { eventsOf } from '../store/timeline/steps.ts'
import type { TestError, TraceEvent } from '../trace/events.ts'
import { estimateTokens } from '../trace/tokens.ts'
import { passEvidence, renamedSincePass } from './across/since-pass.ts'
import { unmatchedAlias } from './causes/alias.ts'
import { missingOption, severalMatches, wrongMatch } from './causes/ambiguous.ts'
import { loggedErrors, uncaught } from './causes/app-error.ts'
import { appMessage } from './causes/app-message.ts'
import { failedHook, fromError, refusedCommand } from './causes/command.ts'
import { covered } from './causes/covered.ts'
import { detached } from './causes/detached.ts'
import { disabled, forcedAction, inputChanged, invalidForm } from './causes/form.ts'
import { hidden } from './causes/hidden.ts'
import { leftoverState } from './causes/leftover-state.ts'
import { navigation } from './causes/navigation.ts'
import { nearSelector } from './causes/near-selector.ts'
import { nearText } from './causes/near-text.ts'
import { outOfReach } from './causes/out-of-reach.ts'
import { removed } from './causes/removed.ts'
import { requestFaults } from './causes/request.ts'
import { race, repeatedRead, repeatedWrite, tellingResponse } from './causes/responses.ts'
import { closedSockets } from './causes/socket.ts'
import { frozenClock, noRetry } from './causes/timing.ts'
import { actedTooEarly, stillMoving } from './causes/too-early.ts'
import { toggledOff } from './causes/toggled-off.ts'
import { valuesDiffer } from './causes/values-differ.ts'
import { present, type Diagnosis, type Evidence, type Finding } from './diagnosis.ts'
import { factsOf } from './facts.ts'
import { gist } from './message.ts'
import { Scene, type DiagnoseOptions } from './scene/scene.ts'

type Rule = (scene: Scene) => Finding | Finding[] | undefined

/** Of two findings with one score, the earlier rule's wins. */
const RULES: Rule[] = [
  ({ error }) => fromError(error),
  uncaught,
  refusedCommand,
  unmatchedAlias,
  outOfReach,
  renamedSincePass,
  nearSelector,
  nearText,
  removed,
  hidden,
  covered,
  disabled,
  forcedAction,
  invalidForm,
  inputChanged,
  toggledOff,
  detached,
  severalMatches,
  wrongMatch,
  missingOption,
  valuesDiffer,
  requestFaults,
  loggedErrors,
  closedSockets,
  navigation,
  race,
  repeatedWrite,
  repeatedRead,
  tellingResponse,
  frozenClock,
  noRetry,
  actedTooEarly,
  stillMoving,
  leftoverState,
  appMessage,
]

const SCORES = { high: 0.75, medium: 0.5, low: 0.36, second: 0.6 }
const MAX_DIAGNOSES = 3
/** How many tokens of summaries and evidence a failure gets before no more facts are added. */
const ROOM = { confident: 150, unsure: 290 }

/** A rule that trips over an odd trace must not take the verdict or the other rules with it. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work()
  } catch (error) {
    if (process.env.CYSCOPE_STRICT) throw error
  }
}

const evidenceOnly = ({ text, step, request, node, source }: Evidence) => ({ text, step, request, node, source })

function toDiagnosis({ category, side, summary, score, evidence = [], key, at }: Finding): Diagnosis {
  const confidence = score >= SCORES.high ? 'high' : score >= SCORES.medium ? 'medium' : 'low'
  const own = at && Object.values(at).some((value) => value !== undefined) ? [{ ...at, text: summary }] : []
  return {
    category,
    confidence,
    side,
    summary,
    evidence: [...own, ...present(evidence)].map(evidenceOnly),
    key: key ?? summary.replace(/\bstep \d+/g, ''),
  }
}

const unknown = (error: TestError): Finding => ({
  category: 'unknown',
  score: 0,
  summary: 'no rule explains it',
  key: gist(error),
})

/** The best finding, and those that add to it: other strong ones, and plain facts about the subject. */
function choose(findings: Finding[]): Finding[] {
  const [best, ...rest] = findings
    .filter(({ score, certain }) => certain || score >= SCORES.low)
    .sort((a, b) => b.score - a.score)
  if (!best) return []
  const chosen = [best]
  const requestsOf = ({ at, evidence = [] }: Finding) => present([at, ...evidence].map((each) => each && each.request))
  for (const finding of rest) {
    const isRival =
      finding.score >= Math.max(SCORES.second, best.score - 0.2) ||
      (best.score < SCORES.second && best.side !== 'test' && finding.score >= best.score - 0.08 && finding.score > 0.46)
    const isTold = chosen.some(
      (each) =>
        each.key === (finding.key ?? 0) || (!!finding.at?.request && requestsOf(each).includes(finding.at.request)),
    )
    if ((isRival || finding.certain) && !isTold && chosen.length < MAX_DIAGNOSES) chosen.push(finding)
  }
  return chosen
}

function addFacts(diagnoses: Diagnosis[], facts: Iterable<Evidence>, room: number): void {
  const [first] = diagnoses as [Diagnosis]
  const told = () =>
    diagnoses
      .flatMap(({ summary, evidence }) => [...new Set([summary, ...evidence.map(({ text }) => text)])])
      .join('\n')
  for (const fact of facts) {
    const text = told()
    const left = room - estimateTokens(text)
    if (left < 15) return
    const quoted = /^(?:on screen|subject): .*?("[^"]{8,}")$/.exec(fact.text)?.[1]
    const isTold =
      text.includes(quoted ?? fact.text) ||
      (!!fact.request && diagnoses.some(({ evidence }) => evidence.some(({ request }) => request === fact.request)))
    if (!isTold && estimateTokens(fact.text) < left + 40) first.evidence.push(evidenceOnly(fact))
  }
}

/** The diagnoses of an error that has no trace. */
export function diagnoseError(error: TestError): Diagnosis[] {
  return present([fromError(error) ?? unknown(error), failedHook({ error })]).map(toDiagnosis)
}

/**
 * Why a trace's test or live step failed, the most likely cause first. The first also holds the facts around
 * the failure, and is `unknown` when no rule applies. Empty when nothing failed.
 */
export function diagnose(events: readonly TraceEvent[], options: DiagnoseOptions = {}): Diagnosis[] {
  const failures = eventsOf(events, 'failure')
  const isLive = events.some((event) => event.type === 'start' && event.source === 'live')
  const failure =
    failures.findLast(({ error }) => error.message === options.error?.message) ?? failures.at(isLive ? -1 : 0)
  if (!failure) return options.error ? diagnoseError(options.error) : []
  const scene = attempt(() => new Scene(events, options, failure))
  if (!scene) return diagnoseError(failure.error)

  const chosen = choose(RULES.flatMap((rule) => attempt(() => rule(scene)) ?? []))
  const diagnoses = present([...(chosen.length ? chosen : [unknown(scene.error)]), failedHook(scene)]).map(toDiagnosis)
  const [first] = diagnoses as [Diagnosis]
  const isConfident = first.confidence === 'high'
  attempt(() => addFacts(diagnoses, passEvidence(scene, isConfident), ROOM.unsure))
  attempt(() => addFacts(diagnoses, factsOf(scene, first.confidence), isConfident ? ROOM.confident : ROOM.unsure))

  const named = chosen.filter(({ category }) =>
    /^(?:request-|resource|exception|logged|socket|server|leftover|stub)/.test(category),
  )
  first.unrelated = Math.max(0, groupProblems(scene.entries).length - named.length)
  return diagnoses
}
