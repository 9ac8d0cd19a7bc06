import { appendFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { isInside, projectPath } from '../../platform/paths.ts'
import { resolveTarget } from '../../store/target.ts'
import { clip } from '../../store/timeline/text.ts'
import { COUNT_NAMES, fullTitle, totals, type RunRecord } from '../../trace/run.ts'
import type { Reply } from '../reply.ts'
import type { Context } from '../tool.ts'

/** GitHub shows ten annotations of each level for a step, and drops a summary of more than 1 MiB. */
const MAX_ANNOTATIONS = 10
const MAX_FAILURES = 50
const MAX_SUMMARY_BYTES = 2 ** 20
const MAX_TEXT = 1500

type GithubContext = Pick<Context, 'root' | 'store' | 'env' | 'via'>

interface Problem {
  level: 'error' | 'warning'
  title: string
  /** Relative to the project. */
  file?: string
  line?: number
  text: string
}

function describe(run: RunRecord, id: string, { store }: GithubContext): Problem {
  const target = resolveTarget(store, { target: `${run.runId}:${id}` })
  const { spec, test, attempt } = target
  const error = attempt?.error ?? spec?.error
  return {
    level: test?.flaky ? 'warning' : 'error',
    title: clip(`${id} ${test ? fullTitle(test) : spec!.spec}${test?.flaky ? ' (flaky)' : ''}`, 250),
    file: error?.source?.file ?? spec!.spec,
    line: error?.source?.line ?? test?.line,
    text: `error  ${error?.message.slice(0, MAX_TEXT)}`,
  }
}

const percent = (char: string) => encodeURIComponent(char)
const withoutControls = (text: string) => text.replace(/\r\n?/g, '\n').replace(/[\0-\x08\x0b-\x1f\x7f-\x9f]/g, ' ')

function annotation({ level, title, file, line, text }: Problem, { root, env }: GithubContext): string {
  const workspace = env.GITHUB_WORKSPACE && isInside(env.GITHUB_WORKSPACE, root) ? env.GITHUB_WORKSPACE : root
  const properties = Object.entries({ file: file && projectPath(workspace, join(root, file)), line, title })
    .filter(([, value]) => value)
    .map(([name, value]) => `${name}=${withoutControls(String(value)).replace(/[%\n:,]/g, percent)}`)
  return `::${level} ${properties.join(',')}::${withoutControls(text).replace(/[%\n]/g, percent)}`
}

/** Inside a fence that is longer than any of its own, no text is Markdown, HTML, a link or a mention. */
function fenced({ title, file, line, text }: Problem): string {
  const place = file ? `   ${file}${line ? `:${line}` : ''}` : ''
  const body = withoutControls(`${title}${place}\n${text}`)
  const fence = '`'.repeat(Math.max(2, ...(body.match(/`+/g) ?? []).map(({ length }) => length)) + 1)
  return `${fence}text\n${body}\n${fence}`
}

function writeSummary(file: string, blocks: string[]): void {
  try {
    let room = MAX_SUMMARY_BYTES - (statSync(file, { throwIfNoEntry: false })?.size ?? 0)
    const fitting = blocks.map((block) => `\n${block}\n`).filter((block) => (room -= Buffer.byteLength(block)) >= 0)
    appendFileSync(file, fitting.join(''))
  } catch {
    // The verdict and the annotations stand without it.
  }
}

/** On GitHub Actions, writes the job summary of a run that has ended, and adds its annotations to the reply. */
export function withGithub(reply: Reply, run: RunRecord, context: GithubContext): Reply {
  const { env, via, store } = context
  if (env.GITHUB_ACTIONS !== 'true' || via !== 'cli' || run.state === 'running' || run.kind !== 'test') return reply
  const failures = run.specs
    .flatMap((spec) => [{ failure: spec.failure, flaky: false }, ...spec.tests])
    .filter(({ failure }) => failure)
    .toSorted((a, b) => Number(!!a.flaky) - Number(!!b.flaky))
  const gap = run.error?.message ?? run.incomplete ?? (run.state !== 'finished' && `The run ended as ${run.state}.`)
  const problems = store.secrets
    .redactor(env)
    .data<Problem[]>([
      ...(gap ? [{ level: 'error' as const, title: 'Not all tests ran', text: gap }] : []),
      ...failures.slice(0, MAX_FAILURES).map(({ failure }) => describe(run, failure!, context)),
    ])

  const sum = totals(run.specs)
  const counts = COUNT_NAMES.filter((name) => sum[name]).map((name) => `${sum[name]} ${name}`)
  const verdict = sum.failed ? 'failed' : gap ? 'incomplete' : sum.passed ? 'passed' : 'ran no test'
  const shard = run.shard ? `, shard ${run.shard.index}/${run.shard.total}` : ''
  const leftOut = failures.length - MAX_FAILURES
  if (env.GITHUB_STEP_SUMMARY) {
    writeSummary(env.GITHUB_STEP_SUMMARY, [
      `## Cypress ${verdict}`,
      `${counts.join(', ') || 'No tests'} in run ${run.runId}${shard}`,
      ...problems.map(fenced),
      ...(leftOut > 0 ? [`${leftOut} more are in \`cyscope results\`.`] : []),
    ])
  }
  const annotations = (['error', 'warning'] as const)
    .flatMap((level) => problems.filter((each) => each.level === level).slice(0, MAX_ANNOTATIONS))
    .map((problem) => annotation(problem, context))
  return { ...reply, annotations }
}
