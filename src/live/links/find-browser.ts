import { existsSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, join, resolve } from 'node:path'
import { UserError } from '../../platform/errors.ts'
import type { Env } from './child.ts'

const BROWSERS = {
  chrome: {
    commands: ['google-chrome-stable', 'google-chrome', 'chrome'],
    mac: 'Google Chrome',
    windows: 'Google/Chrome/Application/chrome.exe',
  },
  chromium: { commands: ['chromium', 'chromium-browser'], mac: 'Chromium', windows: 'Chromium/Application/chrome.exe' },
  edge: {
    commands: ['microsoft-edge-stable', 'microsoft-edge'],
    mac: 'Microsoft Edge',
    windows: 'Microsoft/Edge/Application/msedge.exe',
  },
}

/** A folder on the PATH may be closed to this user. */
const isFile = (path: string) => existsSync(path) && statSync(path).isFile()

function placesOf({ commands, mac, windows }: (typeof BROWSERS)['chrome'], env: Env): string[] {
  const under = (folders: (string | undefined)[], path: string) =>
    folders.flatMap((folder) => (folder ? join(folder, path) : []))
  if (process.platform === 'win32')
    return under([env.LOCALAPPDATA, env.ProgramFiles ?? env.PROGRAMFILES, env['ProgramFiles(x86)']], windows)
  const onPath = commands.flatMap((command) => under([...(env.PATH ?? '').split(delimiter), '/usr/bin'], command))
  return [...under(['/Applications', join(homedir(), 'Applications')], `${mac}.app/Contents/MacOS/${mac}`), ...onPath]
}

/** Whether a live session can use a browser that is named for Cypress, which also runs others. */
export const isDrivable = (browser: string) => !/electron|firefox|webkit|:(?![\\/])/i.test(browser)

/** The program of `chrome`, `chromium` or `edge`, or at a path. With no name, the first that is installed. */
export function findBrowser(named: string | undefined, root: string, env: Env): string {
  if (named && /[\\/]/.test(named)) {
    if (!isFile(resolve(root, named))) throw new UserError(`There is no browser at ${named}.`)
    return resolve(root, named)
  }
  if (!named && env.CHROME_PATH) return findBrowser(resolve(root, env.CHROME_PATH), root, env)
  const wanted = Object.entries(BROWSERS).filter(([name]) => name === (named?.toLowerCase() ?? name))
  const found = wanted.flatMap(([, browser]) => placesOf(browser, env)).find(isFile)
  if (found) return found
  const problem =
    wanted.length === 0
      ? 'A live session runs in chrome, chromium or edge.'
      : `${named ?? 'Chrome, Chromium or Edge'} is not installed.`
  throw new UserError(`${problem} Name a browser's path with \`launch --browser PATH\`, or in CHROME_PATH.`)
}
