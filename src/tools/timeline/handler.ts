import { UserError } from '../../platform/errors.ts'
import { perTrace } from '../../store/recent-traces.ts'
import type { Store } from '../../store/store.ts'
import { isCutShort, presentOf, resolveTarget, traceOf, type Target } from '../../store/target.ts'
import { timelineOf } from '../../store/timeline/entries.ts'
import { fullTitle } from '../../trace/run.ts'
import { formatDuration } from '../../trace/text.ts'
import { refreshIfLive } from '../do/refresh.ts'
import type { Handler } from '../tool.ts'
import { requestReply, stepReply } from './detail.ts'
import { listReply } from './list.ts'
import type { Reading } from './selection.ts'
import { TRACKS, type Args, type params } from './tool.ts'

const storedTimeline = perTrace((events) => timelineOf(events))

function runOfApp(store: Store, app: string): string {
  const runId = store.runIds().find((id) => {
    const run = store.findRun(id)
    return run?.kind === 'live' && run.request?.app === app
  })
  if (!runId) throw new UserError('No live session of that name is recorded. `status` lists the open ones.')
  return runId
}

function verdictOf({ run, test, attempt, ref }: Target): string {
  if (!attempt) return `${ref} live session${run.state === 'running' ? '' : ', ended'}`
  const which =
    test!.attempts.length > 1 ? ` (attempt ${test!.attempts.indexOf(attempt) + 1} of ${test!.attempts.length})` : ''
  return `${ref} ${attempt.state}${which} in ${formatDuration(attempt.durationMs)}`
}

/** `timeline net` means the track, not a test with "net" in its title. */
function normalise(args: Args): Args {
  for (const name of ['limit', 'page'] as const) {
    const value = args[name] ?? 1
    if (!Number.isInteger(value) || value < 1) throw new UserError(`--${name} takes a whole number, 1 or more.`)
  }
  const word = args.target === 'network' ? 'net' : args.target
  const track = TRACKS.find((each) => each === word)
  return track && !args.track ? { ...args, target: undefined, track: [track] } : args
}

const handler: Handler<typeof params> = async (given, context) => {
  const { store, root, host } = context
  const args = normalise(given)
  const target = resolveTarget(store, args.app ? { target: runOfApp(store, args.app) } : args)
  const { run, test } = target
  await refreshIfLive(host, run)
  const events = traceOf(store, target)
  const isLive = run.kind === 'live'
  const reading: Reading = {
    root,
    ref: args.attempt ? `${target.ref} --attempt ${args.attempt}` : target.ref,
    verdict: verdictOf(target) + (isCutShort(events) ? ' · its trace file was cut short, so the end is missing' : ''),
    title: test && fullTitle(test),
    timeline: storedTimeline(events),
    isLive,
    now: presentOf(run, events),
  }
  if (args.follow) return (await import('./follow.ts')).follow(args, run, reading, context)
  if (args.request) return requestReply(args, reading)
  if (args.group) return (await import('./digest.ts')).groupReply(args, reading, store)
  const onlyErrors = args.track?.length === 1 && args.track[0] === 'errors' && !args.full
  if (args.digest || onlyErrors) return (await import('./digest.ts')).digestReply(args, reading)
  const isOneStep = args.step !== undefined && args.around === undefined && !args.track && !args.page
  return isOneStep ? stepReply(args, reading) : listReply(args, reading)
}
export default handler
