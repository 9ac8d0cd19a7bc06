import { Probes } from '../../cdp/probes/registry.ts'
import type { ProbeTarget } from '../../cdp/probes/target.ts'
import { LiveSessions } from '../../live/sessions.ts'
import { UserError } from '../../platform/errors.ts'
import type { Outcome, Step } from '../../steps/step.ts'
import { liveCallFor } from '../do/call.ts'
import type { Context } from '../tool.ts'
import type { Args } from './tool.ts'

/** Runs steps in the live session, which starts if it has to. A step that fails is an error. */
export async function runLive(steps: Step[], { app }: Args, context: Context): Promise<Outcome[]> {
  const { outcomes } = await context.host.use(LiveSessions).run(steps, { ...(await liveCallFor(steps, context)), app })
  const { failure } = outcomes.at(-1) ?? {}
  if (failure)
    throw new UserError('That failed in the live session.', [failure.message, ...failure.evidence].join('\n'))
  return outcomes
}

export const liveSession = ({ app }: Args, { host, env, signal }: Context) =>
  host.use(LiveSessions).use({ app, env, signal })

/** The targets of the live session, and the one that a question about "the app" goes to. */
export async function liveTargets(args: Args, context: Context) {
  const session = await liveSession(args, context)
  const all = context.host.use(Probes).targets
  // A paused test's page is attached by its run.
  const isGuest = !!session.options.isAppFrame
  const targets = all.filter(({ options }) => (isGuest ? options.roleOf : options.name === session.options.name))
  const isWanted = (target: ProbeTarget) =>
    args.source === 'main'
      ? target.options.from === 'main'
      : isGuest || target.session === session.driver.channel.frame.session
  const current = targets.findLast(isWanted)
  if (!current) {
    throw new UserError(
      args.source === 'main'
        ? '--source main needs an Electron session.'
        : 'The session has no page. Open one with `do "open URL"`.',
    )
  }
  if (await current.isStalled())
    throw new UserError('The app does not answer: it is paused, in an endless loop or showing a dialog.')
  return { targets: args.source ? [current] : targets, current, redactor: session.log.redactor }
}
