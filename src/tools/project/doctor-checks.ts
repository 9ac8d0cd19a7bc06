// A check throws a `UserError` for a problem, whose message is the fix.
import { engines } from '../../../package.json'
import type { ResolvedConfig } from '../../cypress/config-process/protocol.ts'
import type { Launch } from '../../cypress/launch.ts'
import { Ledger } from '../../cypress/recording/ledger.ts'
import { startError } from '../../cypress/start-errors.ts'
import { untilAborted } from '../../cypress/trouble.ts'
import { NeedsCold, WarmCypress } from '../../cypress/warm/cypress.ts'
import { coldByCall, coldByConfig } from '../../cypress/warm/sameness.ts'
import { UserError } from '../../platform/errors.ts'
import type { Settings } from '../../platform/settings.ts'
import { isOlder } from '../../platform/versions.ts'
import { findSpecs } from '../../source/find-specs.ts'
import { plural } from '../../trace/text.ts'
import { AppServer, isDirect } from '../run/app-server.ts'
import type { Context } from '../tool.ts'

/** A `note` is no fault: all works, though not at its best. */
export interface Finding {
  state: 'ok' | 'note' | 'problem'
  text: string
  detail?: string
}

type FullConfig = ResolvedConfig & {
  projectId?: string | null
  browsers?: { name: string; majorVersion?: string | number; family: string }[]
}

const ok = (text: string): Finding => ({ state: 'ok', text })
const note = (text: string): Finding => ({ state: 'note', text })

export function checkNode(): Finding {
  const [have, oldest] = [process.versions.node, engines.node.replace('>=', '')]
  return isOlder(have, oldest)
    ? { state: 'problem', text: `This is Node ${have}. Install ${oldest} or later.` }
    : ok(have)
}

export function checkDisplay(env: Context['env']): Finding {
  if (process.platform !== 'linux' || env.DISPLAY) return ok(env.DISPLAY ?? "the system's")
  return ok('Xvfb. Set DISPLAY to see `open` and --headed')
}

export function checkBrowsers({ browsers = [] }: FullConfig): Finding {
  const names = browsers.map(({ name, majorVersion = '' }) => `${name} ${majorVersion}`.trim()).join(', ')
  if (browsers.some(({ family }) => family === 'chromium')) return ok(names)
  return note(`${names || 'none found'}. Only Chrome, Edge and Electron give traces: install one.`)
}

export function checkCloud({ projectId }: FullConfig, env: Context['env']): Finding {
  const missing = [
    ...(projectId ? [] : ['`projectId` in the Cypress config']),
    ...(env.CYPRESS_RECORD_KEY ? [] : ['CYPRESS_RECORD_KEY in the environment']),
  ]
  if (missing.length) return note(`not set up. To use \`run --record\`, set ${missing.join(' and ')}.`)
  return ok(`project ${projectId} and a record key are set. Only a recorded run tests the key`)
}

export async function checkSpecs(root: string, config: ResolvedConfig): Promise<Finding> {
  const { length } = await findSpecs(root, config)
  if (length) return ok(plural(length, 'spec'))
  throw new UserError(
    `No file matches ${[config.specPattern].flat().join(', ')}. Add a spec, or change \`specPattern\`.`,
  )
}

export async function checkApp(
  launch: Launch,
  config: ResolvedConfig,
  settings: Settings,
  context: Context,
): Promise<Finding> {
  const { host, env, signal } = context
  const url = config.baseUrl
  if (launch.testingType === 'component') return ok('Cypress serves the components itself')
  if (!url) return note('not tried. Set `baseUrl` in the Cypress config to have it checked before each run.')
  if (!isDirect(config, env)) return note(`not tried: only Cypress can reach ${url}, through a proxy or \`hosts\`.`)
  await host.use(AppServer).require(url, settings.startCommand, env, signal)
  return ok(`answers at ${url}`)
}

const COLD_FIXES: [RegExp, string][] = [
  [/reporter/, 'Pass --config reporter=spec, or keep that reporter for CI.'],
  [/dev server/, 'Component specs run warm under Vite.'],
  [/runner page/, 'Update cyscope, which may know this Cypress by now.'],
]

function cold(reason: string): Finding {
  const fix = COLD_FIXES.find(([pattern]) => pattern.test(reason))?.[1] ?? 'Use Chrome, Edge or Electron.'
  return note(`runs will be cold, and so slower: ${reason}. ${fix}`)
}

/** Starts a Cypress as a warm run would, up to its browser, but runs no spec. */
export async function checkWarm(
  launch: Launch,
  config: ResolvedConfig,
  { root, store, signal }: Context,
): Promise<Finding> {
  const reason = coldByCall(launch) ?? coldByConfig(config)
  if (reason) return cold(reason)
  const writer = store.createRun('test', { spare: true })
  const ledger = new Ledger(root, writer, signal, { filters: {} })
  // Whether the app is up is another check's matter.
  const cypress = new WarmCypress(launch, { overrides: { baseUrl: null, trashAssetsBeforeRuns: false } })
  const over = new AbortController()
  try {
    const isUp = await Promise.race([
      cypress
        .boot(ledger)
        .then(() =>
          Promise.race([cypress.page().then(() => true), cypress.untilTrouble(over.signal).then(() => false)]),
        ),
      untilAborted(ledger, over.signal).then(() => false),
    ])
    if (!isUp) throw startError((await cypress.process?.kill()) ?? { output: '' })
    return ok(`Cypress stays warm in ${cypress.details.browser?.name}`)
  } catch (error) {
    if (error instanceof NeedsCold) return cold(error.message)
    throw error
  } finally {
    over.abort()
    await cypress.close()
    store.discardRun(writer.record.runId)
  }
}
