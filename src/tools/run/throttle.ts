import { optional, type CdpSession } from '../../cdp/session.ts'
import { UserError } from '../../platform/errors.ts'

const DEFAULTS = { cpu: 4, network: 400 }
const LIMITS = { cpu: 20, network: 30_000 }

/** What slows the runner's tab for a spec, from `cpu=4` and `network=400`. */
export function parseThrottle(given: string[] | undefined) {
  if (!given) return undefined
  const amounts: Partial<typeof DEFAULTS> = {}
  for (const text of given.flatMap((each) => each.split(','))) {
    const [, kind, amount] = /^(cpu|net(?:work)?)(?:[=:](\d+)(?:x|ms)?)?$/.exec(text.trim().toLowerCase()) ?? []
    const name = kind === 'cpu' ? kind : 'network'
    amounts[name] = Number(amount ?? DEFAULTS[name])
    if (!kind || amounts[name] < 1 || amounts[name] > LIMITS[name]) {
      throw new UserError('--throttle takes cpu, cpu=TIMES (1 to 20), network or network=LATENCY_MS (up to 30000).')
    }
  }
  const apply = (page: CdpSession, rate: number, latency: number) =>
    Promise.all([
      page.send('Emulation.setCPUThrottlingRate', { rate }),
      page.send('Network.emulateNetworkConditions', {
        offline: false,
        latency,
        downloadThroughput: -1,
        uploadThroughput: -1,
      }),
    ])
  return async (page: CdpSession) => {
    await apply(page, amounts.cpu ?? 1, amounts.network ?? 0)
    return () => optional(apply(page, 1, 0))
  }
}
