import { UNSEEN_FEATURES } from '../../platform/browser-features.ts'
import type { Outcome } from '../config-process/protocol.ts'

const DISABLE = '--disable-features='

/** Adds to what the project's `before:browser:launch` gave, so that a headless Chromium does no work that nobody sees. */
export function leanBrowser([browser, given]: unknown[], outcome: Outcome): Outcome {
  const { family, name, isHeadless } = browser as { family: string; name: string; isHeadless: boolean }
  const options = (outcome.value ?? given) as { args?: string[] }
  if (outcome.error || family !== 'chromium' || name === 'electron' || !isHeadless || !options.args) return outcome
  // Only the last such flag counts.
  const disabled = options.args.findLast((arg) => arg.startsWith(DISABLE))
  return {
    value: {
      ...options,
      args: [...options.args, disabled ? `${disabled},${UNSEEN_FEATURES}` : DISABLE + UNSEEN_FEATURES],
    },
  }
}
