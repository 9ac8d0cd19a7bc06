import { UserError } from '../../platform/errors.ts'
import { totals, type RunRecord } from '../../trace/run.ts'
import type { Reply } from '../reply.ts'
import type { ArgsOf } from '../tool.ts'
import type { params } from './tool.ts'

type RunArgs = ArgsOf<typeof params>

function problemWith(args: RunArgs): string | false | undefined {
  const { record, tag, group, ciBuildId, parallel } = args
  if (!record)
    return !!(tag || group || ciBuildId || parallel) && '--tag, --group, --ci-build-id and --parallel need --record.'
  if (ciBuildId && !group && !parallel) return '--ci-build-id needs --group or --parallel.'
  if (parallel && args.shard) return 'With --parallel the Cloud splits the specs. Leave out --shard.'
  const starts = (['workers', 'repeat'] as const).find((name) => (args[name] ?? 1) > 1)
  return starts && `--${starts} starts Cypress several times, and each would be a run in the Cloud. Leave it out.`
}

/** The options of Cypress's module API that record a run. Cypress reads the key from the environment itself. */
export function cloudOptions(args: RunArgs): object {
  const problem = problemWith(args)
  if (problem) throw new UserError(problem)
  const { record, tag, group, ciBuildId, parallel } = args
  return record ? { record, tag: tag?.join(','), group, ciBuildId, parallel } : {}
}

const REFUSALS: [RegExp, string][] = [
  [/did not provide us your Record Key/, 'There is no record key. Set CYPRESS_RECORD_KEY in the environment.'],
  [
    /is not valid with this projectId/,
    "The Cloud refused the record key. Set CYPRESS_RECORD_KEY to one of the project's.",
  ],
  [
    /has not been setup to record|could not find a Cypress Cloud project/,
    'The project id is missing or wrong. Set `projectId` in the Cypress config or cyscope.config.json, or CYPRESS_PROJECT_ID.',
  ],
  [
    /ciBuildId could not be auto-detected|generate a ciBuildId/,
    'Cypress cannot tell which build this is. Pass --ci-build-id.',
  ],
  [/already complete|completed over 24 hours ago/, 'That Cloud run has ended. Pass a new --ci-build-id.'],
  [/group name has already been used/, 'That Cloud run has this group already. Pass another --group, or --parallel.'],
  [
    /originally created with(?:out)? the --parallel|do not parallelize tests across different environments/,
    'The machines of this Cloud run disagree. Give each the same flags, specs, browser and system.',
  ],
  [/billing/, "The Cloud plan does not allow this run. See the project's billing page, or run without --record."],
  [
    /communicating with our servers/,
    'Cypress Cloud cannot be reached. Check the network and proxy, or run without --record.',
  ],
]

/** The error in other words, when it is the Cloud's. */
export function explainCloud(error: unknown): unknown {
  if (!(error instanceof UserError) || !error.detail) return error
  const fix = REFUSALS.find(([pattern]) => pattern.test(error.detail!))?.[1]
  // Cypress quotes both ends of a key that was refused.
  return fix ? new UserError(fix, error.detail.replace(/(Your Record Key) \S+/, '$1')) : error
}

/** Adds where Cypress Cloud has the run. */
export function withCloud(reply: Reply, run: RunRecord): Reply {
  const { cloud } = run
  if (!cloud) {
    const isLost = run.request?.record && run.state === 'finished'
    return isLost ? { ...reply, parts: [...reply.parts, 'cloud  Cypress did not record this run'] } : reply
  }
  // A machine that comes late gets no spec, and the others give the verdict.
  const isIdle = run.request?.parallel && run.state === 'finished' && !run.specs.length
  const lines = [
    `cloud  ${cloud.number ? `run ${cloud.number} ` : ''}${cloud.url}`,
    ...(totals(run.specs).failed
      ? ["       for all machines' failures, call Cloud MCP's cypress_get_failed_tests"]
      : []),
  ]
  const parts = isIdle
    ? [`NO SPEC for this machine: the Cloud gave them all to others · run ${run.runId}`]
    : reply.parts
  return { ...reply, parts: [...parts, lines.join('\n')], exit: isIdle ? 0 : reply.exit }
}
