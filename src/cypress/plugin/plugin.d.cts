/// <reference types="cypress" />

/**
 * Makes `cypress run` record a trace of each test in the project's `.cyscope` folder.
 *
 * @example
 * export default withCyscope(defineConfig({ e2e: { baseUrl: 'http://localhost:3000' } }))
 */
export function withCyscope<Config extends Cypress.ConfigOptions | PromiseLike<Cypress.ConfigOptions>>(
  config: Config,
): Config
