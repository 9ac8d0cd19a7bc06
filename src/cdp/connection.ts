import { EventEmitter, once } from 'node:events'
import { WebSocket } from 'ws'
import type { CdpSession } from './session.ts'

export interface CdpConnection {
  /** The target that the URL names: the browser, a page or a Node process. */
  root: CdpSession
  /** A target attached with `flatten: true`. */
  session(sessionId: string): CdpSession
  closed: Promise<void>
  close(): void
}

interface PendingCall {
  method: string
  sessionId: string
  resolve(result: never): void
  reject(error: Error): void
}

/** What carries the protocol's messages: a WebSocket, or the pipe to a browser that we launched. */
export interface CdpTransport {
  send(message: string): void
  onMessage(listener: (message: string) => void): void
  isOpen(): boolean
  closed: Promise<unknown>
  close(): void
}

export function speakCdp(transport: CdpTransport): CdpConnection {
  const calls = new Map<number, PendingCall>()
  const listeners = new Map<string, EventEmitter>()
  let lastId = 0

  function rejectCalls(reason: string, sessionId?: string) {
    for (const [id, call] of calls) {
      if (sessionId !== undefined && call.sessionId !== sessionId) continue
      calls.delete(id)
      call.reject(new Error(`${call.method}: ${reason}`))
    }
  }

  transport.onMessage((message) => {
    const { id, result, error, method, params, sessionId = '' } = JSON.parse(message)
    if (method) {
      listeners.get(sessionId)?.emit(method, params)
      if (method !== 'Target.detachedFromTarget') return
      listeners.delete(params.sessionId)
      return rejectCalls('the target detached', params.sessionId)
    }
    const call = calls.get(id)
    calls.delete(id)
    if (error) call?.reject(new Error(`${call.method}: ${error.message}`))
    else call?.resolve(result as never)
  })
  const closed = transport.closed.then(() => rejectCalls('the connection closed'))

  const session = (sessionId: string): CdpSession => ({
    send: (method, ...[params]) =>
      new Promise<never>((resolve, reject) => {
        if (!transport.isOpen()) return reject(new Error(`${method}: the connection closed`))
        calls.set(++lastId, { method, sessionId, resolve, reject })
        transport.send(JSON.stringify({ id: lastId, method, params, sessionId: sessionId || undefined }))
      }),
    on(event, listener) {
      const emitter = listeners.getOrInsertComputed(sessionId, () => new EventEmitter().setMaxListeners(0))
      emitter.on(event, listener)
      return () => void emitter.off(event, listener)
    },
  })

  return { root: session(''), session, closed, close: transport.close }
}

export async function connectCdp(wsUrl: string): Promise<CdpConnection> {
  const socket = new WebSocket(wsUrl, { perMessageDeflate: false, maxPayload: 2 ** 28, handshakeTimeout: 10_000 })
  // Each error is followed by `close`, which ends the calls.
  socket.on('error', () => {})
  const connection = speakCdp({
    send: (message) => socket.send(message),
    onMessage: (listener) => socket.on('message', (data) => listener(String(data))),
    isOpen: () => socket.readyState === WebSocket.OPEN,
    closed: new Promise((resolve) => socket.once('close', resolve)),
    close: () => socket.terminate(),
  })
  await once(socket, 'open')
  return connection
}
