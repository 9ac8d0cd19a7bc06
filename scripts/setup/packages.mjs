import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { npm, readJson, repo, say } from './commands.mjs'

const QUIETLY = ['--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error']

const fixture = (name, dependencies) => ({ name, dependencies, modules: join(repo, '.cache', name, 'node_modules') })

/** The `node_modules` folders of test projects that need other packages than cyscope's own. */
export const fixtures = {
  cypress13: fixture('cypress13', { cypress: '13.17.0', typescript: '5.9.3' }),
  component: fixture('component', {
    '@vitejs/plugin-react': '4.7.0',
    cypress: '14.5.4',
    react: '19.3.1',
    'react-dom': '19.3.1',
    typescript: '5.9.3',
    vite: '6.4.6',
    webpack: '5.114.6',
  }),
}

/** npm writes this list last, so it tells of a finished install. */
const installedIn = (modules) => readJson(join(modules, '.package-lock.json'))?.packages ?? {}

export function installPackages() {
  const installed = installedIn(join(repo, 'node_modules'))
  const locked = Object.entries(readJson(join(repo, 'package-lock.json')).packages)
  const needed = locked.filter(([path, { optional }]) => path && !optional)
  if (needed.every(([path, { version }]) => installed[path]?.version === version)) return
  say('installing npm packages')
  npm(['ci', '--include=dev', ...QUIETLY])
}

export function installFixture({ name, dependencies, modules }) {
  const installed = installedIn(modules)
  const versions = Object.keys(dependencies).map((each) => installed[`node_modules/${each}`]?.version)
  if (isDeepStrictEqual(versions, Object.values(dependencies))) return
  say(`installing the packages of the ${name} test projects`)
  const cwd = dirname(modules)
  mkdirSync(cwd, { recursive: true })
  writeFileSync(join(cwd, 'package.json'), JSON.stringify({ private: true, dependencies }, null, 2))
  npm(['install', ...QUIETLY], { cwd })
}
