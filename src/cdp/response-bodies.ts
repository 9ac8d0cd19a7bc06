import type { Body } from '../trace/events.ts'
import { bytesBody, bytesOf, MAX_BODY, MAX_FETCHED } from './bodies.ts'
import type { Exchange } from './exchange.ts'
import type { Recording } from './recording.ts'
import { isResource, keepResource } from './resources.ts'
import { optional, within } from './session.ts'

/** A response that has not finished after this long may be one that the page never reads. */
const UNREAD_MS = 200
const BODY_MS = 10_000

export interface Transfer {
  requestId: string
  firstUrl: string
  exchange: Exchange
  /** Bytes received so far, and when the last of them came. */
  size: number
  lastData?: number
  unreadTimer?: NodeJS.Timeout
  /** The body's start, once the browser sends it along as it comes. `opened` is false if it would not. */
  stream?: { opened: Promise<boolean>; chunks: Buffer[]; reportedSize?: number }
  ended?: boolean
}

/** Gets the bodies of API calls and of pages that failed, and hands on stylesheets, images and fonts. */
export class ResponseBodies {
  constructor(
    readonly recording: Recording,
    readonly write: (exchange: Exchange) => void,
  ) {}

  began(transfer: Transfer): void {
    // A page that is refused often leaves at once, and the browser then forgets the body that says why.
    const isRefusal = (transfer.exchange.response?.status ?? 0) >= 400
    transfer.unreadTimer = setTimeout(() => this.readUnread(transfer), isRefusal ? 0 : UNREAD_MS).unref()
  }

  received(transfer: Transfer, t: number, length: number, base64?: string): void {
    if (base64 && transfer.size <= 4 * MAX_BODY) transfer.stream?.chunks.push(Buffer.from(base64, 'base64'))
    transfer.size += length
    transfer.lastData = t
  }

  /** The browser reports no end for a body that the page leaves unread, so this writes what has come. */
  readUnread(transfer: Transfer): void {
    const { exchange, requestId } = transfer
    const { request, response } = exchange
    if (request.kind !== 'fetch' || !response || !exchange.kept || transfer.ended) return
    if (Math.max(transfer.size, Number(response.headers['content-length'] ?? 0)) > MAX_FETCHED) return
    const open = async () => {
      const answer = await optional(this.recording.session.send('Network.streamResourceContent', { requestId }))
      if (answer) stream.chunks.unshift(Buffer.from(answer.bufferedData, 'base64'))
      return !!answer
    }
    const stream: NonNullable<Transfer['stream']> = (transfer.stream ??= { chunks: [], opened: open() })
    const report = (opened: boolean) => {
      if (!opened || transfer.ended || stream.reportedSize === transfer.size) return
      stream.reportedSize = transfer.size
      const t = transfer.lastData ?? response.t
      this.#end(transfer, t, this.#admit(transfer, t) ? streamedBody(transfer) : leftOut(transfer), true)
    }
    this.recording.track(stream.opened.then(report))
  }

  /** The page let go of the answer, which may be long after it came. */
  dropped(transfer: Transfer): void {
    const { response, wireResponse } = transfer.exchange
    this.finished(transfer, transfer.lastData ?? (response ?? wireResponse)!.t)
  }

  finished(transfer: Transfer, t: number): void {
    clearTimeout(transfer.unreadTimer)
    transfer.ended = true
    const { exchange, requestId, size } = transfer
    const { budget, request, response } = exchange
    if (!response || !exchange.kept) return this.#end(transfer, t)
    const { session } = this.recording
    const failed = response.status >= 400
    if (isResource(request, response) && !failed && request.from !== 'test') {
      this.recording.track(keepResource(session, budget, { requestId, url: transfer.firstUrl, size, response }))
    }
    const wanted = request.kind === 'fetch' || request.kind === 'xhr' || (failed && request.kind === 'document')
    if (!wanted) return this.#end(transfer, t)
    if (!this.#admit(transfer, t)) return this.#end(transfer, t, leftOut(transfer))
    const read = async () => {
      if (transfer.stream && (await transfer.stream.opened)) return streamedBody(transfer)
      if (size > MAX_FETCHED) return leftOut(transfer)
      const bytes = bytesOf(await session.send('Network.getResponseBody', { requestId }))
      // The browser keeps nothing of a body that the page took as a Blob.
      return bytes.length || response.headers['content-length'] === '0' ? bytesBody(bytes) : undefined
    }
    this.recording.track(within(BODY_MS, optional(read())).then((body) => this.#end(transfer, t, body)))
  }

  #admit({ exchange }: Transfer, t: number): boolean {
    const admitted = exchange.budget.admit(laneOf(exchange), t)
    if (!admitted) exchange.budget.drop('bodies', t)
    return admitted
  }

  #end({ exchange, size }: Transfer, t: number, body?: Body, open?: true) {
    exchange.budget.spend(laneOf(exchange), body?.text?.length ?? 0)
    exchange.end({ t, size: body?.size ?? size, body, open })
    this.write(exchange)
  }
}

const laneOf = ({ response }: Exchange) => ((response?.status ?? 0) >= 400 ? 'errorBodies' : 'bodies')

const leftOut = ({ size }: Transfer): Body => ({ size, truncated: true })

function streamedBody({ stream, size }: Transfer): Body {
  const bytes = Buffer.concat(stream!.chunks)
  if (bytes.length >= size) return bytesBody(bytes)
  // The part that was kept may end inside a character.
  const whole = bytes.subarray(
    0,
    bytes.findLastIndex((byte) => byte < 0x80 || byte >= 0xc0),
  )
  return { ...bytesBody(whole), size, truncated: true }
}
