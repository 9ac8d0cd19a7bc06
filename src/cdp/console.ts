import type { Protocol } from 'devtools-protocol'
import type { TraceEvent } from '../trace/events.ts'
import { capText, formatArguments, formatValue } from './format.ts'
import type { Budget, Lane } from './limits.ts'
import type { Network } from './network.ts'
import { Held, roundTime, type Recording } from './recording.ts'
import { optional } from './session.ts'
import type { Stacks } from './stacks.ts'

type Message = TraceEvent<'console' | 'exception' | 'browser-log'>

const LEVELS: Record<string, TraceEvent<'console'>['level'] | undefined> = {
  verbose: 'debug',
  debug: 'debug',
  info: 'info',
  warning: 'warn',
  error: 'error',
  assert: 'error',
}
const SILENT_CALLS = new Set(['endGroup', 'clear', 'profile', 'profileEnd'])
const RELEASE_OBJECTS_MS = 500
const MAPPING_MS = 5000

/** Records console calls, exceptions and the browser's own log. Returns what writes those that wait for a source map. */
export function observeConsole(recording: Recording, stacks: Stacks, network: Network): () => void {
  const { session, frames, on } = recording
  const unmapped = new Held(MAPPING_MS)
  /** The ids of attached targets, by session. */
  const attached = new Map<string, string>()
  let releaseTimer: NodeJS.Timeout | undefined

  /** The browser keeps each logged object alive for us until we let go of it. */
  function releaseSoon(objects: (Protocol.Runtime.RemoteObject | undefined)[]) {
    if (releaseTimer || !objects.some((object) => object?.objectId)) return
    releaseTimer = setTimeout(() => {
      releaseTimer = undefined
      void optional(session.send('Runtime.releaseObjectGroup', { objectGroup: 'console' }))
    }, RELEASE_OBJECTS_MS).unref()
  }

  function write(budget: Budget, lane: Lane, event: Message) {
    budget.spend(lane, JSON.stringify(event).length)
    budget.trace.write(event)
  }

  /** `make` runs only if the line is kept, so that a flood costs little. */
  function writeLine(budget: Budget, t: number, make: () => Message) {
    if (budget.admit('console', t)) write(budget, 'console', make())
    else budget.drop('console', t)
  }

  function writeError(budget: Budget, event: Message, frameId?: string) {
    const lane = budget.laneOfError(event.type === 'exception' ? event.message : event.text)
    if (!budget.admit(lane, event.t)) return budget.drop('errors', event.t)
    if (event.type === 'browser-log' || !event.stack) return write(budget, lane, event)
    recording.track(stacks.map(event.stack, frameId).finally(unmapped.add(() => write(budget, lane, event))))
  }

  on('Runtime.consoleAPICalled', ({ type, args, executionContextId, timestamp, stackTrace }) => {
    releaseSoon(args)
    const frameId = frames.ofContext(executionContextId)
    const to = recording.destination(frameId)
    if (!to || SILENT_CALLS.has(type)) return
    const level = LEVELS[type] ?? 'log'
    const t = roundTime(timestamp)
    function stack() {
      if (level !== 'error') return type === 'trace' || level === 'warn' ? stacks.fromTrace(stackTrace, 5) : undefined
      return stacks.fromError(args.find(({ subtype }) => subtype === 'error')) ?? stacks.fromTrace(stackTrace)
    }
    const make = (): Message => {
      const text = capText((type === 'assert' ? 'Assertion failed: ' : '') + formatArguments(args))
      return { type: 'console', t, level, text, stack: stack(), from: to.from }
    }
    if (level === 'error') writeError(to.budget, make(), frameId)
    else writeLine(to.budget, t, make)
  })

  on('Runtime.exceptionThrown', ({ timestamp, exceptionDetails: details }) => {
    const { exception, text, url = '', lineNumber, columnNumber } = details
    releaseSoon([exception])
    const frameId = frames.ofContext(details.executionContextId)
    const to = recording.destination(frameId)
    if (!to) return
    const message = exception ? formatValue(exception) : text.replace(/^Uncaught (\(in promise\) )?/, '')
    // A syntax error has a place, but no frames.
    const place = { callFrames: [{ url, lineNumber, columnNumber, functionName: '', scriptId: '' }] }
    const event: Message = {
      type: 'exception',
      t: roundTime(timestamp),
      message: capText(message),
      rejection: text.startsWith('Uncaught (in promise)') || undefined,
      stack: stacks.fromTrace(details.stackTrace) ?? stacks.fromError(exception) ?? stacks.fromTrace(place),
      from: to.from,
    }
    writeError(to.budget, event, frameId)
  })

  // A worker's console is echoed in its page's log, which matters only when nobody listens to the worker itself.
  on('Target.attachedToTarget', ({ sessionId, targetInfo }) => attached.set(sessionId, targetInfo.targetId))
  on('Target.detachedFromTarget', ({ sessionId }) => attached.delete(sessionId))

  on('Log.entryAdded', ({ entry }) => {
    const { source, url, networkRequestId } = entry
    const to = recording.destination(
      frames.all().find((frame) => url && frame.url.split('#')[0] === url.split('#')[0])?.id,
    )
    const isEcho = attached.values().some((targetId) => targetId === entry.workerId)
    if (!to || isEcho || recording.ignores(url) || network.isIgnored(networkRequestId)) return
    const level = LEVELS[entry.level]!
    const common = { t: roundTime(entry.timestamp), text: capText(entry.text) }
    let event: Message
    if (source === 'worker') {
      const stack = level === 'error' ? stacks.fromTrace(entry.stackTrace) : undefined
      event = { type: 'console', ...common, level, stack, from: 'worker' }
    } else if (level === 'debug' || level === 'log') return
    else {
      const request = networkRequestId && network.idOf(networkRequestId)
      event = {
        type: 'browser-log',
        ...common,
        level,
        category: entry.category ?? source,
        url: url?.slice(0, 2000),
        request,
      }
    }
    if (level === 'error') writeError(to.budget, event)
    else writeLine(to.budget, event.t, () => event)
  })

  return () => unmapped.releaseAll()
}
