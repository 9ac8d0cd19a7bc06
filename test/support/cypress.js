// `node_modules` folders for `createProject(files, { modules })`. `npm run setup` installs them.
import { fixtures } from '../../scripts/setup/packages.mjs'

/** Cypress 13 and TypeScript 5. */
export const modules13 = fixtures.cypress13.modules

/** Cypress 14 with TypeScript 5, Vite, React, Vite's React plugin and webpack. */
export const modulesComponent = fixtures.component.modules
