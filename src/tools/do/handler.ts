import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { LiveSessions, type LiveResult } from '../../live/sessions.ts'
import { UserError } from '../../platform/errors.ts'
import { projectPath } from '../../platform/paths.ts'
import { loadSteps } from '../../steps/flows.ts'
import { quote } from '../../steps/grammar/format.ts'
import { verbs } from '../../steps/verbs/index.ts'
import type { Context, Handler } from '../tool.ts'
import { renderResult } from './render.ts'
import type { params } from './tool.ts'

/** Many MCP clients give up on a call after a minute. */
const MCP_LIMIT_MS = 45_000

/** Several arguments are a step each, unless they are the words of one step, as in `cyscope do click "Save as"`. */
function sourceOf(given: string[]): string {
  const [first = '', ...rest] = given
  const isVerb = (word: string) => [...verbs.keys()].some((name) => name.split(' ')[0] === word)
  const isOneStep =
    rest.length > 0 && isVerb(first) && (verbs.get(first)?.args?.[0] ?? (verbs.has(first) ? '[' : 'A')) !== '['
  if (isOneStep || (rest.length > 0 && !isVerb(rest[0]!.trim().split(/[\s;]/)[0]!) && isVerb(first)))
    return [first, ...rest.map(quote)].join(' ')
  return given.join('\n')
}

/** A terminal shows no image, so it gets a file. */
function saveImages({ outcomes, runId }: LiveResult, { root, store }: Context): void {
  for (const outcome of outcomes) {
    if (!outcome.image) continue
    const file = join(store.runDir(runId!), `step-${outcome.n}.jpg`)
    writeFileSync(file, outcome.image.base64, 'base64')
    outcome.note = [outcome.note, projectPath(root, file)].filter(Boolean).join(' ')
    delete outcome.image
  }
}

const handler: Handler<typeof params> = async ({ steps: given = [], app, timeout, headed }, context) => {
  const { root, host, via, env } = context
  const steps = loadSteps(sourceOf(given), { root, env })
  if (steps.length === 0) throw new UserError('There are no steps. Try: do "open http://localhost:3000; snap".')
  const limit = via === 'mcp' ? AbortSignal.timeout(MCP_LIMIT_MS) : undefined
  let done = 0
  const result = await host.use(LiveSessions).run(steps, {
    app,
    env,
    headed,
    timeoutMs: timeout,
    cwd: via === 'cli' ? context.cwd : undefined,
    signal: limit ? AbortSignal.any([context.signal, limit]) : context.signal,
    onOutcome: ({ durationMs }) =>
      ++done < steps.length && durationMs > 1000 && context.progress(`step ${done + 1} of ${steps.length}`),
  })
  if (via === 'cli') saveImages(result, context)
  const reply = renderResult(result, steps.length)
  if (limit?.aborted)
    reply.parts.push('limit  a call over MCP ends after 45 s. The session is still open: send the remaining steps')
  return reply
}
export default handler
