import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { chmodSync, existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { bin, createProject, repo } from './support/project.js'

/** A project beside a home of its own, which `../home/` in `files` fills. */
function setUp(files = {}, { installed = true } = {}) {
  const project = createProject({ '../home/.keep': '', ...files }, { modules: null, name: 'my app' })
  const home = join(dirname(project.dir), 'home')
  const unset = { APPDATA: '', XDG_CONFIG_HOME: '', CODEX_HOME: '', CLAUDE_CONFIG_DIR: '' }
  Object.assign(project.env, { HOME: home, USERPROFILE: home, XDG_CACHE_HOME: join(home, '..', 'cache'), ...unset })
  if (installed) {
    mkdirSync(join(project.dir, 'node_modules'))
    symlinkSync(repo, join(project.dir, 'node_modules', 'cyscope'), 'junction')
  }
  onTestFinished(() => project.dispose())
  return { ...project, home, has: (path) => existsSync(join(project.dir, path)) }
}

/** Starts an entry as an editor does, and gives the project that the server chose. */
async function servedBy({ command, args }, { dir, env }, cwd = dir) {
  const client = new Client({ name: 'editor', version: '1.0.0' })
  const expanded = args.map((arg) => arg.replace('${workspaceFolder}', dir))
  await client.connect(new StdioClientTransport({ command, args: expanded, cwd, env }))
  const { content } = await client.callTool({ name: 'project', arguments: { options: '--json' } })
  await client.close()
  return JSON.parse(content[0].text).root
}

const ARGS = ['node_modules/cyscope/dist/cli.js', 'mcp']

test('without --yes it shows the plan and changes nothing', async () => {
  const project = setUp()
  const { code, stdout } = await project.cli('init')
  expect({ code, files: readdirSync(project.dir) }).toEqual({ code: 0, files: ['node_modules', 'package.json'] })
  expect(stdout).toMatch(/add +\.mcp\.json \(Claude Code\)[^]*SKILL\.md[^]*--yes/)
})

test('each editor in use gets an entry that starts, and a second init changes nothing', async () => {
  const project = setUp({ 'CLAUDE.md': '', '.vscode/settings.json': '{}', '../home/.cursor/x': '', '.codex/x': '' })
  expect((await project.cli('init', '--yes')).stdout).toMatch(/^Changed 6 files/)
  const read = (path) => JSON.parse(project.read(path))
  expect(read('.mcp.json')).toEqual({ mcpServers: { cyscope: { command: 'node', args: ARGS } } })
  expect(await servedBy(read('.vscode/mcp.json').servers.cyscope, project)).toBe(project.dir)
  expect(await servedBy(read('.cursor/mcp.json').mcpServers.cyscope, project, project.home)).toBe(project.dir)
  expect(project.read('.codex/config.toml')).toBe(
    '[mcp_servers.cyscope]\ncommand = "node"\nargs = ["node_modules/cyscope/dist/cli.js", "mcp"]\n',
  )
  expect(project.read('.agents/skills/cyscope/SKILL.md')).toMatch(/^---\nname: cyscope\n/)
  expect([project.has('.roo'), readdirSync(join(project.home, '.cursor'))]).toEqual([false, ['x']])
  const { steps } = await project.json('init', '--yes')
  expect(steps.map((step) => step.state)).toEqual(Array(6).fill('unchanged'))
})

test('an install outside the project is registered by its path, until the project has its own', async () => {
  const project = setUp({}, { installed: false })
  expect((await project.cli('init', '--yes', '--no-skill')).stdout).toContain("The path is this machine's")
  const entry = JSON.parse(project.read('.mcp.json')).mcpServers.cyscope
  expect([await servedBy(entry, project), project.has('.claude')]).toEqual([project.dir, false])

  const customised = { ...entry, args: [...entry.args, '--read-only'], env: { A: '1' } }
  project.write({ '.mcp.json': JSON.stringify({ mcpServers: { cyscope: customised } }), [ARGS[0]]: '' })
  await project.cli('init', '--yes')
  expect(JSON.parse(project.read('.mcp.json')).mcpServers.cyscope).toEqual({
    ...customised,
    args: [...ARGS, '--read-only'],
  })
})

test('comments, other servers, a BOM, CRLF and tabs stay, and no other key is shown', async () => {
  const lines = (...entry) =>
    [
      '\ufeff// ours',
      '{',
      '\t"servers": { // tools',
      ...entry,
      '\t\t"db": { "key": "hush" }, // note',
      '\t},',
      '}',
      '',
    ].join('\r\n')
  const project = setUp({ '.vscode/mcp.json': lines() })
  expect((await project.cli('init', '--yes')).stdout).not.toContain('hush')
  expect(project.read('.vscode/mcp.json')).toBe(
    lines('\t\t"cyscope": {', '\t\t\t"command": "node",', `\t\t\t"args": ["${ARGS[0]}", "mcp"]`, '\t\t},'),
  )
})

test.each([
  ['.mcp.json', '{ "mcpServers": {\n  "a": }', /ValueExpected on line 2/],
  ['.mcp.json', '[]', /does not hold an object/],
  ['.mcp.json', '{ "mcpServers": [] }', /mcpServers is not an object/],
  ['.mcp.json', '{ "mcpServers": {}, "mcpServers": {} }', /twice/],
  ['.mcp.json', Buffer.from('\ufeff{}', 'utf16le'), /utf-8/],
  ['.codex/config.toml', 'model = \n', /on line \d/],
])('%s holding %j is left as it is, and the rest is done', async (file, contents, reason) => {
  const project = setUp({ [file]: contents, '.roomodes': '' })
  expect(await project.cli('init', '--yes')).toMatchObject({ code: 2, stdout: expect.stringMatching(reason) })
  expect(readFileSync(join(project.dir, file))).toEqual(Buffer.from(contents))
  expect(project.has('.roo/mcp.json')).toBe(true)
})

test('an entry or a skill that the user wrote is kept', async () => {
  const files = {
    '.mcp.json': '{"mcpServers":{"cyscope":{"type":"http","url":"http://localhost:1/mcp"}}}',
    '.claude/skills/cyscope/SKILL.md': 'mine',
  }
  const project = setUp(files)
  expect((await project.json('init', '--yes')).steps.map((step) => step.state)).toEqual(['custom', 'custom'])
  expect(Object.keys(files).map(project.read)).toEqual(Object.values(files))
})

test('files in the home change only with --global, and never over MCP', async () => {
  const windsurf = '../home/.codeium/windsurf/mcp_config.json'
  const project = setUp({ [windsurf]: '{}', '../home/.cursor/mcp.json': '{}' })
  symlinkSync(join(project.home, '.cursor'), join(project.dir, '.cursor'), 'junction')
  const { call } = await project.mcp()
  expect((await project.cli('init', '--yes')).stdout).toMatch(/outside the project[^]*Windsurf\. Add --global/)
  expect((await project.cli('init', '--yes', '--project', project.home)).stdout).toContain('is your home')
  expect(await call('project', { action: 'init', options: '--yes --global' })).toMatchObject({ isError: true })
  expect([windsurf, '../home/.cursor/mcp.json'].map(project.read)).toEqual(['{}', '{}'])

  expect((await project.cli('init', '--yes', '--global')).code).toBe(0)
  const [fixed, cursor] = [windsurf, '.cursor/mcp.json'].map(
    (file) => JSON.parse(project.read(file)).mcpServers.cyscope,
  )
  expect(await servedBy(fixed, project, project.home)).toBe(project.dir)
  expect(cursor).toEqual({ command: process.execPath, args: [bin, 'mcp', '--project', '${workspaceFolder}'] })
})

test.skipIf(process.platform === 'win32')('a linked file stays a link and keeps its permissions', async () => {
  const project = setUp({ '../home/dotfiles/claude.json': '{ "theme": "dark" }' })
  const [link, target] = [join(project.home, '.claude.json'), join(project.home, 'dotfiles', 'claude.json')]
  chmodSync(target, 0o640)
  symlinkSync(target, link)
  await project.cli('init', '--yes', '--global')
  expect([lstatSync(link).isSymbolicLink(), statSync(target).mode & 0o777]).toEqual([true, 0o640])
  expect(Object.keys(JSON.parse(readFileSync(target, 'utf8')))).toEqual(['mcpServers', 'theme'])
})
