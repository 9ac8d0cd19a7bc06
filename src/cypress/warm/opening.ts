// Runs in the runner page.
import { listen, type Command, type Driver, type Runnable } from '../../recorder/cypress/driver.ts'

/** Commands whose effects a reload of the runner would wipe out. */
const FORGOTTEN = /^(?:intercept|viewport|clock|log|fixture|wrap|as)$/

/** Calls back with the origin that a spec visits before it does anything that lasts, or with null. */
export function watchOpening(driver: Driver, onOpening: (origin: string | null) => void): void {
  let isKnown = false
  function tell(origin: string | null) {
    if (isKnown) return
    isKnown = true
    onOpening(origin)
  }
  listen(driver, 'command:start', (command: Command) => {
    const name = command.get('name')
    if (FORGOTTEN.test(name)) return
    const [target] = (command.get('args') ?? []) as [string | { url?: string } | undefined]
    const url = typeof target === 'string' ? target : target?.url
    tell((name === 'visit' && /^https?:\/\/[^/?#]+/.exec(String(url))?.[0]) || null)
  })
  listen(driver, 'runnable:after:run:async', (_: unknown, { type, err }: Runnable) => {
    if (type === 'test' || err) tell(null)
  })
  listen(driver, 'run:end', () => tell(null))
}
