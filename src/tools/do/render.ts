import type { Diagnosis } from '../../diagnose/diagnosis.ts'
import { causeText } from '../../diagnose/lines.ts'
import type { LiveResult } from '../../live/sessions.ts'
import { faultLines, grouped, isApiCall, originOf, requestLine } from '../../steps/describe.ts'
import { formatStep } from '../../steps/grammar/format.ts'
import type { Effects, Outcome } from '../../steps/step.ts'
import { clip, joinWords, plural, shortUrl } from '../../trace/text.ts'
import type { Reply } from '../reply.ts'

/** In a longer call, the steps with nothing to say share a line. */
const MAX_LISTED_STEPS = 30
const SHOWN = { added: 3, requests: 3 }

function changeWords({ added, removed, count }: Effects['changes']): string[] {
  const show = (sign: string, line: string) =>
    sign + (/^[\p{L}\d]+$/u.test(line) ? clip(line, 60) : JSON.stringify(clip(line, 60)))
  const words = [
    ...added.slice(0, SHOWN.added).map((line) => show('+', line)),
    ...removed.slice(0, added.length > 0 ? 0 : SHOWN.added).map((line) => show('-', line)),
  ]
  const rest = count - words.length - Math.min(added.length, removed.length, SHOWN.added)
  return rest > 0 ? [...words, `(${rest} more lines changed)`] : words
}

function navigationWords({ step, effects }: Outcome, origin: string): string[] {
  const { url, title, loaded } = effects!.navigation!
  const asked = step.verb === 'open' ? step.args[0]!.replace(/\/$/, '') : undefined
  const isAsExpected =
    step.verb === 'reload' ||
    (asked !== undefined && url.replace(/\/$/, '').endsWith(asked) && !url.includes('?') === !asked.includes('?'))
  return [
    isAsExpected ? '' : `→ ${clip(shortUrl(url, origin), 150)}`,
    loaded && title ? JSON.stringify(clip(title, 60)) : '',
  ]
}

function effectWords(outcome: Outcome, origin: string): string[] {
  const { requests, notices, navigation, changes } = outcome.effects!
  const calls = requests.filter(
    (request) => !request.failed && !request.ignored && (isApiCall(request) || request.open),
  )
  return [
    ...(navigation ? navigationWords(outcome, origin) : []),
    grouped(
      calls.map((request) => requestLine(request, origin)),
      SHOWN.requests,
    ).join(', '),
    ...grouped(
      notices.map((notice) => clip(notice, 200)),
      3,
    ),
    ...changeWords(changes),
  ]
}

function linesOf(outcome: Outcome, origin: string, shownBelow: Set<string>): string[] {
  const { step, note, output, value, effects } = outcome
  const isLong = typeof value === 'string' && value.includes('\n')
  const said = joinWords(
    note,
    value !== undefined && !isLong && JSON.stringify(value),
    ...(effects ? effectWords(outcome, origin) : []),
  )
  const faults = effects ? faultLines(effects, origin).filter((line) => !shownBelow.has(line)) : []
  const below = isLong ? value : output

  return [joinWords(step.verb.split(' ')[0], said), ...faults.map((line) => `  ! ${line}`), ...(below ? [below] : [])]
}

function passedLines(passed: Outcome[], origin: string, shownBelow: Set<string>): string[] {
  const isWorthALine = ({ effects, output, value }: Outcome, index: number) =>
    passed.length <= MAX_LISTED_STEPS ||
    index >= passed.length - 5 ||
    output ||
    value !== undefined ||
    (effects && faultLines(effects, origin).length > 0)
  const lines: string[] = []
  let skipped = 0
  for (const [index, outcome] of passed.entries()) {
    if (!isWorthALine(outcome, index)) {
      skipped++
      continue
    }
    if (skipped > 0) lines.push(`(${plural(skipped, 'step')} passed)`)
    skipped = 0
    lines.push(...linesOf(outcome, origin, shownBelow))
  }
  return lines
}

function failureLines({ step, failure, effects }: Outcome, { url }: LiveResult, origin: string): string[] {
  const faults = effects ? faultLines(effects, origin) : []
  const evidence = [...new Set([...failure!.evidence, ...faults])]
  const open = effects?.requests.filter((request) => request.open).map((request) => requestLine(request, origin)) ?? []
  return [
    joinWords('step ', clip(formatStep(step), 300), step.origin && `(${step.origin})`),
    `error ${clip(failure!.message, 600)}`,
    ...[...evidence, ...grouped(open, 3)].map((line) => `  ${line}`),
    ...(url ? [`page  ${clip(url, 200)}`] : []),
  ]
}

/** The step's own error has the facts about its target, so a guess or one of these causes would add only words. */
const SAID_BY_ERROR = new Set(['ambiguous', 'covered', 'missing-option'])
const causeLines = ([best]: Diagnosis[]) =>
  best && best.confidence !== 'low' && !SAID_BY_ERROR.has(best.category) ? [`cause ${causeText(best)}`] : []

export function renderResult(result: LiveResult, total: number, diagnoses: Diagnosis[] = []): Reply {
  const { outcomes, runId, url } = result
  const news = result.news.map((line) => `(${line})`)
  const origin = originOf(url)
  const failed = outcomes.find(({ failure }) => failure)
  const steps = outcomes.map((outcome) => ({
    ...outcome,
    step: formatStep(outcome.step),
    ok: !outcome.failure,
    image: undefined,
    subject: undefined,
  }))
  const json = {
    ok: !failed,
    runId,
    url,
    news: result.news,
    steps,
    diagnoses: diagnoses.length ? diagnoses : undefined,
  }
  const passed = outcomes.filter(({ failure }) => !failure)
  if (!failed) {
    const faults = passed.filter(({ effects }) => effects && faultLines(effects, origin).length > 0).length
    const verdict = faults > 0 ? `OK, but ${plural(faults, 'action')} caused errors (!)` : 'OK'
    return { json, parts: [verdict, { data: [...news, ...passedLines(passed, origin, new Set())].join('\n') }] }
  }
  const evidence = failureLines(failed, result, origin)
  const before = passedLines(passed, origin, new Set(evidence.map((line) => line.trim())))
  const { couldNotRun } = failed.failure!
  return {
    json,
    exit: couldNotRun ? 2 : 1,
    parts: [
      joinWords(couldNotRun ? 'ERROR' : 'FAILED', `at step ${outcomes.length} of ${total}`, runId && `· run ${runId}`),
      {
        data: [
          ...evidence,
          ...causeLines(diagnoses),
          ...news,
          ...(before.length > 0 ? ['before it:', ...before] : []),
        ].join('\n'),
      },
      !couldNotRun && 'more   do snap · screenshot · timeline --since-mark last-action',
    ],
  }
}
