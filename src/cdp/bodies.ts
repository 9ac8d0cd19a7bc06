import type { Protocol } from 'devtools-protocol'
import { isUtf8 } from 'node:buffer'
import type { Body, Headers } from '../trace/events.ts'
import { cutAtWord } from './format.ts'
import type { CdpSession } from './session.ts'

export const MAX_BODY = 64 * 1024
/** The largest response that is fetched from the browser, which can only send the whole of one. */
export const MAX_FETCHED = 4 * 2 ** 20

export function textBody(text: string, max = MAX_BODY, size = Buffer.byteLength(text)): Body {
  return text.length > max ? { text: cutAtWord(text, max), size, truncated: true } : { text, size }
}

export function bytesBody(bytes: Buffer, max = MAX_BODY): Body {
  return isUtf8(bytes) && !bytes.includes(0) ? textBody(bytes.toString(), max, bytes.length) : { size: bytes.length }
}

export const bytesOf = ({ body, base64Encoded }: Protocol.Network.GetResponseBodyResponse) =>
  Buffer.from(body, base64Encoded ? 'base64' : 'utf8')

/** As much of a request's body as came with it. */
export const sentBytes = ({ postDataEntries = [] }: Protocol.Network.Request) =>
  Buffer.concat(postDataEntries.map(({ bytes = '' }) => Buffer.from(bytes, 'base64')))

/** A small body comes with the request. A large one, or one that holds a Blob, has to be asked for. */
export async function requestBody(
  session: CdpSession,
  requestId: string,
  request: Protocol.Network.Request,
): Promise<Body> {
  const parts = request.postDataEntries ?? []
  if (parts.length && parts.every(({ bytes }) => bytes !== undefined)) return bytesBody(sentBytes(request))
  const { postData: body, base64Encoded } = await session.send('Network.getRequestPostData', { requestId })
  return bytesBody(bytesOf({ body, base64Encoded }))
}

/** Names in lower case, without HTTP/2's pseudo-headers. Later sets win. */
export function headersOf(...sets: (Protocol.Network.Headers | undefined)[]): Headers {
  const entries = sets.flatMap((set) => Object.entries(set ?? {})).filter(([name]) => !name.startsWith(':'))
  return Object.fromEntries(entries.map(([name, value]) => [name.toLowerCase(), value]))
}
