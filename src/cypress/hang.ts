import { setTimeout as sleep } from 'node:timers/promises'
import type { CdpSession } from '../cdp/session.ts'
import type { Launch } from './launch.ts'
import { never, type Trouble } from './trouble.ts'

/**
 * Resolves when a headless page answers nothing for long, unless `until` comes first. Cypress would wait for ever.
 * It counts its own ticks, not the clock, which also runs while this process is stalled or the machine sleeps.
 */
export async function untilHang(
  page: () => CdpSession | undefined,
  { env, options }: Launch,
  until: AbortSignal,
): Promise<Trouble> {
  const limit = Number(env.CYSCOPE_HANG_SECONDS) || 20
  let silentTicks: number | undefined
  while (!options.headed && (await sleep(1000, true, { signal: until }).catch(() => false))) {
    if (silentTicks === undefined) {
      const ping = page()?.send('Runtime.evaluate', { expression: '0' })
      if (!ping) continue
      silentTicks = 0
      void Promise.allSettled([ping]).then(() => (silentTicks = undefined))
    } else if (++silentTicks >= limit) {
      return {
        name: 'PageHang',
        message: `The page did not respond for ${limit} s: it is in an endless loop, or is blocked.`,
      }
    }
  }
  return never()
}
