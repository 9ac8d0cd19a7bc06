import { resolveConfig } from '../../cypress/runner.ts'
import { readSettings } from '../../platform/settings.ts'
import { readSpecPatterns } from '../../source/find-specs.ts'
import { isSensitiveName } from '../../trace/sensitive.ts'
import type { Reply } from '../reply.ts'
import { launchFor } from '../run/launches.ts'
import type { Context } from '../tool.ts'

/** What Cypress keeps in its config for its own use. */
const INTERNAL =
  /^(?:resolved\w*|rawJson|browsers?|socket\w+|\w+Route|xhrUrl|namespace|morgan|report|autoOpen|isTextTerminal|isInteractive|cypressBinaryRoot|setupNodeEvents|additionalIgnorePattern|repoRoot|projectName|supportFolder|arch|platform)$/

/** The config as Cypress resolves it: defaults, the file, the environment and `setupNodeEvents`. */
export async function showConfig(context: Context): Promise<Reply> {
  const { root, store, signal, env } = context
  const launchOf = launchFor({}, context, readSettings(root))
  const [type = 'e2e'] = readSpecPatterns(root, launchOf('e2e').options.configFile).types
  const resolved = await resolveConfig(launchOf(type), signal)
  const shown = Object.entries(resolved)
    .filter(([name]) => !INTERNAL.test(name))
    .sort(([a], [b]) => a.localeCompare(b))
  const redactor = store.secrets.redactor(env)
  redactor.learnNamed(Object.fromEntries(shown))
  const hide = (name: string, value: unknown) => (value && isSensitiveName(name) ? '[redacted]' : value)
  const config = redactor.data<object>(JSON.parse(JSON.stringify(Object.fromEntries(shown), hide)))
  const lines = Object.entries(config).flatMap(([name, value]) =>
    value === null ? [] : `${name} ${JSON.stringify(value)}`,
  )
  return { parts: [`Resolved Cypress config for ${type} tests`, { data: lines.join('\n') }], json: config }
}
