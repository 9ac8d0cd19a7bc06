import { randomUUID } from 'node:crypto'
import type { Conventions } from '../../../explore/spec/conventions.ts'
import { kindOf, MAX_STEPS, takeOf, type Take } from '../../../explore/spec/take.ts'
import { isLocalHost } from '../../../explore/urls.ts'
import { LiveSessions } from '../../../live/sessions.ts'
import { UserError } from '../../../platform/errors.ts'
import type { Settings } from '../../../platform/settings.ts'
import { flowNameProblem, readFlow } from '../../../steps/flow-files.ts'
import { loadSteps } from '../../../steps/flows.ts'
import { formatStep } from '../../../steps/grammar/format.ts'
import type { Step } from '../../../steps/step.ts'
import type { RunRecord } from '../../../trace/run.ts'
import { clip, plural } from '../../../trace/text.ts'
import { renderResult } from '../../do/render.ts'
import type { Reply } from '../../reply.ts'
import { AppServer } from '../../run/app-server.ts'
import type { Context } from '../../tool.ts'

/** What a spec is made from. */
export interface Source {
  /** Such as `flow login`. */
  label: string
  /** Words for the suite and the file, when it has a name of its own. */
  name?: string
  title?: string
  /** The steps to run. Absent for a session, which has run them. */
  steps?: Step[]
  session?: RunRecord
  /** For a finding: what is wrong. */
  fault?: string
  /** Set for a finding on a host that is not local. */
  isRemote?: boolean
}

function findingOf(runId: string | undefined, number: number, { store, root, env }: Context): Source {
  const explored = () => store.runIds().find((id) => store.findRun(id)?.exploration)
  const id = runId ?? explored()
  const { findings, url = '' } = (id && store.readRun(id).exploration) || {}
  if (!findings)
    throw new UserError(`${id ? `${id} is no exploration` : 'Nothing was explored yet'}. Start with \`explore\`.`)
  const finding = findings[number - 1]
  if (!finding) throw new UserError(`${id} has ${plural(findings.length, 'finding')}, so no x${number}.`)
  const { kind, route, title, flow } = finding
  return {
    label: `finding ${id}:x${number}`,
    name: `${route === '/' ? 'home' : route} ${kind}`,
    title: `is free of: ${clip(title, 120)}`,
    steps: loadSteps(flow, { root, env }),
    fault: title,
    isRemote: !isLocalHost(new URL(url).hostname),
  }
}

/** `target` is a flow's name, a live session's run, or a finding. With none it is the session used last. */
export function findSource(target = '', params: string[] = [], context: Context): Source {
  const { store, root, env } = context
  const [named, runId, finding] = /^(?:(r\d+)(?::|$))?(?:x(\d+))?$/.exec(target.trim().toLowerCase()) ?? []
  if (named === undefined) {
    const name = target.trim().replace(/^(?:.*[\\/])?\.cyscope[\\/]flows[\\/]/, '')
    const problem = flowNameProblem(name)
    if (problem) throw new UserError(`Name a flow, a live session such as r12, or a finding such as x1. ${problem}`)
    const { file, text } = readFlow(root, name)
    const bare = file.replace(/\.flow$/i, '')
    const steps = loadSteps(formatStep({ verb: 'flow', args: [bare, ...params] }), { root, env })
    return { label: `flow ${bare}`, name: bare, title: /^#\s*(.+)/.exec(text.trimStart())?.[1]!.trim(), steps }
  }
  if (params.length > 0) throw new UserError('--param is for a flow. Name one, or leave it out.')
  if (finding) return findingOf(runId, Number(finding), context)
  const isSession = (run?: RunRecord) => run?.kind === 'live' && !run.exploration
  const used = store.readRun(runId)
  const session =
    runId || isSession(used)
      ? used
      : store
          .runIds()
          .map((id) => store.findRun(id))
          .find(isSession)
  if (!session || !isSession(session)) {
    const what = runId ? `${runId} is not a session of \`do\`` : 'There is no session of `do`'
    throw new UserError(`${what}. Name a flow, such a session, or a finding such as x1.`)
  }
  return { label: `session ${session.runId}`, session }
}

export function takeOfSession({ runId, trace }: RunRecord, { host, store }: Context): Take {
  const session = host.use(LiveSessions).ofRun(runId)
  const remembered = session?.driver.recorder.history.steps((text) => session.log.redactor.text(text))
  return takeOf(trace ? store.readTrace(runId, trace) : [], remembered)
}

/** Runs the steps in a new browser, as a test would. Gives a reply in place of a take when they do not go as they should. */
export async function rehearse(
  { steps: all = [], label, fault }: Source,
  { baseUrl }: Conventions,
  settings: Settings,
  context: Context,
): Promise<Take | Reply> {
  const { host, store, env, signal } = context
  const foreign = all.find(({ verb, flags }) => verb === 'electron' || verb === 'attach' || flags?.profile)
  if (foreign) {
    throw new UserError(
      `A spec starts in a new browser, so it cannot repeat the step \`${foreign.verb}\` of ${label}. Start with \`open URL\`, and log in with steps.`,
    )
  }
  const steps = all.filter((step) => kindOf(step) !== 'session')
  if (steps.length > MAX_STEPS) throw new UserError(`A spec is made from at most ${MAX_STEPS} steps. Split ${label}.`)
  const opened = steps.find(({ verb }) => verb === 'open')?.args[0]
  if (!opened) throw new UserError(`A spec starts on no page, and ${label} opens none. Start it with \`open URL\`.`)
  if (baseUrl && settings.startCommand && (opened.startsWith('/') || opened.startsWith(baseUrl)))
    await host.use(AppServer).require(baseUrl, settings.startCommand, env, signal)

  const sessions = host.use(LiveSessions)
  const app = `spec-${randomUUID().slice(0, 8)}`
  const used = store.readState<string>('used')
  try {
    const result = await sessions.run(steps, { app, env, signal, baseUrl })
    const { outcomes, runId } = result
    const { failure, step, selector } = outcomes.at(-1)!
    if (!failure && fault)
      return {
        parts: [`NO SPEC: ${label} does not show any more. Its flow passes.`],
        json: { written: false },
        exit: 1,
      }
    const unrun = steps.slice(outcomes.length)
    // An action may be what fails, as a click on a covered button does.
    const canShowFault = kindOf(step) === 'check' || !!selector
    const isExpected = fault && canShowFault && !failure?.couldNotRun && unrun.every((each) => kindOf(each) === 'check')
    if (failure && !isExpected) {
      const reply = renderResult(result, steps.length)
      const parts = [
        `NO SPEC: ${label} does not pass in a new browser.`,
        ...reply.parts.slice(0, 2),
        runId && `more   dom ${runId} · timeline ${runId}`,
      ]
      return { ...reply, parts, json: { written: false, ...(reply.json as object) } }
    }
    const take = takeOfSession(store.readRun(runId), context)
    // It is no session of the user's, and must not become the one that is exported by default.
    await sessions.end(app)
    store.discardRun(runId!)
    if (used) store.markUsed(used)
    return { ...take, unrun }
  } finally {
    await sessions.end(app)
  }
}
