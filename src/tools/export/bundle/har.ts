import { version } from '../../../../package.json'
import { STATUS_CODES } from 'node:http'
import { outcomeOf } from '../../../store/timeline/lines.ts'
import type { NetRequest } from '../../../store/timeline/requests.ts'
import type { Body, Headers } from '../../../trace/events.ts'
import { joinWords } from '../../../trace/text.ts'
import { jsonParts } from './json-parts.ts'

/** A repeated header is stored as one value with a line for each. */
const pairs = (headers: Headers = {}) =>
  Object.entries(headers).flatMap(([name, all]) => all.split('\n').map((value) => ({ name, value })))

const escape = (text: string) => Buffer.from(text).toString('hex').toUpperCase().replace(/../g, '%$&')

/** Browsers leave signs in a URL that a URI may not have, and the redaction marker has two. */
function strictUri(url: string): string {
  const [, start = '', rest = ''] = /^(\w+:\/\/\[[\da-f:.]+\])?([^#]*)/i.exec(url)!
  return start + rest.replace(/%(?![\da-f]{2})|[^\w\-.~:/?@!$&'()*+,;=%]+/gi, escape)
}

const remarkOn = (body?: Body) =>
  body?.truncated ? 'Cut short' : body?.size && body.text === undefined ? 'The body was not kept' : undefined

const rounded = (ms: number) => Math.max(0, Math.round(ms))

function entryOf(request: NetRequest) {
  const { t, method, url, headers, body, status = 0, responseHeaders, responseBody, answeredAt = t } = request
  const wait = rounded(answeredAt - t)
  const receive = rounded((request.durationMs ?? 0) - wait)
  // Cookies are in the headers, with their values redacted. The protocol's version is not recorded.
  const common = { httpVersion: '', cookies: [], headersSize: -1 }
  const query = new URLSearchParams(/\?([^#]*)/.exec(url)?.[1])
  return {
    startedDateTime: new Date(t).toISOString(),
    time: wait + receive,
    request: {
      method,
      url: strictUri(url),
      ...common,
      headers: pairs(headers),
      queryString: [...query].map(([name, value]) => ({ name, value })),
      postData: body && { mimeType: headers['content-type'] ?? '', text: body.text ?? '', comment: remarkOn(body) },
      bodySize: body?.size ?? 0,
    },
    response: {
      status,
      statusText: STATUS_CODES[status] ?? '',
      ...common,
      headers: pairs(responseHeaders),
      content: {
        size: responseBody?.size ?? request.size ?? 0,
        mimeType: responseHeaders?.['content-type'] ?? request.mimeType ?? 'x-unknown',
        text: responseBody?.text,
        comment: remarkOn(responseBody),
      },
      redirectURL: responseHeaders?.location ?? '',
      bodySize: -1,
      _error: request.error,
    },
    cache: {},
    timings: { send: 0, wait, receive },
    comment: joinWords(
      `q${request.n}`,
      request.step && `in step ${request.step}`,
      !status && outcomeOf(request),
      request.alias && `@${request.alias}`,
      request.stubbed && 'stubbed',
    ),
    _resourceType: request.kind,
  }
}

/** HAR 1.2. A request that got no answer has the status 0, as in a browser's own export. */
export const harOf = (requests: NetRequest[]) =>
  jsonParts({ log: { version: '1.2', creator: { name: 'cyscope', version }, entries: [] } }, requests, entryOf)
