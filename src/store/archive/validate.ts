// The shapes that readers rely on. Fields and events that are not named here pass through.
import * as z from 'zod/mini'
import { array, looseObject as object, optional, string } from 'zod/mini'
import type { EventType, TraceEvent } from '../../trace/events.ts'
import type { RunRecord } from '../../trace/run.ts'
import { isValidCapture } from './valid-capture.ts'

/** Far in the future, and still a date. */
const LATEST = 2 ** 43

const amount = z.number().check(z.nonnegative())
const count = z.int().check(z.nonnegative())
/** Cypress leaves it out for a test that it could not time. */
const duration = z.catch(amount, 0)
const matching = (pattern: RegExp) => string().check(z.regex(pattern))
/** Replies show these outside the fence, so they must stay one short line. */
const remark = z.pipe(
  string(),
  z.transform((text) => text.replace(/\s+/g, ' ').slice(0, 500)),
)

const trace = optional(matching(/^trace\d{1,9}$/))
const failure = optional(matching(/^f\d{1,9}$/))
const source = optional(object({ file: string(), line: z.number() }))
const error = object({
  name: string(),
  message: string(),
  stack: optional(string()),
  codeFrame: optional(string()),
  hook: optional(string()),
  source,
})

const test = object({
  id: matching(/^t\d{1,9}$/),
  failure,
  title: array(string()),
  state: z.enum(['passed', 'failed', 'pending', 'skipped']),
  durationMs: duration,
  attempts: array(
    object({
      state: z.enum(['passed', 'failed', 'pending']),
      durationMs: duration,
      trace,
      error: optional(error),
      screenshots: optional(array(string())),
    }),
  ),
})

const record = object({
  version: count,
  runId: matching(/^r\d{1,15}$/),
  kind: z.enum(['test', 'live']),
  state: z.enum(['running', 'finished', 'cancelled', 'timed-out', 'crashed']),
  startedAt: amount.check(z.lte(LATEST)),
  durationMs: duration,
  mode: optional(z.enum(['warm', 'cold'])),
  cypressVersion: optional(remark),
  browser: optional(remark),
  baseUrl: optional(remark),
  request: optional(object({})),
  notes: optional(array(remark)),
  cloud: optional(object({ url: remark, number: optional(count) })),
  incomplete: optional(remark),
  shard: optional(
    z
      .object({ index: count, total: count.check(z.lte(1000)), specs: array(string()), suiteSize: optional(count) })
      .check(z.refine(({ index, total }) => index >= 1 && index <= total)),
  ),
  trace,
  specs: array(
    object({
      spec: matching(/^[^\0\r\n]{1,1000}$/),
      durationMs: duration,
      passed: count,
      failed: count,
      pending: count,
      skipped: count,
      flaky: count,
      tests: array(test),
      error: optional(error),
      failure,
    }),
  ),
})

const id = string()
const headers = z.record(string(), string())
const body = optional(object({ text: optional(string()) }))
const stack = optional(array(object({ url: string(), source })))
const words = optional(string())
const stored = optional(z.record(string(), string()))
const list = (shape: z.core.$ZodLooseShape) => optional(array(object(shape)))
const EVENTS = new Map<EventType, z.ZodMiniType>([
  ['step', object({ n: count, name: string(), args: array(z.unknown()), source })],
  ['step-end', object({ n: count, state: string(), subject: optional(object({ elements: array(object({})) })) })],
  ['note', object({ name: string(), message: string() })],
  ['failure', object({ error })],
  ['dom', object({ step: count, url: string(), title: string() }).check(z.refine(isValidCapture))],
  [
    'state',
    object({
      hidden: optional(array(z.number())),
      localStorage: stored,
      sessionStorage: stored,
      cookies: list({ name: string(), value: string() }),
      indexedDb: list({ name: string(), stores: object({}) }),
      invalidFields: list({ label: string(), message: string() }),
    }),
  ],
  ['route', object({ method: words, url: words })],
  ['route-hit', object({ method: string(), url: string() })],
  ['probe', object({ text: string() })],
  ['watch', object({ expression: string(), text: string() })],
  ['mark', object({ name: string() })],
  ['dropped', object({ track: string(), count })],
  ['console', object({ level: string(), text: string(), stack })],
  ['exception', object({ message: string(), stack })],
  ['browser-log', object({ level: string(), text: string() })],
  ['request', object({ id, method: string(), url: string(), headers, body })],
  ['response', object({ id, status: z.number(), headers, mimeType: words })],
  ['request-end', object({ id, body, error: words })],
  ['socket', object({ id, url: string(), data: body })],
  ['navigation', object({ url: string() })],
  ['resource', object({ url: string(), mimeType: string(), blob: string() })],
])

function check(schema: z.ZodMiniType, value: unknown, what: string): unknown {
  const { data, error } = schema.safeParse(value)
  if (error) throw new Error(`${what} is malformed at "${error.issues[0]!.path.join('.').slice(0, 100)}"`)
  return data
}

export const validRecord = (value: unknown) => check(record, value, 'run.json') as RunRecord

export function checkEvent(event: TraceEvent, entry: string): void {
  if (typeof event.t !== 'number' || Math.abs(event.t) > LATEST) throw new Error(`an event in ${entry} has no time`)
  const schema = EVENTS.get(event.type)
  if (schema) check(schema, event, `a ${event.type} event in ${entry}`)
}
