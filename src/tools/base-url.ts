import { readSettings } from '../platform/settings.ts'
import type { Context } from './tool.ts'

/** The app's address as Cypress would have it, told without running its config. */
export async function findBaseUrl({ root, env, store }: Context): Promise<string | undefined> {
  const { baseUrl } = readSettings(root)
  const fromConfig = async () => new (await import('../source/cypress-config.ts')).CypressConfig(root).baseUrl(env)
  return env.CYPRESS_BASE_URL ?? baseUrl ?? (await fromConfig()) ?? store.lastRun('test')?.baseUrl
}
