import { capture, type Capture } from '../cdp/capture.ts'
import { formatArguments, formatValue } from '../cdp/format.ts'
import type { RoleOf } from '../cdp/frame-role.ts'
import type { Probes } from '../cdp/probes/registry.ts'
import { optional, type CdpSession } from '../cdp/session.ts'
import type { TraceWriter } from '../store/writer.ts'
import { agentSource } from './channel.ts'
import type { Conditions } from './conditions.ts'
import type { Dialogs } from './dialogs.ts'
import type { Tab, Target } from './tab.ts'
import type { Traffic } from './traffic.ts'

/** What outlives one connection to a browser, and is shared by all its targets. */
export interface Observers {
  root: string
  name: string
  trace: TraceWriter
  probes: Probes
  traffic: Traffic
  conditions: Conditions
  dialogs: Dialogs
  notice(text: string): void
  /** Set when the browser is a test runner's, which must not be disturbed. */
  roleOf?: RoleOf
}

const isForeign = (url: string) => url.startsWith('chrome-extension:')

/** Records a page, a worker or a Node process, and arms the probes on it. */
export function record(session: CdpSession, { root, name, trace, probes, roleOf }: Observers, from?: string): Capture {
  const sink = () => trace
  const captured = capture(session, { root, sink, roleOf, from, ignoreUrl: isForeign })
  // A test runner's page has had its probes armed by the run.
  const armed = roleOf ? undefined : optional(probes.attach(session, { sink, name, from }))
  return {
    ...captured,
    ready: Promise.all([captured.ready, armed]).then(() => {}),
    stop() {
      captured.stop()
      void armed?.then((detach) => detach?.())
    },
  }
}

function watchCrashes(session: CdpSession, tab: Tab, { trace, traffic }: Observers): void {
  const isTab = tab.session === session
  session.on('Inspector.targetReloadedAfterCrash', () => isTab && (tab.crashed = false))
  session.on('Inspector.targetCrashed', () => {
    tab.crashed ||= isTab
    trace.write({ type: 'exception', t: Date.now(), message: isTab ? 'The page crashed' : 'A frame crashed' })
    traffic.changes.notify()
  })
}

/** The successors of these events in `Browser` come only to a client that takes downloads over, from a person or from Cypress. */
function watchDownloads(session: CdpSession, observers: Observers): void {
  const urls = new Map<string, string>()
  session.on('Page.downloadWillBegin', ({ guid, url, suggestedFilename }) => {
    urls.set(guid, url.slice(0, 2000))
    observers.notice(`download ${suggestedFilename}`)
  })
  // The request of a `download` link is not the page's, so nothing else tells that it failed.
  session.on('Page.downloadProgress', ({ guid, state }) => {
    const url = urls.get(guid)
    if (state !== 'inProgress') urls.delete(guid)
    if (state !== 'canceled' || !url || observers.roleOf) return
    const text = `The download of ${url} failed or was cancelled`
    observers.trace.write({ type: 'browser-log', t: Date.now(), level: 'error', category: 'download', text })
  })
}

/** Starts all that a session does with a target. The calls go out at once, so a new target can be resumed right after. */
export function observe({ session, info, tab }: Target, observers: Observers): NonNullable<Target['observed']> {
  const { traffic, conditions, dialogs, roleOf: isGuest } = observers
  const hasFrames = !!tab && !info.type.endsWith('worker')
  const isTab = tab?.session === session
  const calls: unknown[] = [hasFrames && tab.frames.watch(session)]
  const recording = record(session, observers, hasFrames ? undefined : 'worker')
  traffic.watch(session)
  if (hasFrames) watchCrashes(session, tab, observers)
  if (isTab) {
    dialogs.watch(session)
    watchDownloads(session, observers)
  }
  if (!isGuest) {
    conditions.watch(session)
    const filter = [{ type: 'iframe' }, { type: 'worker' }]
    calls.push(
      conditions.applyEmulation(session, isTab),
      conditions.rules.length > 0 && conditions.applyRules(session),
      session.send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true, filter }),
      hasFrames && session.send('Page.addScriptToEvaluateOnNewDocument', { source: agentSource(true) }),
      // A page that is not in front would get no focus events and draw no frames.
      isTab && session.send('Emulation.setFocusEmulationEnabled', { enabled: true }),
    )
  }
  return { ...recording, ready: Promise.allSettled([...calls, recording.ready]) }
}

/** Counts an extension's errors for the list of targets. They are not the app's, so they fail no check. */
export function countErrors(target: Target): void {
  const { session } = target
  const note = (text: string) =>
    (target.errors = { count: (target.errors?.count ?? 0) + 1, last: text.split('\n')[0]! })
  session.on('Runtime.exceptionThrown', ({ exceptionDetails: { exception, text } }) =>
    note(exception ? formatValue(exception) : text),
  )
  session.on('Runtime.consoleAPICalled', ({ type, args }) => type === 'error' && note(formatArguments(args)))
  void optional(session.send('Runtime.enable'))
}
