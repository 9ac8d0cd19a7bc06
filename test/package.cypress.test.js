import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { cpSync, existsSync, lstatSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { npm, readJson, repo, run } from '../scripts/setup/commands.mjs'
import { createProject } from './support/project.js'

const FILES = {
  'cypress.config.js': 'module.exports = { e2e: { supportFile: false } }',
  'cypress/e2e/sum.cy.js': "it('adds', () => void expect(1 + 1).to.equal(3))",
}

/** A copy of the files that git would commit, so that a build there does not disturb this checkout. */
function copySources(dir) {
  const files = run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { capture: true })
  for (const file of files.split('\0'))
    if (file && existsSync(join(repo, file))) cpSync(join(repo, file), join(dir, file))
}

const sources = {
  tarball(cwd) {
    symlinkSync(join(repo, 'node_modules'), join(cwd, 'node_modules'), 'junction')
    return join(cwd, npm(['pack', '--silent'], { cwd, capture: true }).split('\n').at(-1))
  },
  'git URL'(cwd) {
    const author = ['-c', 'user.name=test', '-c', 'user.email=test@localhost', '-c', 'commit.gpgsign=false']
    for (const args of [['init'], ['add', '.'], ['commit', '--no-verify', '-m', 'test']]) {
      run('git', [...author, ...args], { cwd, capture: true })
    }
    return `git+${pathToFileURL(cwd)}`
  },
}

/** Each file takes whole blocks of 4 kB. */
const bytesOnDisk = (dir) =>
  readdirSync(dir, { recursive: true }).reduce(
    (sum, file) => sum + Math.ceil(lstatSync(join(dir, file)).size / 4096) * 4096,
    0,
  )

describe.each(Object.keys(sources))('installed from a %s', (kind) => {
  const project = createProject(FILES, { modules: null })
  const { dir: cwd, env } = project
  const modules = join(cwd, 'node_modules')
  const cyscope = (...args) => npm(['exec', '--no', '--', 'cyscope', ...args], { cwd, env, capture: true })

  beforeAll(() => {
    const copy = join(dirname(cwd), 'source')
    copySources(copy)
    const scripts = kind === 'tarball' ? ['--ignore-scripts'] : []
    npm(['install', sources[kind](copy), ...scripts, '--prefer-offline', '--no-audit', '--no-fund'], {
      cwd,
      capture: true,
    })
    // Above the project, as in a monorepo, so that it is not counted in the install.
    mkdirSync(join(dirname(cwd), 'node_modules'))
    symlinkSync(join(repo, 'node_modules', 'cypress'), join(dirname(cwd), 'node_modules', 'cypress'), 'junction')
  }, 600_000)
  afterAll(() => project.dispose())

  test('it adds at most 40 MB and no install script', () => {
    const packages = Object.entries(readJson(join(cwd, 'package-lock.json')).packages)
    expect(packages.filter(([, each]) => each.hasInstallScript).map(([path]) => path)).toEqual([])
    expect(bytesOnDisk(modules)).toBeLessThanOrEqual(40_000_000)
  })

  test('after init, the registered server runs a spec and has its manual', async () => {
    expect(cyscope('init', '--yes', '--editor', 'claude-code')).toMatch(/^Changed 2 files/)
    const client = new Client({ name: 'editor', version: '1.0.0' })
    const entry = JSON.parse(project.read('.mcp.json')).mcpServers.cyscope
    await client.connect(new StdioClientTransport({ ...entry, cwd, env }))
    const call = async (name, args) => (await client.callTool({ name, arguments: args })).content[0].text
    try {
      expect(await call('help', { topic: 'editors' })).toMatch(/^# Editors/)
      await call('run', {})
      expect(await call('results', { wait: 'end' })).toMatch(/FAILED 1 of 1[^]*expected 2 to equal 3/)
    } finally {
      await client.close()
    }
  })
})
