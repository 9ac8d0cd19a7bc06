import { setTimeout as sleep } from 'node:timers/promises'
import type { Protocol } from 'devtools-protocol'
import { optional, type CdpSession } from '../cdp/session.ts'
import type { Emulation, NetworkRule } from '../steps/driver.ts'
import { urlMatches } from '../steps/urls.ts'

function contentTypeOf(body: string): string {
  try {
    JSON.parse(body)
    return 'application/json'
  } catch {
    return `text/${body.trimStart().startsWith('<') ? 'html' : 'plain'}; charset=utf-8`
  }
}

/** A session's network rules and emulation. Each target gets them, also one that comes later. */
export class Conditions {
  rules: NetworkRule[] = []
  emulation: Emulation = {}

  watch(session: CdpSession): void {
    session.on('Fetch.requestPaused', (event) => void optional(this.#answer(session, event)))
  }

  applyRules(session: CdpSession): Promise<unknown> {
    const isOn = this.rules.length > 0
    return Promise.allSettled([
      isOn ? session.send('Fetch.enable', {}) : session.send('Fetch.disable'),
      // What the cache answers would get past the rules.
      session.send('Network.setCacheDisabled', { cacheDisabled: isOn }),
    ])
  }

  /** A target that is no page refuses some of these, and that does no harm. */
  async applyEmulation(session: CdpSession, isPage: boolean, changes = this.emulation): Promise<void> {
    const { screen, scheme, locale, timezone, network } = changes
    const throughput = network?.kbps ? network.kbps * 125 : -1
    const userAgent = this.emulation.screen?.userAgent ?? ''
    const acceptLanguage = this.emulation.locale
    await Promise.allSettled([
      isPage &&
        screen &&
        session.send('Emulation.setDeviceMetricsOverride', {
          width: screen.width,
          height: screen.height,
          deviceScaleFactor: screen.scale ?? 1,
          mobile: !!screen.mobile,
        }),
      isPage && screen && session.send('Emulation.setTouchEmulationEnabled', { enabled: !!screen.mobile }),
      (screen || locale) && session.send('Network.setUserAgentOverride', { userAgent, acceptLanguage }),
      scheme &&
        session.send('Emulation.setEmulatedMedia', { features: [{ name: 'prefers-color-scheme', value: scheme }] }),
      locale && session.send('Emulation.setLocaleOverride', { locale }),
      timezone && session.send('Emulation.setTimezoneOverride', { timezoneId: timezone }),
      // Deprecated, but its successors are too new for the Electron of many apps.
      network &&
        session.send('Network.emulateNetworkConditions', {
          offline: network.offline,
          latency: network.latencyMs,
          downloadThroughput: throughput,
          uploadThroughput: throughput,
        }),
    ])
  }

  async #answer({ send }: CdpSession, { requestId, request }: Protocol.Fetch.RequestPausedEvent) {
    const header = (name: string) => Object.entries(request.headers).find(([key]) => key.toLowerCase() === name)?.[1]
    const askedMethod = request.method === 'OPTIONS' ? header('access-control-request-method') : undefined
    const rule = this.rules.find(
      ({ pattern, method }) =>
        (!method || method === (askedMethod ?? request.method)) && urlMatches(request.url, pattern),
    )
    if (!rule) return send('Fetch.continueRequest', { requestId })
    if (!rule.answer) return send('Fetch.failRequest', { requestId, errorReason: 'BlockedByClient' })
    const { status, body, delayMs } = askedMethod ? { status: 204, body: '', delayMs: 0 } : rule.answer
    const headers = {
      'content-type': contentTypeOf(body),
      'access-control-allow-origin': header('origin'),
      'access-control-allow-credentials': header('origin') && 'true',
      'access-control-allow-methods': askedMethod,
      'access-control-allow-headers': header('access-control-request-headers'),
    }
    if (delayMs) await sleep(delayMs, undefined, { ref: false })
    const responseHeaders = Object.entries(headers).flatMap(([name, value]) => (value ? { name, value } : []))
    return send('Fetch.fulfillRequest', {
      requestId,
      responseCode: status,
      responseHeaders,
      body: Buffer.from(body).toString('base64'),
    })
  }
}
