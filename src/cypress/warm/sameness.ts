import { join } from 'node:path'
import { ancestors, isInside } from '../../platform/paths.ts'
import type { Env, ResolvedConfig } from '../config-process/protocol.ts'
import type { Launch } from '../launch.ts'

/** Mocha's reporters that only print. */
const PRINTING_REPORTERS = /^(?:spec|dot|list|min|nyan|landing|progress|tap|json|json-stream|doc|markdown|teamcity)$/i
/** What Cypress, its proxy, the browser or the compiler reads as it starts. */
const STARTUP_VARIABLE =
  /^(?:CYPRESS_|npm_config_.*(?:proxy|cafile|cypress)|(?:https?|all|no)_proxy$|NODE_|ELECTRON_|BABEL_|BROWSERSLIST|TS_NODE_|SSL_CERT_|XDG_(?:CONFIG|CACHE)_|LC_|(?:TZ|LANG|LANGUAGE|DISPLAY|HOME|DEBUG|CI)$)/i
/** What a shell or terminal changes by itself. */
const VOLATILE = /^(?:_|PWD|OLDPWD|SHLVL|COLUMNS|LINES|INIT_CWD|npm_(?:lifecycle|command|package)\w*|CYSCOPE_\w+)$/

const LOCK_FILES = ['package.json', 'package-lock.json', 'yarn.lock', 'pnpm-lock.yaml', 'bun.lock', 'bun.lockb']

/** Why this call must run cold, from the call alone. */
export function coldByCall({ options }: Launch): string | undefined {
  if (options.record) return 'recording to the Cloud'
  return /firefox|webkit/i.exec(options.browser?.split(/[\\/]/).at(-1) ?? '')?.[0]
}

export const coldByConfig = ({ reporter = 'spec' }: ResolvedConfig) =>
  PRINTING_REPORTERS.test(reporter) ? undefined : `the ${reporter} reporter`

/** The files that Cypress itself reads once. Those of the config are known to its process. */
export const startupFiles = ({ root, install }: Launch) => [
  join(root, 'cypress.env.json'),
  install.pnp ? install.path : join(install.path, 'package.json'),
  ...ancestors(root)
    .filter((dir) => dir === root || isInside(dir, install.path))
    .flatMap((dir) => LOCK_FILES.map((name) => join(dir, name))),
]

/** A variable that is gone is null. */
export function envChanges(before: Env, now: Env): Record<string, string | null> {
  const names = Object.keys({ ...before, ...now }).filter((name) => before[name] !== now[name] && !VOLATILE.test(name))
  return Object.fromEntries(names.map((name) => [name, now[name] ?? null]))
}

export const isStartupVariable = (name: string) => STARTUP_VARIABLE.test(name)
