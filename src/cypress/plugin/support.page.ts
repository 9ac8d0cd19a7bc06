// `cyscope/support`. The plugin puts the recorder into the browser from outside, so it cannot see from the inside
// that a spec is running without one. This says so in the command log, and thereby in screenshots and videos.
import { safely } from '../../recorder/cypress/driver.ts'
import { PLAN_KEY } from '../../recorder/cypress/messages.ts'

declare const Cypress: {
  config(name: 'isTextTerminal'): boolean
  once(event: 'command:enqueued', listener: () => void): void
  log(entry: object): void
}

safely(() => {
  if (!Cypress.config('isTextTerminal') || Symbol.for(PLAN_KEY) in window.top!) return
  const message = 'no trace is recorded: wrap the config in withCyscope, and use Chrome, Edge or Electron'
  console.warn(`cyscope: ${message}`)
  Cypress.once('command:enqueued', () =>
    safely(() => Cypress.log({ name: 'cyscope', message, event: true, end: true })),
  )
})
