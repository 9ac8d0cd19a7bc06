import { setTimeout as sleep } from 'node:timers/promises'
import { within, type CdpSession } from '../cdp/session.ts'

const hangSeconds = (env: Record<string, string | undefined>) => Number(env.CYSCOPE_HANG_SECONDS) || 20

/** Resolves, with words for it, when the page answers nothing for long. Cypress itself would wait for ever. */
export async function untilHang(
  page: () => CdpSession | undefined,
  env: Record<string, string | undefined>,
  signal: AbortSignal,
): Promise<string> {
  while (await sleep(1000, true, { signal }).catch(() => false)) {
    const ping = page()?.send('Runtime.evaluate', { expression: '0' })
    const answered = !ping || (await within(hangSeconds(env) * 1000, ping.then(Boolean, Boolean)))
    if (!answered) return `The page did not respond for ${hangSeconds(env)} s: it is in an endless loop, or is blocked.`
  }
  return new Promise(() => {})
}
