import { readSettings } from '../platform/settings.ts'
import type { Context } from './tool.ts'

/** The app's address as Cypress would have it, told without running its config. */
export async function findBaseUrl({ root, env, store }: Context): Promise<string | undefined> {
  const { baseUrl, configFile } = readSettings(root)
  const fromConfig = async () => (await import('../source/find-specs.ts')).readSpecPatterns(root, configFile).baseUrl
  return env.CYPRESS_BASE_URL ?? baseUrl ?? (await fromConfig()) ?? store.lastRun('test')?.baseUrl
}
