import { within } from '../../cdp/session.ts'
import type { Service } from '../host.ts'
import type { Reply } from '../reply.ts'
import { MCP_WAIT_MS } from '../results/report.ts'
import type { Handler } from '../tool.ts'
import { makeSpec } from './spec/make.ts'
import type { params } from './tool.ts'

/** The exports whose reply nobody has had yet, by their arguments. */
class SpecExports implements Service {
  readonly jobs = new Map<string, { reply: Promise<Reply>; cancel: AbortController }>()
  running = 0

  get busy(): boolean {
    return this.running > 0
  }

  async close(): Promise<void> {
    for (const { cancel } of this.jobs.values()) cancel.abort()
    await Promise.allSettled([...this.jobs.values()].map(({ reply }) => reply))
  }
}

const exportSpec: Handler<typeof params> = async (args, context) => {
  const exports = context.host.use(SpecExports)
  const key = JSON.stringify([args.target, args.out, args.param, args.title, args.draft])
  let isWaiting = true
  let job = exports.jobs.get(key)
  if (!job) {
    const cancel = new AbortController()
    const progress = (message: string) => void (isWaiting && context.progress(message))
    exports.running++
    const reply = makeSpec(args, { ...context, signal: cancel.signal, progress }).finally(() => exports.running--)
    exports.jobs.set(key, (job = { reply, cancel }))
  }
  const { reply, cancel } = job
  const stop = () => cancel.abort()
  context.signal.addEventListener('abort', stop)
  let isOver = true
  try {
    const answer = await (context.via === 'mcp' ? within(MCP_WAIT_MS, reply) : reply)
    isOver = !!answer
    const waiting = 'RUNNING: the spec is still being checked. Repeat this call to wait for its verdict.'
    return answer ?? { parts: [waiting], json: { state: 'running' } }
  } finally {
    isWaiting = false
    context.signal.removeEventListener('abort', stop)
    if (isOver) exports.jobs.delete(key)
  }
}
export default exportSpec
