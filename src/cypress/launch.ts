import { existsSync, readFileSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import { UserError } from '../platform/errors.ts'
import { ancestors, CYPRESS_CONFIG_FILES } from '../platform/paths.ts'
import type { TestingType } from '../source/find-specs.ts'
import type { Env } from './config-process/protocol.ts'

const OLDEST_VERSION = 12

/** The project's own Cypress. */
export interface Install {
  /** Its package, or under Yarn Plug'n'Play the file that resolves packages. */
  path: string
  pnp?: boolean
  version?: string
}

/** All that decides how Cypress starts. */
export interface Launch {
  root: string
  install: Install
  testingType: TestingType
  /** The caller's environment. */
  env: Env
  /** Options of Cypress's module API, such as `browser`, `config` and `env`. */
  options: { browser?: string; headed?: boolean; configFile?: string; config?: object; [name: string]: unknown }
}

export function findCypress(root: string): Install {
  for (const dir of ancestors(root)) {
    const path = join(dir, 'node_modules', 'cypress')
    if (existsSync(join(path, 'package.json'))) {
      const { version } = JSON.parse(readFileSync(join(path, 'package.json'), 'utf8'))
      if (parseInt(version) >= OLDEST_VERSION) return { path: realpathSync.native(path), version }
      throw new UserError(`This project has Cypress ${version}. Install ${OLDEST_VERSION} or later.`)
    }
    if (existsSync(join(dir, '.pnp.cjs'))) return { path: join(dir, '.pnp.cjs'), pnp: true }
  }
  throw new UserError(
    `Cypress is not installed in ${root} or above it. Run \`npm install --save-dev cypress\` there, or pass --project.`,
  )
}

export function requireConfig(root: string, configFile?: string): void {
  if (configFile && !existsSync(configFile)) {
    throw new UserError(`There is no config file ${configFile}. Give --config-file a path from the project's folder.`)
  }
  if (!configFile && !CYPRESS_CONFIG_FILES.some((name) => existsSync(join(root, name)))) {
    throw new UserError(
      `There is no cypress.config.js, .ts, .mjs or .cjs in ${root}. Pass --project or --config-file, or run \`npx cypress open\` to make one.`,
    )
  }
}
