import type { Protocol } from 'devtools-protocol'
import type { Body, TraceEvent } from '../trace/events.ts'
import { bytesBody, textBody } from './bodies.ts'
import { roundTime, type Recording } from './recording.ts'

const MAX_FRAME = 8 * 1024
const TEXT_FRAME = 1

const frameBody = ({ opcode, payloadData }: Protocol.Network.WebSocketFrame) =>
  opcode === TEXT_FRAME ? textBody(payloadData, MAX_FRAME) : bytesBody(Buffer.from(payloadData, 'base64'), MAX_FRAME)

/** Records WebSockets. One can outlive a test, so each frame goes to the trace of its own time. */
export function observeSockets(recording: Recording): void {
  const { on } = recording
  const sockets = new Map<string, { url: string; clockOffset?: number }>()

  function write(id: string, timestamp: number, action: TraceEvent<'socket'>['action'], read?: () => Body) {
    const socket = sockets.get(id)
    const budget = socket && recording.destination()?.budget
    if (!budget) return
    const t = socket.clockOffset === undefined ? Date.now() : roundTime((timestamp + socket.clockOffset) * 1000)
    const lane = action === 'error' ? budget.laneOfError(socket.url) : 'ws'
    if (!budget.admit(lane, t)) return budget.drop('ws', t)
    const data = read?.()
    budget.spend(lane, 100 + socket.url.length + (data?.text?.length ?? 0))
    budget.trace.write({ type: 'socket', t, id, url: socket.url, action, data })
  }

  on('Network.webSocketCreated', ({ requestId, url }) => {
    if (!recording.ignores(url)) sockets.set(requestId, { url })
  })
  on('Network.webSocketWillSendHandshakeRequest', ({ requestId, timestamp, wallTime }) => {
    const socket = sockets.get(requestId)
    if (socket) socket.clockOffset = wallTime - timestamp
  })
  on('Network.webSocketHandshakeResponseReceived', ({ requestId, timestamp }) => write(requestId, timestamp, 'open'))
  on('Network.webSocketFrameSent', ({ requestId, timestamp, response }) =>
    write(requestId, timestamp, 'sent', () => frameBody(response)),
  )
  on('Network.webSocketFrameReceived', ({ requestId, timestamp, response }) =>
    write(requestId, timestamp, 'received', () => frameBody(response)),
  )
  on('Network.webSocketFrameError', ({ requestId, timestamp, errorMessage }) =>
    write(requestId, timestamp, 'error', () => textBody(errorMessage)),
  )
  on('Network.webSocketClosed', ({ requestId, timestamp }) => {
    write(requestId, timestamp, 'closed')
    sockets.delete(requestId)
  })
}
