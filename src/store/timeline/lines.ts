import type { StackFrame, TraceEvent } from '../../trace/events.ts'
import { clip, formatDuration, joinWords, shortUrl } from '../../trace/text.ts'
import type { NetRequest } from './requests.ts'
import type { Step } from './steps.ts'

export interface LineOptions {
  /** Left out of URLs. See `originOf`. */
  origin?: string
  /** The most characters of a message or a body. */
  max?: number
}

/** A step that took less is not worth a number. */
const SLOW_STEP_MS = 100

export function framePlace({ source, url, line }: StackFrame, origin?: string): string {
  return source ? `${source.file}:${source.line}` : `${clip(shortUrl(url, origin).split('?')[0]!, 100)}:${line}`
}

/** The first frame that lies in the project, else the first of all. */
export function placeOf(stack: StackFrame[] | undefined, origin?: string): string | undefined {
  const frame = stack?.find(({ source }) => source) ?? stack?.[0]
  return frame && framePlace(frame, origin)
}

const at = (stack: StackFrame[] | undefined, origin?: string) => !!stack?.length && `at ${placeOf(stack, origin)}`

export function stepLine({ n, state, label, durationMs = 0, hook }: Step): string {
  const sign = { passed: '', failed: '✗', open: '…' }[state]
  return joinWords(
    String(n),
    sign,
    label,
    hook && `(${hook})`,
    durationMs >= SLOW_STEP_MS && formatDuration(durationMs),
  )
}

/** `500`, `pending`, `cancelled`, or why it failed. */
export const outcomeOf = ({ pending, cancelled, status, error }: NetRequest) =>
  pending ? 'pending' : cancelled ? 'cancelled' : joinWords(status, error)

/** Such as `GET /api/cart 500 12ms @cart {"error":"price is null"}`. Only a failure shows its body. */
export function requestLine(request: NetRequest, { origin, max = 120 }: LineOptions = {}): string {
  const { method, url, durationMs, alias, stubbed, failed, responseBody, responseHeaders, from } = request
  const target = request.status! < 400 && responseHeaders?.location
  return joinWords(
    from && `[${from}]`,
    method,
    clip(shortUrl(url, origin), max),
    outcomeOf(request),
    target && `→ ${clip(shortUrl(target, origin), max)}`,
    durationMs !== undefined && formatDuration(durationMs),
    alias && `@${alias}`,
    stubbed && 'stubbed',
    failed && clip(responseBody?.text ?? '', max),
  )
}

function consoleLine({ level, text, stack, from }: TraceEvent<'console'>, { origin, max }: LineOptions = {}): string {
  return joinWords(from && `[${from}]`, `console.${level}`, clip(text, max), level === 'error' && at(stack, origin))
}

function exceptionLine(event: TraceEvent<'exception'>, { origin, max }: LineOptions = {}): string {
  const { message, rejection, stack, from } = event
  return joinWords(
    from && `[${from}]`,
    rejection ? 'unhandled rejection' : 'uncaught',
    clip(message, max),
    at(stack, origin),
  )
}

/** Any other event that a timeline shows. */
export function eventLine(event: TraceEvent, options: LineOptions = {}): string {
  const { origin, max } = options
  const url = (text: string) => clip(shortUrl(text, origin), max)
  switch (event.type) {
    case 'console':
      return consoleLine(event, options)
    case 'exception':
      return exceptionLine(event, options)
    case 'browser-log':
      return `browser ${event.level} ${clip(event.text, max ?? 300)}`
    case 'socket': {
      const { data } = event
      const path = url(event.url.replace(/^ws/, 'http')).replace(/^http/, 'ws')
      return joinWords(
        'ws',
        event.action,
        path,
        data && (data.text === undefined ? `(${data.size} bytes)` : clip(data.text, max)),
      )
    }
    case 'navigation':
      return joinWords(event.frame ? 'frame' : 'page', event.kind === 'load' ? 'loaded' : 'moved to', url(event.url))
    case 'note':
      return joinWords(event.state === 'failed' && '✗', event.name, clip(event.message, max))
    case 'failure':
      return `FAILED ${clip(event.error.message, max ?? 300)}`
    case 'mark':
      return `mark ${clip(event.name, max)}`
    case 'probe': {
      const took = event.durationMs !== undefined && formatDuration(event.durationMs)
      return joinWords(
        event.from && `[${event.from}]`,
        event.probe,
        event.at,
        event.threw && 'threw',
        clip(event.text, max),
        took,
      )
    }
    case 'watch':
      return joinWords(
        event.from && `[${event.from}]`,
        event.probe,
        clip(event.expression, 60),
        event.threw ? 'threw' : '=',
        clip(event.text, max),
      )
    default:
      return event.type
  }
}
