import { readFileSync, statSync } from 'node:fs'
import { createRequire } from 'node:module'
import { basename, dirname, join } from 'node:path'
import { connectCdp } from '../../cdp/connection.ts'
import { optional } from '../../cdp/session.ts'
import { UserError } from '../../platform/errors.ts'
import type { WayIn } from '../../steps/driver.ts'
import { Child, sandboxFlags, type Env } from './child.ts'
import type { Link } from './link.ts'

/** The inspector reports no uncaught error of a main process, since Electron handles it with a dialog. */
const REPORT_UNCAUGHT = `process.on('uncaughtExceptionMonitor', (error) => console.error(error)), 0`

/** The `electron` package names its program in a file. Loading the package itself could start a download. */
function electronOf(app: string): string {
  try {
    const folder = dirname(createRequire(join(app, 'package.json')).resolve('electron/package.json'))
    return join(folder, 'dist', readFileSync(join(folder, 'path.txt'), 'utf8').trim())
  } catch {
    throw new UserError(`Electron is not installed for ${app}. Install it there, or name it with --binary PATH.`)
  }
}

function commandOf({ app, binary }: WayIn & { kind: 'electron' }): { program: string; script: string[] } {
  if (app.endsWith('.app')) return { program: join(app, 'Contents', 'MacOS', basename(app, '.app')), script: [] }
  const isSource = statSync(app).isDirectory() || /\.(?:[cm]?js|asar)$/.test(app)
  return isSource ? { program: binary ?? electronOf(app), script: [app] } : { program: app, script: [] }
}

export async function launchElectron(way: WayIn & { kind: 'electron' }, root: string, env: Env): Promise<Link> {
  const { program, script } = commandOf(way)
  // The inspector's address holds a random id, which only we are told.
  const flags = [
    '--inspect-brk=127.0.0.1:0',
    '--inspect-publish-uid=stderr',
    '--remote-debugging-pipe',
    ...sandboxFlags(),
  ]
  const child = new Child(program, [...flags, ...script, ...way.args], { env, cwd: root })
  const listening = new Promise<string>((resolve) => {
    child.process.stderr!.on('data', () => {
      const address = /Debugger listening on (ws:\/\/127\.0\.0\.1:\S+)\s/.exec(child.output)?.[1]
      if (address) resolve(address)
    })
  })
  const version = child.connection.root.send('Browser.getVersion')
  // A packaged app may have its inspector switched off, and then starts without waiting.
  const address = await child.reach(Promise.race([listening, version.then(() => '')]))
  const main = address ? await child.reach(connectCdp(address)) : undefined
  // Node does not exit while an inspector is connected.
  child.process.stderr!.on(
    'data',
    (text: string) => text.includes('Waiting for the debugger to disconnect') && main?.close(),
  )
  return {
    browser: child.connection,
    main,
    pid: child.process.pid,
    isOneApp: true,
    description: `Electron app ${basename(way.app)}${main ? '' : ' (its main process allows no inspector)'}`,
    async resume() {
      if (main) await optional(main.root.send('Runtime.runIfWaitingForDebugger'))
      if (main) void optional(main.root.send('Runtime.evaluate', { expression: REPORT_UNCAUGHT }))
      await child.reach(version)
    },
    async close() {
      main?.close()
      await child.quit()
    },
  }
}
