import { StepFailure } from '../steps/step.ts'
import { isDocumentGone, type PageChannel } from './channel.ts'
import type { Targets } from './targets.ts'
import type { Flight, Traffic } from './traffic.ts'

/** A request that is made yet again after this many rounds is a poll. */
const SAME_REQUEST_ROUNDS = 3
const TIMER_POLL_MS = 50

/** Gives true when the page keeps its document, so that no load will follow. */
async function startNavigation(targets: Targets, to: string | number): Promise<boolean> {
  const { session, id: frameId, parentId, contextId } = targets.frame()
  if (typeof to === 'string') {
    const { errorText, loaderId, isDownload } = await session.send('Page.navigate', { url: to, frameId })
    // An error status without a body is the server's answer, and is reported as that.
    if (errorText && !isDownload && errorText !== 'net::ERR_HTTP_RESPONSE_CODE_FAILURE') {
      throw new StepFailure(`${errorText}${errorText.includes('REFUSED') ? ". Is the app's server running?" : ''}`)
    }
    return !loaderId || !!isDownload
  }
  if (parentId)
    await session.send('Runtime.evaluate', { expression: to ? `history.go(${to})` : 'location.reload()', contextId })
  else if (to === 0) await session.send('Page.reload', {})
  else {
    const { entries, currentIndex } = await session.send('Page.getNavigationHistory')
    const entry = entries[currentIndex + to]
    if (!entry) throw new StepFailure(`the history has no ${to < 0 ? 'earlier' : 'later'} page`)
    await session.send('Page.navigateToHistoryEntry', { entryId: entry.id })
  }
  return false
}

/** Resolves at DOMContentLoaded. Images and the rest are left to `settle`, which gives up on them sooner. */
export async function navigate(
  targets: Targets,
  to: string | number,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<void> {
  const { changes, link } = targets
  if (!targets.current && typeof to === 'string') {
    const { targetId } = await link.browser.root.send('Target.createTarget', { url: 'about:blank' })
    const created = () => targets.tabs.find(({ info }) => info.targetId === targetId)
    if (await changes.until(created, timeoutMs, signal)) await targets.use(created()!)
  }
  targets.useFrame('main')
  const frame = targets.frame()
  const { loads, moves } = frame
  let started: { stays?: boolean; error?: unknown } | undefined
  void startNavigation(targets, to)
    .then(
      (stays) => ({ stays }),
      (error: unknown) => ({ error }),
    )
    .then((outcome) => ((started = outcome), changes.notify()))
  const hasMoved = () => (frame.loads > loads || (typeof to === 'number' && frame.moves > moves)) && !frame.parsing
  const arrived = await changes.until(
    () => started && (started.error || started.stays || hasMoved() || !targets.isOpen),
    timeoutMs,
    signal,
  )
  if (started?.error) throw started.error
  if (arrived) return
  // Until it is stopped, a navigation that hangs holds back every call to the page.
  if (frame.loads === loads) void frame.session.send('Page.stopLoading').catch(() => {})
  throw new StepFailure(`the page did not load in ${timeoutMs} ms`)
}

export interface Settling {
  channel: PageChannel
  traffic: Traffic
  /** Milliseconds until the page's last short timer. */
  pending(frame: boolean): Promise<number>
}

/** Waits, round after round, until what began after `since` has ended and has begun nothing more. */
export async function settle({ channel, traffic, pending }: Settling, since: number, timeoutMs: number): Promise<void> {
  const deadline = Date.now() + timeoutMs
  const targets = channel.targets()
  const awaited = new Set<Flight>()
  const rounds = new Map<string, number>()
  const wait = (isDone: () => unknown, ms = Infinity) =>
    traffic.changes.until(isDone, Math.min(ms, deadline - Date.now()), channel.signal)
  const isLoading = () => !!targets.current && !targets.current.crashed && targets.frame().loading
  for (let isFirst = true; Date.now() < deadline && targets.current; isFirst = false) {
    const frame = targets.frame()
    const { loads } = frame
    await wait(() => frame.expectedUntil < Date.now(), frame.expectedUntil - Date.now())
    await wait(() => !isLoading())
    if (isLoading() || !targets.current) return
    const timerMs = await pending(isFirst).catch((error) =>
      isDocumentGone(error) || !targets.current ? 1 : Promise.reject(error),
    )
    const fresh = traffic
      .since(since)
      .filter((flight) => !awaited.has(flight) && (rounds.get(flight.key) ?? 0) < SAME_REQUEST_ROUNDS)
    for (const flight of fresh) awaited.add(flight)
    for (const key of new Set(fresh.map((flight) => flight.key))) rounds.set(key, (rounds.get(key) ?? 0) + 1)
    const moved =
      !targets.current ||
      targets.frame() !== frame ||
      frame.loads > loads ||
      frame.loading ||
      frame.expectedUntil > Date.now()
    if (fresh.length === 0 && timerMs === 0 && !moved) return
    await Promise.all([
      wait(() => fresh.every(({ open }) => !open)),
      timerMs && wait(() => false, Math.min(timerMs, TIMER_POLL_MS)),
    ])
  }
}
