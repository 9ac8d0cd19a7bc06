import { version } from '../../../package.json'
import type { ResolvedConfig } from '../../cypress/config-process/protocol.ts'
import { findCypress, type Launch } from '../../cypress/launch.ts'
import { resolveConfig } from '../../cypress/runner.ts'
import { UserError } from '../../platform/errors.ts'
import { readSettings } from '../../platform/settings.ts'
import { readSpecPatterns } from '../../source/find-specs.ts'
import { plural } from '../../trace/text.ts'
import type { Reply } from '../reply.ts'
import { MCP_WAIT_MS } from '../results/report.ts'
import { launchFor } from '../run/launches.ts'
import type { Context } from '../tool.ts'
import {
  checkApp,
  checkBrowsers,
  checkCloud,
  checkDisplay,
  checkNode,
  checkSpecs,
  checkWarm,
  type Finding,
} from './doctor-checks.ts'

const NAMES = [
  'node',
  'settings',
  'cypress',
  'binary',
  'display',
  'config',
  'browsers',
  'specs',
  'app',
  'warm',
  'cloud',
] as const
type Name = (typeof NAMES)[number]

/** Which check a Cypress that did not start has failed. */
const blamedFor = ({ message }: UserError): Name =>
  /binary|system library/.test(message)
    ? 'binary'
    : /display/.test(message)
      ? 'display'
      : /browser/.test(message)
        ? 'browsers'
        : 'config'

/** A check is left out when one that it depends on has failed. */
async function examine(context: Context): Promise<Map<Name, Finding>> {
  const { root, env, signal } = context
  const found = new Map<Name, Finding>([['node', checkNode()]])
  async function attempt<T>(name: Name | typeof blamedFor, work: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await work()
    } catch (error) {
      if (!(error instanceof UserError)) throw error
      if (signal.aborted) return undefined
      found.set(typeof name === 'string' ? name : name(error), {
        state: 'problem',
        text: error.message,
        detail: error.detail,
      })
    }
  }
  async function check(name: Name, work: () => Finding | Promise<Finding>): Promise<boolean> {
    if (signal.aborted) return false
    context.progress(`Checking ${name}`)
    const finding = await attempt(name, work)
    if (finding) found.set(name, finding)
    return finding?.state === 'ok'
  }
  const ok = (name: Name, text: string) => void found.set(name, { state: 'ok', text })

  const settings = await attempt('settings', () => readSettings(root))
  if (settings) ok('settings', 'valid')
  const install = await attempt('cypress', () => findCypress(root))
  if (install) ok('cypress', install.version ?? 'through Yarn Plug’n’Play')
  const launchOf = settings && install && (await attempt('config', () => launchFor({}, context, settings)))
  if (!launchOf) return found

  const [type = 'e2e'] = readSpecPatterns(root, launchOf('e2e').options.configFile).types
  const launch: Launch = launchOf(type)
  context.progress('Starting Cypress')
  const config: ResolvedConfig | undefined = await attempt(blamedFor, () => resolveConfig(launch, signal))
  if (!config) return found
  ok('binary', 'starts')
  ok('config', `loads, for ${type} tests`)
  await check('display', () => checkDisplay(env))
  await check('browsers', () => checkBrowsers(config))
  await check('cloud', () => checkCloud(config, env))
  const hasSpecs = await check('specs', () => checkSpecs(root, config))
  await check('app', () => checkApp(launch, config, settings, context))
  if (hasSpecs) await check('warm', () => checkWarm(launch, config, context))
  return found
}

export async function doctor(caller: Context): Promise<Reply> {
  const limit = caller.via === 'mcp' ? [AbortSignal.timeout(MCP_WAIT_MS)] : []
  const context = { ...caller, signal: AbortSignal.any([caller.signal, ...limit]) }
  const found = await examine(context)
  const checks = NAMES.flatMap((name) => (found.has(name) ? { name, ...found.get(name)! } : []))
  const unchecked = NAMES.filter((name) => !found.has(name))
  const problems = checks.filter(({ state }) => state === 'problem').length
  const verdict = problems ? plural(problems, 'PROBLEM').toUpperCase() : unchecked.length ? 'CUT SHORT' : 'READY'
  const lines = checks
    .toSorted((a, b) => Number(b.state === 'problem') - Number(a.state === 'problem'))
    .map(({ name, state, text, detail }) => {
      const line = `${{ ok: 'ok  ', note: 'note', problem: 'FIX ' }[state]} ${name.padEnd(8)} ${text}`
      return detail ? `${line}\n${detail.replace(/^/gm, '              ')}` : line
    })
  const then = problems
    ? 'fix the above and run doctor again'
    : 'run doctor on the command line, which has no time limit'
  return {
    parts: [
      `${verdict} · cyscope ${version}`,
      { data: lines.join('\n') },
      unchecked.length > 0 && `not checked: ${unchecked.join(', ')}; ${then}`,
    ],
    json: { ok: verdict === 'READY', checks, unchecked },
    exit: problems ? 1 : unchecked.length ? 2 : 0,
  }
}
