import { existsSync, mkdtempSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { readlink, rm } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import type { Protocol } from 'devtools-protocol'
import { optional, within, type CdpSession } from '../../cdp/session.ts'
import { UNSEEN_FEATURES } from '../../platform/browser-features.ts'
import { guard } from '../../platform/processes.ts'
import { readSettings } from '../../platform/settings.ts'
import { privateDir } from '../../platform/user-dirs.ts'
import type { WayIn } from '../../steps/driver.ts'
import { Child, sandboxFlags, type Env } from './child.ts'
import { findBrowser, isDrivable } from './find-browser.ts'
import type { Link } from './link.ts'

const ABANDONED_MS = 24 * 3600 * 1000

/** No traffic or prompts of the browser's own, and no slowing of a window that is not in front. */
const FLAGS = `--remote-debugging-pipe --no-first-run --no-default-browser-check --disable-background-networking
  --disable-component-update --disable-sync --disable-default-apps --disable-breakpad --disable-search-engine-choice-screen
  --disable-component-extensions-with-background-pages --disable-background-timer-throttling --disable-renderer-backgrounding
  --disable-backgrounding-occluded-windows --disable-ipc-flooding-protection --disable-hang-monitor --disable-popup-blocking
  --disable-back-forward-cache --disable-dev-shm-usage --disable-field-trial-config --password-store=basic --use-mock-keychain
  --allow-insecure-localhost --mute-audio --window-size=1280,860
  --disable-features=Translate,MediaRouter,OptimizationHints,AutofillServerCommunication,HttpsUpgrades,PaintHolding,PasswordLeakDetection,DeferRendererTasksAfterInput,${UNSEEN_FEATURES}`.split(
  /\s+/,
)

const removeFolder = (path: string) => optional(rm(path, { recursive: true, force: true, maxRetries: 3 }))

/** Removes a folder when the browser has ended, or with it if this process ends first. */
async function removeAfter({ exited }: Child, folder: string): Promise<void> {
  const release = guard(folder)
  await exited
  await removeFolder(folder)
  release()
}

/** Outside Windows a browser keeps a socket in a temporary folder, which it leaves behind when it is killed. */
async function removeSocketAfter(child: Child, profile: string): Promise<void> {
  const socket = await optional(readlink(join(profile, 'SingletonSocket')))
  if (socket) await removeAfter(child, dirname(socket))
}

function throwawayProfile(root: string): string {
  const parent = privateDir(root, 'browsers')
  for (const path of readdirSync(parent).map((name) => join(parent, name))) {
    if (Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) > ABANDONED_MS) void removeFolder(path)
  }
  return mkdtempSync(join(parent, 'profile-'))
}

/** A browser forgets session cookies when it quits, and most logins are one. */
function cookieJar(browser: CdpSession, file: string) {
  return {
    async save() {
      const answer = await within(1000, optional(browser.send('Storage.getCookies', {})))
      if (answer) writeFileSync(file, JSON.stringify(answer.cookies), { mode: 0o600 })
    },
    async restore() {
      const saved: Protocol.Network.Cookie[] = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : []
      await browser.send('Storage.setCookies', { cookies: saved })
    },
  }
}

export async function launchBrowser(way: WayIn & { kind: 'launch' }, root: string, env: Env): Promise<Link> {
  const { browser: usual } = readSettings(root)
  const program = findBrowser(way.browser ?? (usual && isDrivable(usual) ? usual : undefined), root, env)
  const profile = way.profile ? privateDir(root, 'profiles', way.profile.toLowerCase()) : throwawayProfile(root)
  const mode = way.headed ? [] : ['--headless', '--hide-scrollbars', '--disable-extensions']
  const child = new Child(
    program,
    [...FLAGS, ...mode, ...sandboxFlags(), `--user-data-dir=${profile}`, 'about:blank'],
    { env },
  )
  const removals = way.profile ? [] : [removeAfter(child, profile)]
  const { connection } = child
  const { product } = await child.reach(connection.root.send('Browser.getVersion'))
  removals.push(removeSocketAfter(child, profile))
  const jar = way.profile ? cookieJar(connection.root, join(profile, 'cyscope-cookies.json')) : undefined
  const downloadPath = join(profile, 'downloads')
  await Promise.allSettled([
    jar?.restore(),
    connection.root.send('Browser.setDownloadBehavior', { behavior: 'allow', downloadPath }),
  ])
  return {
    browser: connection,
    pid: child.process.pid,
    isOneApp: true,
    description: [
      basename(program),
      /\d+/.exec(product)?.[0],
      way.headed ? 'headed' : 'headless',
      way.profile && `profile ${way.profile}`,
    ]
      .filter(Boolean)
      .join(' '),
    checkpoint: jar?.save,
    async close() {
      await jar?.save()
      await child.quit()
      await within(2000, Promise.all(removals))
    },
  }
}
