import { execFileSync } from 'node:child_process'
import { existsSync, globSync, mkdirSync, readdirSync, readlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { isRunning, startOwnBrowser, useLiveApp } from './support/live.js'

const app = useLiveApp({
  '/': `<title>Shop</title><button onclick="console.error('from the app')">Go</button>`,
  '/other': `<title>Mail</title>Private<script>setInterval(() => console.error('from another tab'), 20)</script>`,
})
const SLOWLY = { timeout: 30_000 }
const pidOf = async (name) => Number(new RegExp(`session ${name} .*pid (\\d+)`).exec(await app.do('sessions'))[1])

/** The throwaway profiles of the running browsers, and the temporary folders that hold their sockets. */
function browserFolders() {
  const profiles = globSync(join(app.cache, 'cyscope', '*', 'browsers', '*'))
  expect(profiles).not.toEqual([])
  if (process.platform === 'win32') return profiles
  return profiles.flatMap((profile) => [profile, dirname(readlinkSync(join(profile, 'SingletonSocket')))])
}

async function ownBrowser(options) {
  const browser = await startOwnBrowser(app.url, options)
  onTestFinished(browser.close)
  await expect.poll(browser.pages, SLOWLY).toMatchObject([{ title: 'Shop' }])
  return browser
}

test('named sessions are apart, and close ends only the one named', async () => {
  await app.do(`open ${app.url}; eval localStorage.who = 'ann'`, '--app ann')
  expect(await app.do(`open ${app.url}; storage local`, '--app bob')).toContain('storage empty')
  const [ann, bob] = [await pidOf('ann'), await pidOf('bob')]
  await app.do('close', '--app bob')
  expect([isRunning(ann), isRunning(bob)]).toEqual([true, false])

  expect(await app.do('detach', '--app ann')).toContain('keeps running')
  expect(await app.do('storage local; click Go', '--app ann')).toMatch(/who = ann.*from the app/s)
  expect(await pidOf('ann')).toBe(ann)
  await app.do('close', '--app ann')
  expect(readdirSync(app.cache, { recursive: true }).filter((path) => path.includes('profile-'))).toEqual([])
})

test("a path is opened under Cypress's baseUrl, and a step with no page says so at once", async () => {
  app.routes['/shop/cart'] = 'In the cart'
  expect(await app.do('click Go')).toContain('no page is open')
  expect(await app.do('open /cart')).toContain('no baseUrl is set')
  app.project.write({ 'cypress.config.js': `module.exports = { e2e: { baseUrl: '${app.url}/shop' } }` })
  expect(
    await app.do('open /cart; expect text In the cart; open /shop/cart; open cart; verify --since do; close'),
  ).toMatch(/^OK\n/)
})

test('a profile keeps a login, outside the project', async () => {
  await app.do(`launch --profile admin; open ${app.url}; eval document.cookie = 'in=1', localStorage.in = 1; close`)
  expect(
    await app.do(
      `launch --profile admin; open ${app.url}; expect eval document.cookie === 'in=1' && localStorage.in; close`,
    ),
  ).toMatch(/^OK/)
  expect(readdirSync(join(app.project.dir, '.cyscope'), { recursive: true }).join()).not.toMatch(/cookies/i)
})

test('a page that crashes and a browser that dies come back in the same trace', async () => {
  const { runId } = await app.project.json('do', `open ${app.url}`)
  await app.do('open chrome://crash')
  expect(await app.do('verify')).toContain('the page crashed')
  expect(await app.do(`open ${app.url}; verify`)).toMatch(/^OK/)
  const folders = browserFolders()
  process.kill(await pidOf('default'), 'SIGKILL')
  await expect.poll(() => app.do('sessions'), SLOWLY).toContain('not connected')
  await expect.poll(() => folders.filter(existsSync), SLOWLY).toEqual([])
  expect(await app.project.json('do', `open ${app.url}; verify; close`)).toMatchObject({ ok: true, runId })
})

test('attaches to the tab that is the app, leaves the others alone, and survives a restart', async () => {
  const first = await ownBrowser()
  const { port } = first
  await first.openTab(`${app.url}/other`)
  expect(await app.do(`attach ${port} --target shop`)).toContain(`on ${app.url}/ since it matches --target`)
  expect(await app.do('mark m; click Go; targets; verify --since m', `--app ${port}`)).toMatch(
    /error 1 error\n.*tab \d .*\/other/s,
  )
  expect(await app.do('attach 0')).toContain('PORT is the number')

  await first.close()
  expect(await app.do('state')).toContain(`No browser has a debug port at ${port}`)
  const second = await ownBrowser({ port })
  await expect.poll(() => app.do('sessions'), SLOWLY).toContain(`port ${port}`)
  expect(await app.do('click Go; after m')).toMatch(/the app has restarted.*from the app at \/:1 ×2/s)
  expect(await app.do('close')).toContain('cyscope did not start it')
  expect(await second.pages()).toHaveLength(1)
})

test("finds a worktree's app by its branch, and lists extensions with their errors", async () => {
  const extension = join(app.cache, 'extension')
  mkdirSync(extension)
  const manifest = { manifest_version: 3, name: 'x', version: '1', background: { service_worker: 'w.js' } }
  writeFileSync(join(extension, 'manifest.json'), JSON.stringify(manifest))
  writeFileSync(join(extension, 'w.js'), "console.error('extension broke')")
  const { port } = await ownBrowser({
    flags: [`--load-extension=${extension}`, '--disable-features=DisableLoadExtensionCommandLineSwitch'],
  })
  const git = (...args) =>
    execFileSync(
      'git',
      ['-c', 'user.name=t', '-c', 'user.email=t@example.com', '-c', 'commit.gpgsign=false', ...args],
      { cwd: app.project.dir, stdio: 'ignore' },
    )
  git('init')
  git('commit', '--allow-empty', '-m', 'first')
  git('worktree', 'add', '../second', '-b', 'feature/cart')
  app.project.write({ '../second/cyscope.config.json': JSON.stringify({ apps: { default: { port } } }) })
  expect(await app.do('verify; sessions', '--app feature/cart')).toMatch(
    new RegExp(`^OK.*feature/cart r\\d+ · port ${port}`, 's'),
  )
  await expect
    .poll(() => app.do('targets', '--app feature/cart'), SLOWLY)
    .toMatch(/extension .*w\.js 1 error, last: extension broke/)
  await app.do('detach', '--app feature/cart')
})

test('a flood of log lines is counted exactly, and hides no error', async () => {
  const flood = 'for (let i = 0; i < 30000; i++) console.log(i); console.error(`needle`)'
  const { runId, steps } = await app.project.json('do', `open ${app.url}; eval '${flood}' --timeout 60000; verify`)
  expect(steps[2].failure.evidence.join()).toContain('needle')
  const events = app.project
    .read(`.cyscope/runs/${runId}/traces/trace1.jsonl`)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  const dropped = events.reduce((sum, event) => sum + (event.type === 'dropped' ? event.count : 0), 0)
  expect(dropped).toBeGreaterThan(0)
  expect(events.filter(({ level }) => level === 'log').length + dropped).toBe(30_000)
})

test('a browser that cannot start says why, and a launched one ends with a killed daemon', async () => {
  expect(await app.do('launch --browser firefox', '--app x')).toContain('runs in chrome, chromium or edge')
  expect(await app.do(`launch --browser '${process.execPath}'`, '--app x')).toMatch(/did not start.*bad option/s)
  const pid = await pidOf('default')
  const { pid: daemon } = JSON.parse(
    app.project.read(`.cyscope/runs/${(await app.project.json('do', 'state')).runId}/run.json`),
  )
  const folders = browserFolders()
  process.kill(daemon, 'SIGKILL')
  await expect.poll(() => isRunning(pid), SLOWLY).toBe(false)
  await expect.poll(() => folders.filter(existsSync), SLOWLY).toEqual([])
})
