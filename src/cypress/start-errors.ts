import { stripVTControlCharacters } from 'node:util'
import { UserError } from '../platform/errors.ts'
import { wasKilled } from './cypress-results.ts'
import type { Ending } from './process.ts'

const NOISE =
  /^\s*(?:\[\d+:[\d/.:]+:[A-Z]+|DevTools listening|libva |MESA|Warning: vk|at (?:async )?.*(?:node:|<embedded>|[\\/]resources[\\/]app[\\/]|node_modules|config-hook\.cjs|<anonymous>\)?$)|[=\-─]{10,}\s*$|Could not find Cypress test run results|Stack Trace:\s*$)|NODE_OPTIONS|tsconfig-paths will be skipped|XDG_RUNTIME_DIR/

const CAUSES: [RegExp, string][] = [
  [
    /No version of Cypress is installed|Cypress binary is missing/,
    'The Cypress binary is missing. Run `npx cypress install`.',
  ],
  [
    /Cannot find module 'cypress'|isn't declared in your dependencies/,
    'Cypress is not installed. Add it to the project.',
  ],
  [/dependency: Xvfb/, 'Cypress needs a display. Install Xvfb (`apt-get install xvfb`), or set DISPLAY.'],
  [/error while loading shared libraries/, 'Cypress lacks a system library. Install the one named below.'],
  [
    /invalid browser name|could not identify a known browser|was not found on your system/i,
    'Cypress found no such browser. Pass --browser one of those that it lists.',
  ],
  [
    /no spec files were found/,
    'No spec matches both the call and `specPattern` in the Cypress config. `source specs` lists the specs.',
  ],
  [/failed to verify that your server is running/, 'The app does not answer at `baseUrl`. Start it, then run again.'],
  [
    /^missing \) after argument list\nSyntaxError/,
    'This Cypress cannot start in a folder with an apostrophe in its path. Rename the folder, or move the project.',
  ],
  [
    /configFile|config file|setupNodeEvents|supportFile|testing type/i,
    'The Cypress config is broken. Fix what Cypress says below, then run again.',
  ],
]

/** Why a Cypress ended before it had run its specs. */
export function startError({ result, output }: Ending): UserError {
  const message = stripVTControlCharacters(result?.message ?? '')
  const printed = stripVTControlCharacters(output)
  const lines = `${printed}\n${printed.includes(message.trim().split('\n', 1)[0]!.trim()) ? '' : message}`.split(
    /\r?\n/,
  )
  const said = lines
    .filter((line) => line.trim() && !NOISE.test(line))
    .slice(-30)
    .join('\n')
    .replace(/Cypress supports the following browsers[^]*?(?=Available browsers)/, '')
  const general =
    result && !wasKilled(result)
      ? 'Cypress could not run. Fix what it says below, or try `cyscope doctor`.'
      : 'Cypress was ended from outside, or crashed. Run again.'
  return new UserError(CAUSES.find(([pattern]) => pattern.test(said))?.[1] ?? general, said || undefined)
}

/** A handler in `setupNodeEvents` threw, which ends a run under plain Cypress too. */
export const handlerError = (event: string, error: { message?: string; stack?: string }) =>
  new UserError(
    `The \`${event}\` handler in the Cypress config threw. Fix it, then run again.`,
    (error.stack ?? error.message)
      ?.split('\n')
      .filter((line) => !NOISE.test(line))
      .join('\n'),
  )
