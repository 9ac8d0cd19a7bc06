import { setTimeout as sleep } from 'node:timers/promises'
import { findTool } from '../tools/index.ts'
import { toAnswer } from '../tools/pipeline.ts'
import { parseArguments } from './arguments.ts'

/** By then a client has its handshake and the list of tools. */
const QUIET_MS = 200

const STEPS = [
  ...['results', 'timeline', 'dom'].map((name) => () => findTool(name).load()),
  () => import('../tools/results/causes.ts'),
  () => import('../tools/results/detail.ts'),
  // Schemas and regular expressions are compiled at their first use.
  () => parseArguments(findTool('results'), {}),
  () => toAnswer({ parts: [], json: null }, { env: process.env, args: {} }),
]

/** Loads the readers while an agent is still thinking, in steps so short that no message waits for long. */
export async function warmUp(): Promise<void> {
  await sleep(QUIET_MS, undefined, { ref: false })
  for (const step of STEPS) {
    await step()
    await sleep(1, undefined, { ref: false })
  }
}
