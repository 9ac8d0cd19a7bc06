import { quote } from 'shlex'
import { groupLine, groupProblems } from '../../../store/timeline/digest.ts'
import { stepLine } from '../../../store/timeline/lines.ts'
import { fullTitle } from '../../../trace/run.ts'
import { clip, joinWords, plural } from '../../../trace/text.ts'
import type { Evidence } from './evidence.ts'

const STEPS_SHOWN = 30
const PROBLEMS_SHOWN = 15
const MAX_MESSAGE = 4000

/** More backticks than any run of them in the text, so that a page's words cannot become Markdown or a mention. */
const fenceFor = (text: string, least: number) =>
  '`'.repeat((text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), least))

function code(text: string): string {
  const line = clip(text, 300)
  const fence = fenceFor(line, 1)
  return fence.length > 1 ? `${fence} ${line} ${fence}` : fence + line + fence
}

function section(heading: string, lines: (string | false | undefined)[]): string | undefined {
  const text = lines.filter(Boolean).join('\n')
  const fence = fenceFor(text, 3)
  return text ? `## ${heading}\n\n${fence}text\n${text}\n${fence}` : undefined
}

function headline({ test, spec, attempt }: Evidence): string {
  if (!test) return spec ? `Spec failed: ${code(spec.spec)}` : 'Live session'
  const outcome = test.flaky ? 'Flaky' : attempt?.state === 'failed' ? 'Failed' : 'Passed'
  return `${outcome}: ${code(fullTitle(test))}`
}

/** The text of an issue. */
export function summaryOf(evidence: Evidence): string {
  const { run, spec, test, timeline, entries, error, causes, page, window } = evidence
  const all = entries.flatMap(({ step }) => step ?? [])
  const failed = all.findLastIndex(({ state }) => state === 'failed')
  const steps = all.slice(0, failed < 0 ? undefined : failed + 1).slice(-STEPS_SHOWN)
  const problems = groupProblems(entries)
  const line = error?.source?.file === spec?.spec ? error?.source?.line : test?.line
  const place = spec && (line ? `${spec.spec}:${line}` : spec.spec)
  const lost = Object.entries(timeline.dropped).map(([track, count]) => `${count} ${track}`)
  const facts = {
    Spec: place,
    Page: page,
    Run: joinWords(run.runId, 'at', new Date(run.startedAt).toISOString()),
    Cypress: run.cypressVersion,
    Browser: run.browser,
    Window: window,
    'Lost to rate or size limits': lost.join(', '),
    Rerun: spec && `npx cyscope run ${quote(test?.line ? `${spec.spec}:${test.line}` : spec.spec)}`,
  }
  const parts = [
    `# ${headline(evidence)}`,
    Object.entries(facts)
      .flatMap(([name, value]) => (value ? `- ${name}: ${code(value)}` : []))
      .join('\n'),
    error &&
      section('Error', [
        `${error.name}: ${error.message.slice(0, MAX_MESSAGE)}`,
        error.codeFrame && `\n${error.codeFrame}`,
      ]),
    section(
      'Likely cause',
      causes.flatMap(({ side, summary, evidence }) => [
        joinWords(side && `${side}:`, summary),
        ...evidence.map(({ text }) => `  ${text}`),
      ]),
    ),
    section('Steps', [
      all.length > steps.length && `(${steps.length} of ${all.length}; all are in timeline.json)`,
      ...steps.map(stepLine),
    ]),
    section('Errors, failed requests and warnings', [
      ...problems.slice(0, PROBLEMS_SHOWN).map((group) => groupLine(group, { origin: timeline.origin, max: 300 })),
      problems.length > PROBLEMS_SHOWN && `and ${plural(problems.length - PROBLEMS_SHOWN, 'other')} in timeline.json`,
    ]),
    'With this come `timeline.json`, `errors.txt`, `network.har` and `environment.json`. Secrets are redacted.',
  ]
  return `${parts.filter(Boolean).join('\n\n')}\n`
}
