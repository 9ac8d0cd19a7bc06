import type { Exploration } from '../../explore/exploration.ts'
import type { Finding, Report, Trial } from '../../explore/report.ts'
import { grouped } from '../../steps/describe.ts'
import { clip, formatDuration, joinWords, plural } from '../../trace/text.ts'
import type { Reply } from '../reply.ts'
import type { Context } from '../tool.ts'

/** Past this, flows are left to `--json`, so that every finding still fits. */
const MAX_FLOW_CHARACTERS = 5000
const MAX_LISTED = 8

const visitedOf = ({ routes }: Report) => [...routes.values()].filter(({ visited }) => visited).length
const triedOf = ({ routes }: Report) => [...routes.values()].reduce((sum, { tried }) => sum + tried.size, 0)

export const summary = (report: Report) =>
  `${plural(report.findings.size, 'fault')} · ${plural(triedOf(report), 'control')} tried on ${plural(visitedOf(report), 'route')}`

function findingLines(findings: Finding[], { origin, prefix }: Report, isOver: boolean): string[] {
  const shorten = (flow: string) =>
    (prefix.length > 0 ? flow.replace(prefix.join('; '), 'LOGIN') : flow).replaceAll(`open ${origin}/`, 'open /')
  let room = MAX_FLOW_CHARACTERS - findings.length * 60
  const lines = findings.flatMap(({ kind, route, control, evidence, also, flow, status, reproduced }, index) => [
    joinWords(
      `x${index + 1}`,
      kind,
      clip(route, 100),
      control ?? 'on load',
      status === 'new' && '(new)',
      isOver && !reproduced && '(seen once)',
    ),
    ...[evidence, ...grouped(also, 3).map((line) => `also ${line}`)].map((line) => `   ${line}`),
    ...((room -= shorten(flow).length) > 0 ? [`   flow ${shorten(flow)}`] : []),
  ])
  return [
    ...lines,
    ...(lines.some((line) => line.startsWith('   flow LOGIN')) ? [`LOGIN is: ${prefix.join('; ')}`] : []),
  ]
}

const trialLine = ({ control, effects }: Trial) => `${control}: ${effects.join(', ') || 'nothing'}`

function leftOut(report: Report, isOver: boolean): Reply['parts'] {
  const { skipped, held, waiting, unreached, surplus, external, needsLogin, error, hasConverged } = report
  const list = (label: string, items: Set<string>) =>
    items.size > 0 && `${label} ${grouped([...items], MAX_LISTED).join(', ')}`
  const untried = [
    unreached > 0 && `${unreached} out of reach`,
    surplus > 0 && `${surplus} more like those tried`,
    external > 0 && `${plural(external, 'link')} to other origins`,
  ].filter(Boolean)
  const cautions = [list('skipped as unsafe:', skipped), list('not sent, so unverified:', held)].filter(Boolean)
  return [
    cautions.length > 0 && { data: cautions.join('\n') },
    untried.length > 0 && `not tried: ${untried.join(', ')}`,
    error
      ? `ended early: ${error.message}`
      : isOver &&
        !hasConverged &&
        `the budget ended${waiting ? ` with ${plural(waiting, 'move')} left` : ' before the last round'}: raise --budget`,
    error?.detail && { data: error.detail },
    needsLogin && 'login  pages behind the login form were not tried: set CYSCOPE_USERNAME and CYSCOPE_PASSWORD',
    held.size > 0 && 'allow  --allow-writes, on a host that is not local · --allow-destructive',
  ]
}

function renderList({ report: { controls }, runId }: Exploration): Reply {
  const lines = controls.map(({ label, selector, risky }) => joinWords(label, '→', selector, risky && '(unsafe)'))
  return {
    parts: [plural(controls.length, 'control'), { data: lines.join('\n') }],
    json: { runId, controls },
    exit: controls.length > 0 ? 0 : 2,
  }
}

export async function render(exploration: Exploration, isOver: boolean, context: Context): Promise<Reply> {
  const { report, request, runId, fixed, startedAt, endedAt = Date.now() } = exploration
  if (request.mode === 'list' && isOver) return renderList(exploration)
  const findings = [...report.findings.values()]
  const { trials } = report
  const isVoid = findings.length === 0 && (trials.length === 0 || !!report.error)
  const verdict = !isOver
    ? 'RUNNING'
    : findings.length > 0
      ? 'FOUND'
      : !isVoid
        ? 'OK'
        : trials.length > 0
          ? 'INCOMPLETE'
          : 'NOTHING TRIED'
  const scenarios =
    request.mode === 'scenarios' ? await (await import('./scenarios.ts')).scenariosOf(report, context) : undefined
  const durationMs = endedAt - startedAt
  return {
    exit: !isOver ? 0 : findings.length > 0 ? 1 : isVoid ? 2 : 0,
    parts: [
      `${verdict} ${summary(report)} · ${formatDuration(durationMs)}${runId ? ` · run ${runId}` : ''}`,
      { data: findingLines(findings, report, isOver).join('\n') },
      fixed.length > 0 && {
        data: [
          `fixed since the last time: ${fixed.length}`,
          ...grouped(
            fixed.map((title) => `   ${clip(title, 120)}`),
            12,
          ),
        ].join('\n'),
      },
      request.mode === 'page' && { data: trials.map(trialLine).join('\n') },
      ...(scenarios?.parts ?? []),
      ...leftOut(report, isOver),
      !isOver
        ? `more   it goes on, with ${plural(report.waiting, 'move')} known to be left: call explore again for the rest, or \`cancel\``
        : findings.length > 0 && 'more   export spec x1 · timeline · export report · --json has every flow in full',
    ],
    json: {
      runId,
      ...exploration.stored(),
      state: isOver ? 'finished' : 'running',
      converged: report.hasConverged,
      durationMs,
      findings: findings.map((finding, index) => ({
        id: `x${index + 1}`,
        ...finding,
        signature: undefined,
        also: undefined,
      })),
      tried: trials.map((trial) => ({ ...trial, isForm: undefined })),
      scenarios: scenarios?.json,
      skipped: [...report.skipped],
      held: [...report.held],
      error: report.error?.message,
    },
  }
}
