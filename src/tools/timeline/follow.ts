import { setTimeout as sleep } from 'node:timers/promises'
import { UserError } from '../../platform/errors.ts'
import { timelineOf, type Entry } from '../../store/timeline/entries.ts'
import { parseEvents } from '../../store/trace-file.ts'
import type { TraceEvent } from '../../trace/events.ts'
import type { RunRecord } from '../../trace/run.ts'
import { plural } from '../../trace/text.ts'
import type { Reply } from '../reply.ts'
import type { Context } from '../tool.ts'
import { DEFAULT_LIMIT, listReply } from './list.ts'
import { collapse, rowJson, rowText } from './rows.ts'
import { select, type Reading } from './selection.ts'
import type { Args } from './tool.ts'

const POLL_MS = 200
const MCP_WAIT_MS = 30_000
const MCP_LIMIT_MS = 45_000

/** What a row stands for, which stays the same from one reading to the next. A step or a request is new again when it ends. */
const identityOf = ({ step, request, event }: Entry) =>
  event ?? (step ? `${step.n} ${step.state}` : `${request.id} ${request.pending}`)

/** Reads a trace that is growing, and parses each line once. */
function tail(read: () => Buffer | undefined) {
  const events: TraceEvent[] = []
  let parsed = 0
  return function grown(): TraceEvent[] | undefined {
    const bytes = read() ?? Buffer.alloc(0)
    // Redaction may rewrite earlier lines, so their number holds where their length does not.
    let [start, lines] = [0, 0]
    for (let end = bytes.indexOf(10); end >= 0; end = bytes.indexOf(10, end + 1))
      if (++lines === parsed) start = end + 1
    if (lines === parsed) return undefined
    parsed = lines
    for (const event of parseEvents(bytes.toString('utf8', start, bytes.lastIndexOf(10)))) events.push(event)
    return events
  }
}

export async function follow(args: Args, run: RunRecord, first: Reading, context: Context): Promise<Reply> {
  const { store, signal, via } = context
  if (!first.isLive || run.state !== 'running') {
    throw new UserError(
      `${first.ref} has ended, so there is nothing to follow. --follow needs a live session: start one with \`do\`.`,
    )
  }
  const grown = tail(() => store.readTraceLines(run.runId, run.trace!))
  let reading = { ...first, timeline: timelineOf(grown() ?? []) }
  const seen = new Set(select(args, reading).entries.map(identityOf))
  if (via === 'cli') context.interim(listReply(args, reading))

  const deadline =
    Date.now() + (via === 'mcp' ? Math.min(args.timeout ?? MCP_WAIT_MS, MCP_LIMIT_MS) : (args.timeout ?? Infinity))
  let total = 0
  let isRunning = true
  for (let pause = POLL_MS; isRunning && !signal.aborted && Date.now() < deadline;) {
    await sleep(Math.min(pause, deadline - Date.now()), undefined, { signal }).catch(() => {})
    const began = Date.now()
    isRunning = store.findRun(run.runId)?.state === 'running'
    const events = grown()
    if (!events) continue
    reading = { ...reading, timeline: timelineOf(events) }
    const fresh = select(args, reading).entries.filter((entry) => !seen.has(identityOf(entry)))
    // A long trace is read less often, so that following it leaves the host free.
    pause = Math.max(POLL_MS, 5 * (Date.now() - began))
    if (!fresh.length) continue
    for (const entry of fresh) seen.add(identityOf(entry))
    total += fresh.length
    const all = collapse(fresh)
    const rows = all.slice(-(args.limit ?? DEFAULT_LIMIT))
    const reply: Reply = {
      parts: [
        rows.length < all.length && `left   ${all.length - rows.length} rows before these: --limit N`,
        { data: rows.map((row) => rowText(row, reading.timeline, args)).join('\n') },
      ],
      json: { target: first.ref, entries: rows.map((row) => rowJson(row, reading.timeline)) },
    }
    if (via === 'mcp') return reply
    context.interim(reply)
  }
  const outcome = total ? `Followed ${plural(total, 'new row')}` : 'Nothing new came'
  return {
    parts: [`${outcome}${isRunning ? '' : ', and the session has ended'}.`],
    json: { target: first.ref, followed: total, ended: !isRunning },
  }
}
