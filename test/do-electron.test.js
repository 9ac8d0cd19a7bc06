// The Electron here is the one inside Cypress's binary, given another app to run. Electron's own package
// downloads its program, which an offline install cannot do.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { copyFileSync, readdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { isRunning, useLiveApp } from './support/live.js'
import { repo } from './support/project.js'

const DIST = 'node_modules/electron/dist'
const files = {
  'node_modules/electron/package.json': '{ "name": "electron", "version": "1.0.0" }',
  'node_modules/electron/path.txt': 'electron',
  // As Electron's default app does, it runs the folder that it is given. This build of Electron ignores
  // --inspect-brk, so the app opens its inspector itself.
  [`${DIST}/resources/app/package.json`]: '{ "name": "cyscope-test-app", "version": "1.0.0" }',
  [`${DIST}/resources/app/index.js`]: `if (!process.env.NO_INSPECTOR) require('node:inspector').open(0, '127.0.0.1', true)
require(process.argv.slice(1).find((arg) => !arg.startsWith('-')))`,
  'package.json': '{ "main": "main.js" }',
  'main.js': `const { app, BrowserWindow, ipcMain } = require('electron')
console.log('main began')
app.setPath('userData', __dirname + '/data')
app.disableHardwareAcceleration()
const show = (file) => new BrowserWindow({ webPreferences: { nodeIntegration: true, contextIsolation: false } }).loadFile(__dirname + file)
ipcMain.handle('save', () => (global.saves = (global.saves ?? 0) + 1))
ipcMain.handle('break', () => console.error(new Error('disk is full')))
ipcMain.handle('throw', () => void setImmediate(() => { throw new Error('thrown in main') }))
ipcMain.handle('reject', () => void Promise.reject(new Error('rejected in main')))
ipcMain.handle('settings', () => show('/settings.html'))
ipcMain.handle('quit', () => app.quit())
process.on('uncaughtException', () => {})
app.whenReady().then(() => show('/index.html'))`,
  'index.html': `<meta http-equiv="Content-Security-Policy" content="script-src 'unsafe-inline'"><title>Notes</title><p id=out></p><script>
console.log('renderer began')
for (const name of ['save', 'break', 'throw', 'reject', 'settings', 'quit']) {
  const onclick = async () => (out.textContent = name + ' gave ' + (await require('electron').ipcRenderer.invoke(name)))
  document.body.append(Object.assign(document.createElement('button'), { textContent: name, onclick }))
}</script>`,
  'settings.html': '<title>Settings</title><h1>Preferences</h1>',
}

describe.runIf(process.platform === 'linux')('Electron', () => {
  const app = useLiveApp({}, files, { modules: null })
  const run = async (...args) => (await app.project.start(args, { env: { DISPLAY: display } }).done).stdout
  const eventually = (...args) => expect.poll(() => run(...args), { timeout: 30_000 })
  let xvfb, display

  beforeAll(async () => {
    const cypress = (...args) =>
      execFileSync(process.execPath, [join(repo, 'node_modules/cypress/bin/cypress'), ...args], {
        encoding: 'utf8',
      }).trim()
    const binary = join(cypress('cache', 'path'), cypress('version', '--component', 'package'), 'Cypress')
    const dist = join(app.project.dir, DIST)
    copyFileSync(join(binary, 'Cypress'), join(dist, 'electron'))
    for (const name of readdirSync(binary).filter((each) => !/^(?:Cypress|resources|browser_v8.*)$/.test(each)))
      symlinkSync(join(binary, name), join(dist, name))
    symlinkSync(join(binary, 'v8_context_snapshot.bin'), join(dist, 'browser_v8_context_snapshot.bin'))
    xvfb = spawn('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp'], { stdio: ['ignore', 'pipe', 'ignore'] })
    display = `:${String(await once(xvfb.stdout, 'data')).trim()}`
  })
  afterAll(() => xvfb.kill())

  test('drives the window, and captures both processes from their first line', async () => {
    const reply = await run(
      'do',
      'electron .; click save; expect text save gave 1; eval require("node:vm").runInThisContext("saves") --main; verify',
    )
    expect(reply).toMatch(/^OK\n.*index\.html since it is the only page.*eval 1/s)
    expect(await run('timeline', '--source', 'main')).toContain('main began')
    expect(await run('timeline', '--source', 'renderer')).toContain('renderer began')
  })

  test.each([
    ['break', 'disk is full at main.js:7'],
    ['throw', 'thrown in main at main.js:8'],
    ['reject', 'rejected in main'],
  ])('an error of the main process fails verify: %s', async (button, evidence) => {
    await run('do', `click ${button}`)
    await eventually('do', 'verify').toMatch(new RegExp(`^FAILED.*main .*${evidence}`, 's'))
  })

  test('reaches a second window, and starts the app again after it has quit', async () => {
    expect(await run('do', 'click settings; tab settings.html; expect text Preferences; tab 1; click quit')).toMatch(
      /^OK/,
    )
    await eventually('do', 'sessions').toContain('not connected')
    const reply = await run('do', 'click save; expect text save gave 1; sessions; close')
    expect(reply).toMatch(/^OK/)
    expect(isRunning(Number(/pid (\d+)/.exec(reply)[1]))).toBe(false)
  })

  test('says so when an app allows no inspector, and still drives its window', async () => {
    const { stdout } = await app.project.start(['do', 'electron .; click save; close'], {
      env: { DISPLAY: display, NO_INSPECTOR: '1' },
    }).done
    expect(stdout).toMatch(/^OK.*allows no inspector.*save gave 1/s)
  })
})
