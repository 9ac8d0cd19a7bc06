import { mkdirSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { hottestFunctions, profileCpu, readHeap, saveHeapSnapshot } from '../../cdp/probes/profile.ts'
import { searchScripts } from '../../cdp/probes/search.ts'
import { messageOf, UserError } from '../../platform/errors.ts'
import { privateDir } from '../../platform/user-dirs.ts'
import { loadSteps } from '../../steps/flows.ts'
import { framePlace } from '../../store/timeline/lines.ts'
import { clip, formatDuration, joinWords, plural } from '../../trace/text.ts'
import { shownPath, writeOut } from '../out-file.ts'
import type { Reply } from '../reply.ts'
import type { Context } from '../tool.ts'
import { liveTargets, runLive } from './session.ts'
import type { Args } from './tool.ts'

const DEFAULT_LIMIT = 10
const DEFAULT_PROFILE_MS = 3000
const MAX_PROFILE_MS = { mcp: 40_000, cli: 600_000 }

const megabytes = (bytes: number) => `${(bytes / 1e6).toFixed(1)} MB`

export async function search(args: Args, context: Context): Promise<Reply> {
  const { what, limit = DEFAULT_LIMIT } = args
  if (!what || what.includes('\n')) throw new UserError('`probe search` takes a text of one line to look for.')
  const { targets, redactor } = await liveTargets(args, context)
  const found = await searchScripts(targets, what, limit)
  const { total, scripts } = found
  const matches = redactor
    .data(found.matches)
    .map((match) => ({ ...match, excerpt: context.store.redactSource(match.excerpt) }))
  const summary = total ? `${total} found in` : 'Nothing matched in'
  return {
    parts: [
      scripts
        ? `${summary} the ${plural(scripts, 'loaded script')}`
        : 'No script is loaded. Open the app with `do "open URL"`.',
      { data: matches.map((match) => `${framePlace(match)}  ${clip(match.excerpt, 300)}`).join('\n') },
      total > matches.length && `left   ${total - matches.length} more: --limit N`,
    ],
    json: { total, scripts, matches },
  }
}

export async function heap(args: Args, context: Context): Promise<Reply> {
  const { session } = (await liveTargets(args, context)).current
  const usage = await readHeap(session)
  const dom = usage.nodes !== undefined && `· ${usage.nodes} DOM nodes · ${usage.listeners} listeners`
  const summary = joinWords(`heap ${megabytes(usage.usedSize)} used of ${megabytes(usage.totalSize)}`, dom)
  if (!args.snapshot && !args.out) return { parts: [summary, 'more   probe heap --snapshot'], json: usage }
  // It holds all that the app knows and cannot be redacted, so by default it stays out of the project.
  const place = args.out ?? privateDir(context.root, 'heap')
  const file = statSync(place, { throwIfNoEntry: false })?.isDirectory()
    ? join(place, `${Date.now()}.heapsnapshot`)
    : place
  try {
    mkdirSync(dirname(file), { recursive: true })
    const size = await saveHeapSnapshot(session, file)
    const written = `wrote  ${shownPath(context, file)} (${megabytes(size)}). It is not redacted. Open it in DevTools' Memory panel`
    return { parts: [summary, written], json: { ...usage, file, size } }
  } catch (error) {
    throw new UserError(
      `Cannot write a heap snapshot to ${file} (${messageOf(error)}). Try again, or give --out another place.`,
    )
  }
}

export async function profile(args: Args, context: Context): Promise<Reply> {
  const { root, env, signal, via } = context
  const { during, duration = during ? 0 : DEFAULT_PROFILE_MS, limit = DEFAULT_LIMIT } = args
  if (duration > MAX_PROFILE_MS[via]) throw new UserError(`--duration is at most ${MAX_PROFILE_MS[via]} milliseconds.`)
  const steps = during ? loadSteps(during, { root, env }) : []
  const { current, redactor } = await liveTargets(args, context)
  const recorded = await profileCpu(current.session, async () => {
    if (steps.length) await runLive(steps, args, context)
    await sleep(duration, undefined, { signal }).catch(() => {})
  })
  const { hottest, functions, busyMs } = redactor.data(await hottestFunctions(current, recorded, limit))
  const totalMs = (recorded.endTime - recorded.startTime) / 1000
  const written = args.out && writeOut(context, args.out, 'profile.cpuprofile', JSON.stringify(redactor.data(recorded)))
  const lines = hottest.map((each) =>
    joinWords(
      formatDuration(each.selfMs),
      clip(each.name!, 80),
      each.evaluated ? "in evaluated code, such as cyscope's own" : each.url && framePlace(each),
    ),
  )
  return {
    parts: [
      `JavaScript ran for ${formatDuration(busyMs)} of ${formatDuration(totalMs)}${lines.length ? '. By time in the function itself:' : ''}`,
      { data: lines.join('\n') },
      functions > hottest.length &&
        `left   ${plural(functions - hottest.length, 'function')}: --limit N, or --out FILE for DevTools`,
      written && `wrote  ${written.shown}`,
    ],
    json: { totalMs, busyMs, functions, hottest, file: written ? written.file : undefined },
  }
}
