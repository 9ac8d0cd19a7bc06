// Prepares a clone for the tests and the demo. Each step does nothing when its work is already done.
// It runs before `npm ci`, so it and the files in setup/ use only what Node has built in.
import { join } from 'node:path'
import { installBinary } from './setup/binary.mjs'
import { node, repo, SetupError } from './setup/commands.mjs'
import { fixtures, installFixture, installPackages } from './setup/packages.mjs'
import { installSystemPackages } from './setup/system.mjs'

try {
  installSystemPackages()
  installPackages()
  node([join(repo, 'scripts', 'build.mjs')])
  await installBinary(join(repo, 'node_modules'))
  if (!process.argv.includes('--demo')) {
    Object.values(fixtures).forEach(installFixture)
    await installBinary(fixtures.cypress13.modules)
  }
} catch (error) {
  if (!(error instanceof SetupError)) throw error
  console.error(error.message)
  process.exitCode = 2
}
