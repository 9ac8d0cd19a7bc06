import type { LiveCall } from '../../live/sessions.ts'
import type { Step } from '../../steps/step.ts'
import { findBaseUrl } from '../base-url.ts'
import type { Context } from '../tool.ts'

/** What steps get from the tool call that runs them. */
export async function liveCallFor(steps: Step[], context: Context): Promise<LiveCall> {
  const { env, signal, via, cwd } = context
  // Cypress's config is parsed only for a URL that may need it.
  const needsBase = steps.some(({ verb, args }) => verb === 'attach' || (verb === 'open' && !URL.canParse(args[0]!)))
  return {
    env,
    signal,
    cwd: via === 'cli' ? cwd : undefined,
    baseUrl: needsBase ? await findBaseUrl(context) : undefined,
  }
}
