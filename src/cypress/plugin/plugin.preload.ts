// `cyscope/plugin`. It wraps the config, since a plugin inside `setupNodeEvents` would lose its handlers to those
// that are registered after it, and drop those from before.
import { isOlder } from '../../platform/versions.ts'
import { afterSetup, isLifecycle, LIFECYCLE_EVENTS, WORKER_MARK } from '../config-process/protocol.ts'
import { RecorderProcess } from './recorder-process.ts'

type Settings = Record<string, unknown>
type Handler = (...args: unknown[]) => unknown
type On = (event: string, handler: unknown) => void
type SetUp = (on: On, config: Settings) => Settings | undefined | Promise<Settings | undefined>

const TESTING_TYPES = ['e2e', 'component']
const wrappers = new WeakSet<SetUp>()

function knowsEvent(version: unknown, event: string): boolean {
  return event !== 'after:browser:launch' || !isOlder(String(version), '13.6')
}

function recording(testingType: string, setUp?: SetUp): SetUp {
  return async (on, config) => {
    if (!config.isTextTerminal) return setUp?.(on, config)
    const recorder = new RecorderProcess(String(config.projectRoot))
    // Only the last handler of each event is held back, so whether the earlier ones run is still up to Cypress.
    const held = new Map<string, Handler>()
    const returned = await setUp?.((event, handler) => {
      if (!isLifecycle(event) || typeof handler !== 'function') return on(event, handler)
      if (held.has(event)) on(event, held.get(event))
      held.set(event, handler as Handler)
    }, config)

    void recorder.call('configured', afterSetup(testingType, config, returned))
    for (const event of LIFECYCLE_EVENTS.filter((each) => held.has(each) || knowsEvent(config.version, each))) {
      on(event, async (...args: unknown[]) => {
        // The results of a whole run are large, and the recorder has them already.
        if (event === 'after:run') await recorder.finish()
        else await recorder.call('before', event, args)
        const value = await held.get(event)?.(...args)
        if (event === 'before:browser:launch' || event === 'after:screenshot') {
          await recorder.call('after', event, args, value)
        }
        return value
      })
    }
    return returned
  }
}

export function withCyscope(config: Settings | Promise<Settings>): Settings | Promise<Settings> {
  if (!config || typeof config !== 'object') {
    throw new TypeError('withCyscope takes the whole Cypress config: withCyscope(defineConfig({ … }))')
  }
  if (config instanceof Promise) return config.then(withCyscope)
  if (WORKER_MARK in process) return config
  const wrapped = { ...config }
  for (const type of TESTING_TYPES) {
    const section = config[type] as { setupNodeEvents?: SetUp } | undefined
    const setUp = section?.setupNodeEvents
    // A config that is wrapped twice is recorded once.
    if (!section || (setUp && wrappers.has(setUp))) continue
    const setupNodeEvents = recording(type, setUp)
    wrappers.add(setupNodeEvents)
    wrapped[type] = { ...section, setupNodeEvents }
  }
  return wrapped
}
