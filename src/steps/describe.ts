import { clip, shortUrl } from '../trace/text.ts'
import type { Activity, PageError, RequestSummary } from './step.ts'

export const originOf = (url: string) => url.split('/', 3).join('/')

export const isApiCall = ({ kind }: RequestSummary) => kind === 'fetch' || kind === 'xhr' || kind === 'ping'

export function requestLine({ method, url, status, error }: RequestSummary, pageUrl: string): string {
  return `${method} ${clip(shortUrl(url, originOf(pageUrl)), 100)} ${(status! >= 400 ? status : (error ?? status)) ?? 'open'}`
}

export function errorLine({ kind, text, at, from }: PageError): string {
  const label = kind === 'exception' ? 'uncaught' : kind === 'console' ? 'console.error' : 'browser'
  return `${from ? `${from} ` : ''}${label} ${clip(text, 300)}${at ? ` at ${clip(at, 120)}` : ''}`
}

/** Equal lines once, with their count, and at most `limit` of them. */
export function grouped(lines: string[], limit: number): string[] {
  const all = [...Map.groupBy(lines, (line) => line)].map(([line, { length }]) =>
    length > 1 ? `${line} ×${length}` : line,
  )
  return all.length > limit ? [...all.slice(0, limit), `and ${all.length - limit} more`] : all
}

/** The errors and failed requests, with what the server answered. */
export function faultLines({ errors, requests, unlisted }: Activity, pageUrl: string): string[] {
  const failed = requests
    .filter((request) => request.failed)
    .map((request) => requestLine(request, pageUrl) + (request.answer ? ` ${clip(request.answer, 200)}` : ''))
  return [
    ...grouped(failed, 5),
    ...grouped(errors.map(errorLine), 5),
    ...(unlisted > 0 ? [`and ${unlisted} more that are too many to list`] : []),
  ]
}
