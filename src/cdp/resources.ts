import { LRUCache } from 'lru-cache'
import type { TraceEvent } from '../trace/events.ts'
import { bytesOf, MAX_FETCHED } from './bodies.ts'
import type { Budget } from './limits.ts'
import { optional, type CdpSession } from './session.ts'

/** A sheet of SVG icons is of the kind `other`. */
export const isResource = ({ kind }: { kind: string }, { mimeType }: TraceEvent<'response'>) =>
  ['stylesheet', 'image', 'font'].includes(kind) || (kind === 'other' && mimeType === 'image/svg+xml')

/** Each test loads the same files again. One that the server says is unchanged is not fetched again. */
const unchanged = new LRUCache<string, Buffer>({ maxSize: 16 * 2 ** 20, sizeCalculation: (bytes) => bytes.length + 1 })
const keptIn = new WeakMap<Budget, Set<string>>()

interface Loaded {
  requestId: string
  /** The URL that the page asked for, before any redirect. */
  url: string
  size: number
  response: TraceEvent<'response'>
}

async function bodyOf(session: CdpSession, requestId: string): Promise<Buffer | undefined> {
  const answer = await optional(session.send('Network.getResponseBody', { requestId }))
  return answer?.body ? bytesOf(answer) : undefined
}

/** Keeps a stylesheet, image or font, so that a stored DOM can be rendered. */
export async function keepResource(session: CdpSession, budget: Budget, { requestId, url, size, response }: Loaded) {
  const { t, headers, mimeType = 'application/octet-stream' } = response
  const validator = headers.etag ?? headers['last-modified']
  const version = validator && `${url} ${validator} ${headers['content-length']}`
  const kept = keptIn.getOrInsertComputed(budget, () => new Set())
  if (version && kept.has(version)) return
  if (size > MAX_FETCHED || !budget.admit('resources', t)) return budget.drop('resources', t)
  const key = version || `${url} ${size}`
  // The browser has no body for a font that it takes from its memory, so that is the one which it had before.
  const bytes = (version && unchanged.get(key)) || (await bodyOf(session, requestId)) || unchanged.get(key)
  if (!bytes) return
  unchanged.set(key, bytes)
  const blob = budget.trace.putBlob(bytes, mimeType)
  if (kept.has(blob + url)) return
  kept.add(blob + url).add(version || '')
  budget.spend('resources', bytes.length)
  budget.trace.write({ type: 'resource', t, url, mimeType, blob })
}
