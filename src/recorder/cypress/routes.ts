import type { TraceEvent } from '../../trace/events.ts'
import { listen, type Command, type Driver } from './driver.ts'
import { now, type Outbox } from './outbox.ts'
import { toJson } from './values.ts'

interface NetFrame {
  eventId: string
  requestId: string
  subscription: { routeId: string; id?: string }
  data: { method: string; url: string }
}

const textOf = (matcher: unknown) => (matcher === undefined ? undefined : String(matcher))

/** Reports each `cy.intercept`, and each request that one matches. */
export function recordRoutes(driver: Driver, outbox: Outbox): void {
  const reported = new WeakSet<object>()
  /** Only its handler can tell whether it answers a request itself. */
  const undecided = new Set<{ frame: NetFrame; hit: TraceEvent<'route-hit'> }>()
  const isStatic = (handler: unknown) => handler !== undefined && typeof handler !== 'function'

  function decide(stubbed: boolean, matches: (frame: NetFrame) => boolean) {
    for (const entry of undecided) {
      if (matches(entry.frame) && undecided.delete(entry)) outbox.add({ ...entry.hit, stubbed })
    }
  }

  listen(driver, 'command:end', (command: Command) => {
    if (command.get('name') !== 'intercept') return
    for (const route of Object.values(driver.state('routes') ?? {})) {
      if (reported.has(route)) continue
      reported.add(route)
      const { method, url, ...rest } = route.options
      outbox.add({
        type: 'route',
        t: now(),
        method: textOf(method),
        url: textOf(url),
        matcher: Object.keys(rest).length ? toJson(rest) : undefined,
        alias: route.alias ?? undefined,
        stubbed: isStatic(route.handler),
      })
    }
  })
  listen(driver, 'net:stubbing:event', (name: string, frame: NetFrame) => {
    const route = driver.state('routes')?.[frame.subscription.routeId]
    if (name !== 'before:request' || frame.subscription.id || !route) return
    const { method, url } = frame.data
    const stubbed = isStatic(route.handler)
    const hit = { type: 'route-hit', t: now(), method, url, alias: route.alias ?? undefined, stubbed } as const
    if (typeof route.handler === 'function') undecided.add({ frame, hit })
    else outbox.add(hit)
  })
  listen(driver, 'backend:request', (kind: string, name: string, sent: Partial<NetFrame>) => {
    if (kind !== 'net') return
    if (name === 'send:static:response') decide(true, ({ requestId }) => requestId === sent.requestId)
    if (name === 'event:handler:resolved') decide(false, ({ eventId }) => eventId === sent.eventId)
  })
  listen(driver, 'command:failed', () => decide(false, () => true))
  listen(driver, 'test:before:run', () => undecided.clear())
}
