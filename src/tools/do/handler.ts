import { LiveSessions, type LiveResult } from '../../live/sessions.ts'
import { UserError } from '../../platform/errors.ts'
import { loadSteps } from '../../steps/flows.ts'
import { quote } from '../../steps/grammar/format.ts'
import { verbs } from '../../steps/verbs/index.ts'
import { joinWords } from '../../trace/text.ts'
import { shownPath } from '../out-file.ts'
import type { Reply } from '../reply.ts'
import { fitForModel } from '../screenshot/image.ts'
import type { Context, Handler } from '../tool.ts'
import { liveCallFor } from './call.ts'
import { keepImage } from './refresh.ts'
import { renderResult } from './render.ts'
import type { params } from './tool.ts'

/** Many MCP clients give up on a call after a minute. */
const MCP_LIMIT_MS = 45_000

const isVerbWord = (word: string) => [...verbs.keys()].some((name) => name.split(' ')[0] === word)

/** Several arguments are a step each, unless they are the words of one step, as in `cyscope do click "Save as"`. */
function sourceOf(given: string[]): string {
  const [first = '', second, ...rest] = given
  const startsStep = (text: string) => isVerbWord(text.trim().split(/[\s;]/)[0]!)
  const standsAlone = verbs.has(first) && !/^[^[]/.test(verbs.get(first)!.args ?? '')
  const isOneStep = second !== undefined && isVerbWord(first) && !(standsAlone && startsStep(second))
  return isOneStep ? [first, ...[second, ...rest].map(quote)].join(' ') : given.join('\n')
}

/** A terminal shows no image, so it gets the path of a file. */
async function imagesOf({ outcomes, runId }: LiveResult, context: Context): Promise<Reply['images']> {
  const images = []
  for (const outcome of outcomes) {
    if (!outcome.image) continue
    const png = Buffer.from(outcome.image, 'base64')
    if (context.via === 'mcp')
      images.push({ base64: (await fitForModel(png)).png.toString('base64'), mimeType: 'image/png' })
    else {
      const kept = keepImage(context.store, runId!, `step-${outcome.n}`, png)
      outcome.note = joinWords(outcome.note, typeof kept === 'string' ? shownPath(context, kept) : kept.message)
    }
  }
  return images
}

/** What the trace says of a failed step. `verify` and checks of traffic name the fault themselves. */
async function causesOf({ outcomes, runId }: LiveResult, { store }: Context) {
  const { failure, step } = outcomes.at(-1) ?? {}
  const run =
    failure && !failure.couldNotRun && !/^(?:verify|expect net)/.test(step!.verb) && runId && store.findRun(runId)
  if (!run) return []
  const { diagnoseStored } = await import('../../diagnose/stored.ts')
  return diagnoseStored(store, { run })
}

const handler: Handler<typeof params> = async ({ steps: given = [], app, timeout, headed }, context) => {
  const { root, host, via, env } = context
  const steps = loadSteps(sourceOf(given), { root, env })
  if (steps.length === 0) throw new UserError('There are no steps. Try: do "open http://localhost:3000; snap".')
  const limit = via === 'mcp' ? AbortSignal.timeout(MCP_LIMIT_MS) : undefined
  let done = 0
  const result = await host.use(LiveSessions).run(steps, {
    ...(await liveCallFor(steps, context)),
    app,
    headed,
    timeoutMs: timeout,
    signal: limit ? AbortSignal.any([context.signal, limit]) : context.signal,
    onOutcome: ({ durationMs }) =>
      ++done < steps.length && durationMs > 1000 && context.progress(`step ${done + 1} of ${steps.length}`),
  })
  const images = await imagesOf(result, context)
  const reply = renderResult(result, steps.length, await causesOf(result, context))
  const loss = result.runId && context.store.lossNote(result.runId)
  if (loss) reply.parts.push(`note   ${loss}`)
  if (limit?.aborted)
    reply.parts.push('limit  a call over MCP ends after 45 s. The session is still open: send the remaining steps')
  return { ...reply, images }
}
export default handler
