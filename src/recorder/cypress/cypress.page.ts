// Runs first in every frame of Cypress's browser, and records in two: the runner, and each frame of `cy.origin`.
import { listen, onDriver, onSpecWindow, specOf, type Driver } from './driver.ts'
import { BINDING } from './messages.ts'
import { recordNotes } from './notes.ts'
import { Outbox } from './outbox.ts'
import { PageWatch } from './page-watch.ts'
import { recordRoutes } from './routes.ts'
import { recordSteps } from './steps.ts'
import { recordTests } from './tests.ts'

function record(driver: Driver, outbox: Outbox) {
  const page = new PageWatch(driver, outbox)
  recordSteps(driver, outbox, page)
  listen(driver, 'automation:request', (name: string, data?: { command?: string; overwrite?: boolean }) => {
    if (name === 'remote:debugger:protocol') outbox.add({ type: 'automation', command: String(data?.command) })
    if (name === 'take:screenshot') outbox.send({ type: 'automation', command: data?.overwrite ? 'overwrite' : name })
  })
  if (window !== window.top) return listen(driver, 'test:before:run', () => page.reset())

  recordNotes(driver, outbox)
  recordRoutes(driver, outbox)
  onSpecWindow(driver, (specWindow) => recordTests(driver, outbox, page, specWindow))
  listen(driver, 'script:error', (error?: { error?: unknown }) => {
    outbox.send({
      type: 'script-error',
      spec: specOf(driver),
      message: String(error?.error ?? 'The spec did not compile.'),
    })
  })
}

const binding = Reflect.get(window, BINDING)
Reflect.deleteProperty(window, BINDING)
if (binding && (window === window.top || location.pathname.endsWith('/spec-bridge-iframes'))) {
  const outbox = new Outbox(binding)
  onDriver((driver) => record(driver, outbox))
}
