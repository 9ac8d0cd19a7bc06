import { MAX_BODY } from './bodies.ts'
import { observeConsole } from './console.ts'
import { capText } from './format.ts'
import { Network } from './network.ts'
import { Recording, type CaptureOptions } from './recording.ts'
import { optional, within, type CdpSession } from './session.ts'
import { observeSockets } from './sockets.ts'
import { Stacks } from './stacks.ts'

const SETTLE_MS = 3000

export interface Capture {
  /** The domains are on. Their calls are all sent at once, so a target that waits for a debugger may be resumed sooner. */
  ready: Promise<void>
  /** Resolves when the bodies and mappings in flight are written, or after a few seconds. It never rejects. */
  settle(): Promise<void>
  /** Turns the Network domain off, which also ends this session's throttling, or on again. */
  watchNetwork(isOn: boolean): Promise<unknown>
  /** Stops listening. The domains stay on, as others may use the session. */
  stop(): void
}

function observeNavigation(recording: Recording) {
  const { frames, on } = recording
  function write(frameId: string, url: string, kind: 'load' | 'history') {
    const frame = frames.get(frameId)
    const budget = frames.role(frameId) === 'app' && recording.destination(frameId)?.budget
    if (!frame || !budget || recording.ignores(url)) return
    const t = Date.now()
    if (!budget.admit('net', t)) return budget.drop('net', t)
    const name = frames.isMain(frame) ? undefined : frame.name || frame.id
    budget.trace.write({ type: 'navigation', t, url: capText(url), kind, frame: name })
  }
  on('Page.frameNavigated', ({ frame }) =>
    write(frame.id, frame.unreachableUrl ?? frame.url + (frame.urlFragment ?? ''), 'load'),
  )
  on('Page.navigatedWithinDocument', ({ frameId, url }) => write(frameId, url, 'history'))
  on('Page.windowOpen', ({ url }) => {
    const [budget, t] = [recording.destination()?.budget, Date.now()]
    if (budget?.admit('net', t)) budget.trace.write({ type: 'note', t, name: 'new tab', message: capText(url) })
  })
}

/** Writes a target's console, errors, network and navigation to the current trace. It only observes. */
export function capture(session: CdpSession, options: CaptureOptions): Capture {
  const recording = new Recording(session, options)
  const stacks = new Stacks(recording)
  const network = new Network(recording, stacks)
  const flushConsole = observeConsole(recording, stacks, network)
  observeSockets(recording)
  observeNavigation(recording)

  let networkIsOn = false
  let switching: Promise<unknown>
  function watchNetwork(isOn: boolean) {
    if (isOn === networkIsOn) return switching
    networkIsOn = isOn
    const call = isOn ? session.send('Network.enable', { maxPostDataSize: MAX_BODY }) : session.send('Network.disable')
    return (switching = optional(call))
  }

  const enabled = Promise.allSettled([
    recording.framesLoaded,
    session.send('Runtime.enable'),
    session.send('Log.enable'),
    watchNetwork(true),
  ])

  function flush() {
    flushConsole()
    network.flush()
    recording.reportDrops()
  }

  async function drain() {
    // Its answer comes after every event that the target has sent so far.
    await optional(session.send('Runtime.getIsolateId'))
    network.readUnread()
    await recording.idle()
  }

  return {
    ready: enabled.then(() => {}),
    settle: () => within(SETTLE_MS, drain()).then(flush),
    watchNetwork,
    stop() {
      recording.stop()
      flush()
    },
  }
}
