import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { run, say, SetupError, succeeds } from './commands.mjs'

/** Debian's name for a package, and the programs of which one shows that it is there. */
const PROGRAMS = {
  chromium: ['chromium', 'chromium-browser'],
  xvfb: ['Xvfb'],
  xauth: ['xauth'],
}
const LIBRARIES = {
  'libgtk-3-0': 'libgtk-3.so.0',
  libgbm1: 'libgbm.so.1',
  libnotify4: 'libnotify.so.4',
  libnss3: 'libnss3.so',
  libxss1: 'libXss.so.1',
  libasound2: 'libasound.so.2',
  libxtst6: 'libXtst.so.6',
}

const folders = [...(process.env.PATH ?? '').split(delimiter), '/sbin', '/usr/sbin']
const which = (program) => folders.map((dir) => join(dir, program)).find(existsSync)

function missingPackages() {
  const libraries = which('ldconfig') ? run(which('ldconfig'), ['-p'], { capture: true }) : ''
  return [
    ...Object.keys(PROGRAMS).filter((name) => !PROGRAMS[name].some(which)),
    ...Object.keys(LIBRARIES).filter((name) => !libraries.includes(LIBRARIES[name])),
  ]
}

/** Debian 13 and Ubuntu 24.04 renamed some libraries. */
const aptName = (name) =>
  succeeds(() => run('apt-cache', ['show', `${name}t64`], { capture: true })) ? `${name}t64` : name

/** Chromium, a virtual display and the libraries that Cypress loads. macOS and Windows need none of the last two. */
export function installSystemPackages() {
  const missing = process.platform === 'linux' ? missingPackages() : []
  if (missing.length === 0) return
  if (!which('apt-get')) {
    throw new SetupError(`Install your system's packages for these, then try again: ${missing.join(' ')}`)
  }
  if (process.getuid() !== 0) {
    const command = `sudo apt-get update && sudo apt-get install -y ${missing.map(aptName).join(' ')}`
    throw new SetupError(`Some system packages are missing. Run this, then try again:\n\n  ${command}\n`)
  }
  say(`installing ${missing.join(', ')}`)
  const env = { DEBIAN_FRONTEND: 'noninteractive' }
  // One source that does not answer fails the update, and the install may still work.
  succeeds(() => run('apt-get', ['update', '-qq'], { env }))
  run('apt-get', ['install', '-y', '-qq', ...missing.map(aptName)], { env })
}
