import { resolve } from 'node:path'
import { findCypress, requireConfig, type Launch } from '../../cypress/launch.ts'
import { UserError } from '../../platform/errors.ts'
import type { Settings } from '../../platform/settings.ts'
import { isOlder } from '../../platform/versions.ts'
import type { TestingType } from '../../source/find-specs.ts'
import type { ArgsOf, Context } from '../tool.ts'
import { cloudOptions } from './cloud.ts'
import { parsePairs } from './pairs.ts'
import type { params } from './tool.ts'

export type RunArgs = ArgsOf<typeof params>

const orNothing = <T extends object>(values: T) => (Object.keys(values).length ? values : undefined)

/** Cypress's own flag takes `a=1,b=2`. No setting's name has a comma or an equals sign, so here that is safe to split. */
const splitSettings = (text: string) => (/^\w+=[^"[{]*$/.test(text) ? text.split(/,(?=[a-z]\w+=)/) : [text])

/** How Cypress is to start for a call: its flags over the project's settings. */
export function launchFor(args: RunArgs, { root, env }: Pick<Context, 'root' | 'env'>, settings: Settings) {
  const install = findCypress(root)
  if (args.expose?.length && install.version && isOlder(install.version, '15.10')) {
    throw new UserError(`--expose needs Cypress 15.10 or later, and this project has ${install.version}. Use --env.`)
  }
  const configFile = args.configFile ?? (settings.configFile && resolve(root, settings.configFile))
  requireConfig(root, configFile)
  const { specPattern, supportFile, screenshotsFolder, projectId, baseUrl } = settings
  const fromSettings = JSON.parse(JSON.stringify({ specPattern, supportFile, screenshotsFolder, projectId, baseUrl }))
  const browser = args.browser ?? settings.browser
  const options = {
    browser: browser && (/[\\/]/.test(browser) ? browser : browser.toLowerCase()),
    headed: args.headed,
    configFile,
    config: orNothing({ ...fromSettings, ...parsePairs('--config', args.config?.flatMap(splitSettings)) }),
    env: orNothing(parsePairs('--env', args.env)),
    expose: orNothing(parsePairs('--expose', args.expose)),
    ...cloudOptions(args),
  }
  return (testingType: TestingType): Launch => ({ root, install, testingType, env: { ...env }, options })
}
