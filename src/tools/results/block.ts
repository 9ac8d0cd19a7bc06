import { causeText, diagnosisLines } from '../../diagnose/lines.ts'
import { gist } from '../../diagnose/message.ts'
import type { DiagnosedFailure } from '../../diagnose/run.ts'
import { storedEvents } from '../../diagnose/stored.ts'
import { isBranch } from '../../diagnose/values.ts'
import { readProjectFile } from '../../platform/source-files.ts'
import type { Store } from '../../store/store.ts'
import { stepsOf, type Step } from '../../store/timeline/steps.ts'
import { fullTitle } from '../../trace/run.ts'
import { clip, joinWords } from '../../trace/text.ts'
import { docsUrlOf } from '../help/docs-url.ts'

export function stepsUntilFailure(store: Store, { run, attempt }: DiagnosedFailure): Step[] {
  const steps = stepsOf(storedEvents(store, run, attempt?.trace) ?? [])
  const unfinished = steps.findIndex(({ state }) => state !== 'passed')
  if (unfinished < 0) return steps
  const end = Math.max(
    unfinished,
    steps.findIndex(({ state }) => state === 'failed'),
  )
  return steps.slice(0, end + 1)
}

const isUnlogged = ({ args }: Step) => args.some((arg) => isBranch(arg) && 'log' in arg && arg.log === false)

/** What a plugin does behind the test's back: it passed, and Cypress's own log shows nothing of it. */
const isPlumbing = (chain: Step[]) =>
  chain.some(isUnlogged) && chain.every((step) => step.state === 'passed' && (isUnlogged(step) || step.name === 'then'))

function chainsOf(steps: Step[]): Step[][] {
  const chains: Step[][] = []
  for (const step of steps) {
    if (step.chain !== undefined && step.chain === chains.at(-1)?.[0]!.chain) chains.at(-1)!.push(step)
    else chains.push([step])
  }
  return chains
}

/** The last few chains of commands, each under the number of its last step. */
export function stepsLine(steps: Step[], count: number): string | undefined {
  const chains = chainsOf(steps).filter((chain) => !isPlumbing(chain))
  if (!chains.length) return undefined
  const shown = chains.slice(-count).map((chain) => {
    const { n, state } = chain.at(-1)!
    const labels = chain.slice(-3).map(({ label }) => clip(label, 50))
    return joinWords(n, state === 'failed' && '✗', labels.join(' .'))
  })
  return `steps  ${[...(chains.length > count ? ['…'] : []), ...shown].join(' · ')}`
}

export function headline({ id, spec, test, error }: DiagnosedFailure, steps: Step[], isNew = false): string {
  const line = [error.source, steps.at(-1)?.source].find((source) => source?.file === spec.spec)?.line ?? test?.line
  const marks = joinWords(isNew && '(new)', test?.flaky && `(flaky: passed on attempt ${test.attempts.length})`)
  return `${joinWords(id, test && clip(fullTitle(test), 200), marks)}   ${spec.spec}${line ? `:${line}` : ''}`
}

/** The docs of the commands that an error names, or else of the one that failed. */
export function docsOf({ error }: DiagnosedFailure, steps: Step[]): string[] {
  const named = [...error.message.split('\n', 1)[0]!.matchAll(/\bcy\.(\w+)\(/g)].map((match) => match[1]!)
  const commands =
    named.length || error.message.includes('uncaught-exception')
      ? named
      : steps
          .slice(-1)
          .filter(({ state }) => state === 'failed')
          .map(({ name }) => name)
  return [...new Set([...commands.map(docsUrlOf), error.docsUrl].filter((url) => url !== undefined))]
}

/** Spares most specs the parser, which takes longer to load than the diagnosis takes. */
const MAY_SMELL =
  /\.wait\(\s*\w|\bawait\b|\.(?:select|eq|xpath)\(|\.(?:get|find|filter|children|closest)\((?!['"`](?:@|\[[^\]]*\]['"`]))/

/** The habits of the spec that can explain the failure. */
export async function smellLines(store: Store, { error: { source, message } }: DiagnosedFailure): Promise<string[]> {
  const text = source && readProjectFile(store.root, source.file)
  if (!text || !MAY_SMELL.test(text)) return []
  const { lintSpec, smellsBehind } = await import('../../source/specs/lint.ts')
  try {
    const smells = smellsBehind(lintSpec(text, source.file), source.line, message).slice(0, 2)
    return smells.map(
      ({ line, message: what, fix }) => `smell  line ${line}: ${clip(store.redactSource(what), 160)}. ${fix}`,
    )
  } catch {
    // It has been edited since, and does not parse.
    return []
  }
}

const NAMED_OTHERS = 3
const LISTED_OTHERS = 20

/** The other failures of a group. */
export function sameLine([first, ...others]: DiagnosedFailure[]): string | undefined {
  if (!others.length) return undefined
  const isOtherTest = ({ test }: DiagnosedFailure) => test && first!.test && fullTitle(test) !== fullTitle(first!.test)
  const names = others
    .slice(0, LISTED_OTHERS)
    .map((each, index) =>
      joinWords(each.id, index < NAMED_OTHERS && isOtherTest(each) && clip(each.test!.title.at(-1)!, 60)),
    )
  return `same   ${others.length} more: ${names.join(', ')}${others.length > LISTED_OTHERS ? ', …' : ''}`
}

/** The error, unless the cause says the same. */
function errorLine({ error, diagnoses: [best] }: DiagnosedFailure): string | false {
  const text = gist(error)
  return !best.summary.startsWith(text.replace(/…$/, '')) && `error  ${text}`
}

export const fullLines = (failure: DiagnosedFailure) => [errorLine(failure), ...diagnosisLines(failure.diagnoses)]

export function briefLine({ error, diagnoses: [best] }: DiagnosedFailure): string {
  return best.category === 'unknown'
    ? `error  ${gist(error, 160)}`
    : diagnosisLines([{ ...best, summary: clip(best.summary, 190) }])[0]!
}

export const briefCause = ({ error, diagnoses: [best] }: DiagnosedFailure) =>
  clip(best.category === 'unknown' ? gist(error) : causeText(best), 120)
