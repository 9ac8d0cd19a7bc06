import type { Ledger } from './recording/ledger.ts'
import type { SpecRecorder } from './recording/spec.ts'

/** What cut a spec short. */
export interface Trouble {
  name: 'BrowserCrash' | 'PageHang' | 'CypressEnded' | 'Timeout' | 'Cancelled'
  message: string
}

export const CRASH: Trouble = {
  name: 'BrowserCrash',
  message: 'The browser crashed or was closed. A page that runs out of memory is the usual cause.',
}

export const CYPRESS_ENDED: Trouble = { name: 'CypressEnded', message: 'Cypress ended in the middle of the spec.' }

/** A new one each time: a shared one would hold on to all that ever waited for it. */
export const never = () => new Promise<never>(() => {})

/** Resolves when the run is cancelled or times out, unless `until` comes first. */
export function untilAborted({ signal }: Ledger, until: AbortSignal): Promise<Trouble> {
  return new Promise((resolve) => {
    const abort = () =>
      resolve(
        signal.reason === 'timed-out'
          ? { name: 'Timeout', message: 'The run reached its time limit here. Raise it with --timeout.' }
          : { name: 'Cancelled', message: '' },
      )
    if (signal.aborted) abort()
    else signal.addEventListener('abort', abort, { signal: until })
  })
}

/** A cancelled test has no verdict. Any other trouble fails the test that it hit. */
export async function finishInTrouble(recorder: SpecRecorder, { name, message }: Trouble): Promise<void> {
  if (name !== 'Cancelled') await recorder.interrupt(name, message)
  await recorder.finish()
}
