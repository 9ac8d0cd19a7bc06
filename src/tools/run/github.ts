import { appendFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { isInside, projectPath } from '../../platform/paths.ts'
import { COUNT_NAMES, fullTitle, totals, type RunRecord } from '../../trace/run.ts'
import { clip } from '../../trace/text.ts'
import type { Reply } from '../reply.ts'
import type { Context } from '../tool.ts'

/** GitHub shows ten annotations of each level for a step, and drops a summary of more than 1 MiB. */
const MAX_ANNOTATIONS = 10
const MAX_FAILURES = 50
const MAX_SUMMARY_BYTES = 2 ** 20
const MAX_TEXT = 3000

type GithubContext = Pick<Context, 'root' | 'store' | 'env' | 'via'>

interface Problem {
  level: 'error' | 'warning'
  title: string
  /** Relative to the project. */
  file?: string
  line?: number
  text: string
}

/** Failures come before flakes. Only those that will be shown are diagnosed. */
async function problemsOf(run: RunRecord, { store }: GithubContext): Promise<{ shown: Problem[]; leftOut: number }> {
  const all = run.specs
    .flatMap((spec) => [{ spec, test: undefined }, ...spec.tests.map((test) => ({ spec, test }))])
    .filter(({ spec, test }) => (test ?? spec).failure)
    .toSorted((a, b) => Number(!!a.test?.flaky) - Number(!!b.test?.flaky))
  if (!all.length) return { shown: [], leftOut: 0 }
  const [{ diagnoseFailure }, { fullLines }] = await Promise.all([
    import('../../diagnose/run.ts'),
    import('../results/block.ts'),
  ])
  const shown = all.slice(0, MAX_FAILURES).map(({ spec, test }): Problem => {
    const failure = diagnoseFailure(store, { run, spec, test })
    const { source } = failure.error
    return {
      level: test?.flaky ? 'warning' : 'error',
      title: clip(`${failure.id} ${test ? fullTitle(test) : spec.spec}${test?.flaky ? ' (flaky)' : ''}`, 250),
      file: source?.file ?? spec.spec,
      line: source?.line ?? test?.line,
      text: fullLines(failure).filter(Boolean).join('\n').slice(0, MAX_TEXT),
    }
  })
  return { shown, leftOut: all.length - shown.length }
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
export async function withGithub(reply: Reply, run: RunRecord, context: GithubContext): Promise<Reply> {
  const { env, via, store } = context
  if (env.GITHUB_ACTIONS !== 'true' || via !== 'cli' || run.state === 'running' || run.kind !== 'test') return reply
  const { shown, leftOut } = await problemsOf(run, context)
  const gap = run.error?.message ?? run.incomplete ?? (run.state !== 'finished' && `The run ended as ${run.state}.`)
  const problems = store.secrets
    .redactor(env)
    .data<Problem[]>([...(gap ? [{ level: 'error' as const, title: 'Not all tests ran', text: gap }] : []), ...shown])

  const sum = totals(run.specs)
  const counts = COUNT_NAMES.filter((name) => sum[name]).map((name) => `${sum[name]} ${name}`)
  const verdict = sum.failed ? 'failed' : gap ? 'incomplete' : sum.passed ? 'passed' : 'ran no test'
  const shard = run.shard ? `, shard ${run.shard.index}/${run.shard.total}` : ''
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
