import { UserError } from '../../platform/errors.ts'
import { requestLine, stepLine } from '../../store/timeline/lines.ts'
import type { NetRequest } from '../../store/timeline/requests.ts'
import type { Body, Headers } from '../../trace/events.ts'
import type { ElementFacts } from '../../trace/page.ts'
import { formatDuration, joinWords, plural } from '../../trace/text.ts'
import type { Reply } from '../reply.ts'
import { findStep } from './filters.ts'
import { DEFAULT_LIMIT } from './list.ts'
import { collapse, rowJson, rowText, stackLines, timeOf } from './rows.ts'
import { omissions, select, type Reading } from './selection.ts'
import type { Args } from './tool.ts'

const SHOWN_TEXT = 2000
/** What every browser sends, and what only keeps the connection going. */
const ROUTINE_HEADER =
  /^(?:sec-.*|user-agent|accept-(?:encoding|language)|(?:proxy-)?connection|keep-alive|host|date|transfer-encoding|upgrade-insecure-requests)$/

const cut = (text: string, full?: boolean) =>
  full || text.length <= SHOWN_TEXT
    ? text
    : `${text.slice(0, SHOWN_TEXT)}… (${text.length - SHOWN_TEXT} more characters: --full)`

const field = (name: string, value: string | false | undefined) => (value ? `${name.padEnd(7)} ${value}` : undefined)
const block = (lines: (string | false | undefined)[]) => ({ data: lines.filter(Boolean).join('\n') })

const elementLine = ({ label, visible, hiddenBy, coveredBy, detached }: ElementFacts) =>
  joinWords(
    label,
    detached && '(detached)',
    !visible && `(hidden${hiddenBy ? `: ${hiddenBy.reason}` : ''})`,
    coveredBy && `(covered by ${coveredBy.label})`,
  )

export function stepReply(args: Args, reading: Reading): Reply {
  const { timeline, ref } = reading
  const step = findStep(timeline, args.step!)
  const { source, subject, result, aliases, durationMs } = step
  const selection = select(args, reading)
  const all = collapse(selection.entries.filter((entry) => !entry.step && entry.event?.type !== 'failure'))
  const rows = all.slice(0, args.limit ?? DEFAULT_LIMIT)
  const error = timeline.entries.flatMap(({ event }) =>
    event?.type === 'failure' && event.step === step.n ? event.error : [],
  )[0]
  return {
    parts: [
      joinWords(
        `step ${step.n} of ${timeline.steps.length} in ${ref} · ${step.state}`,
        durationMs !== undefined && `· ${formatDuration(durationMs)}`,
      ),
      block([
        `${timeOf(step.t, timeline)} ${stepLine({ ...step, durationMs: 0 })}`,
        field('source', source && `${source.file}:${source.line}`),
        field('args', step.args.length > 0 && cut(JSON.stringify(step.args), args.full)),
        field(
          'subject',
          subject && [plural(subject.count, 'element'), ...subject.elements.map(elementLine)].join(' · '),
        ),
        field('result', result !== undefined && cut(JSON.stringify(result), args.full)),
        field('aliases', aliases?.map((alias) => `@${alias}`).join(' ')),
        field('error', error && cut(error.message, args.full)),
        ...rows.map((row) => rowText(row, timeline, args)),
      ]),
      [
        rows.length < all.length && `left   ${all.length - rows.length} rows: --steps ${step.n} --page 2`,
        ...omissions(selection, reading, args),
        `more   dom ${ref} --step ${step.n}`,
      ]
        .filter(Boolean)
        .join('\n'),
    ],
    json: { target: ref, step, error, entries: rows.map((row) => rowJson(row, timeline)) },
  }
}

function bodyText({ text, size, truncated }: Body, full?: boolean): string {
  if (text === undefined) return `(${size} bytes, ${truncated ? 'over the limit and not kept' : 'binary'})`
  return `${cut(text, full) || '(empty)'}${truncated ? `\n(only the start of ${size} bytes was kept)` : ''}`
}

function findRequest({ timeline: { requests }, ref }: Reading, name: string): NetRequest {
  const number = /^q?(\d+)$/i.exec(name.trim())?.[1]
  const request = number
    ? requests[Number(number) - 1]
    : requests.findLast(({ url, alias }) => url.includes(name) || (!!alias && alias === name.replace(/^@/, '')))
  if (request) return request
  throw new UserError(
    `There is no such request among the ${requests.length} of ${ref}. \`timeline ${ref} --track net\` lists them.`,
  )
}

export function requestReply(args: Args, reading: Reading): Reply {
  const { timeline, ref } = reading
  const request = findRequest(reading, args.request!)
  const { n, step, body, responseBody, initiator, redirectedFrom } = request
  let routine = 0
  const headerLines = (sign: string, headers: Headers = {}) =>
    Object.entries(headers).flatMap(([name, value]) =>
      args.full || !ROUTINE_HEADER.test(name) ? `${sign} ${name}: ${value}` : (routine++, []),
    )
  const earlier = redirectedFrom && timeline.requests.find(({ id }) => id === redirectedFrom)
  const explanations = timeline.entries.flatMap(({ event }) =>
    event?.type === 'browser-log' && event.request === request.id ? event.text : [],
  )
  const data = block([
    `${timeOf(request.t, timeline)} ${requestLine({ ...request, failed: false }, { max: SHOWN_TEXT })}`,
    field(
      'kind',
      joinWords(request.kind, request.cached && '(from the cache)', earlier && `(redirected from q${earlier.n})`),
    ),
    ...stackLines(initiator, timeline.origin),
    ...explanations.map((text) => field('browser', text)),
    ...headerLines('>', request.headers),
    body && bodyText(body, args.full),
    ...headerLines('<', request.responseHeaders),
    responseBody ? bodyText(responseBody, args.full) : request.status !== undefined && '(no body was kept)',
  ])
  return {
    parts: [
      joinWords(`q${n} of ${ref}`, step && `· step ${step}`),
      data,
      routine > 0 && `hidden ${plural(routine, 'routine header')}: --full`,
    ],
    json: { target: ref, request, explanations },
  }
}
