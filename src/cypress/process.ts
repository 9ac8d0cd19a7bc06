import type { ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { createServer, type AddressInfo } from 'node:net'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { builtFile } from '../platform/paths.ts'
import { isRunning } from '../platform/process-facts.ts'
import { guard, killTree, spawnGuarded } from '../platform/processes.ts'
import { Peer } from '../platform/rpc.ts'
import { privateSocket } from '../platform/sockets.ts'
import { privateDir } from '../platform/user-dirs.ts'
import { requireFlag, ROUTER_VARIABLE, type OwnerApi, type RouterApi } from './config-process/protocol.ts'
import type { ModuleResult } from './cypress-results.ts'
import type { Install, Launch } from './launch.ts'

const KEPT_OUTPUT = 20_000

export const UNHOOKED = 'cyscope could not attach to this Cypress'

export interface Order {
  method: 'run' | 'open'
  install: Install
  options: object
  nodeOptions: string
  /** Removed when this Cypress has ended. */
  scratchDir: string
}

export interface Ending {
  /** What the module API answered. Absent when Cypress was killed. */
  result?: Partial<ModuleResult>
  /** The last of what it printed. */
  output: string
}

export type Owner = {
  [Name in Exclude<keyof OwnerApi, 'guard'>]?: (
    ...args: Parameters<OwnerApi[Name]>
  ) => ReturnType<OwnerApi[Name]> | Promise<ReturnType<OwnerApi[Name]>>
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address() as AddressInfo
  await once(server.close(), 'close')
  return port
}

/** Bundles hold the project's source, so they lie in the private folder. Those of a killed cyscope are removed here. */
function makeBundleDir(root: string): string {
  const parent = privateDir(root, 'bundles')
  for (const name of readdirSync(parent)) {
    if (!isRunning(parseInt(name))) rmSync(join(parent, name), { recursive: true, force: true })
  }
  return mkdtempSync(join(parent, `${process.pid}-`))
}

/** What `yarn cypress` would put in NODE_OPTIONS under Plug'n'Play. */
function yarnFlags({ pnp, path }: Install): string[] {
  if (!pnp) return []
  const loader = join(dirname(path), '.pnp.loader.mjs')
  return [requireFlag(path), ...(existsSync(loader) ? [`--experimental-loader ${pathToFileURL(loader)}`] : [])]
}

/** One Cypress, with its browser, display and plugins. */
export class CypressProcess {
  readonly ended: Promise<Ending>
  /** Resolves if Cypress begins its run without the router. It has not launched its browser yet. */
  readonly unhooked: Promise<void>
  /** Set once Cypress has started its config process. */
  router!: Peer<RouterApi>
  readonly #child: ChildProcess
  readonly #groups = new Map<number, () => void>()

  static async start(launch: Launch, options: object, owner: Owner, method: Order['method'] = 'run') {
    const given = /--remote-debugging-port=(\d+)/.exec(launch.env.ELECTRON_EXTRA_LAUNCH_ARGS ?? '')?.[1]
    return new CypressProcess(launch, options, owner, method, Number(given ?? (await freePort())))
  }

  private constructor(
    { root, install, env, testingType, options: launchOptions }: Launch,
    options: object,
    owner: Owner,
    method: Order['method'],
    /** Where Electron can be observed. Other browsers name their port when they launch. */
    readonly electronPort: number,
  ) {
    const address = privateSocket(root)
    const bundleDir = makeBundleDir(root)
    const unguardBundles = guard(bundleDir)
    const api = { served() {}, devServerStarted() {}, ...owner, guard: this.#guard.bind(this) }
    const server = createServer((socket) => {
      const peer = new Peer<RouterApi>(socket, api)
      // On Windows any user may open a pipe to read, so only one who writes is the router.
      socket.prependOnceListener('data', () => (this.router = peer))
    }).listen(address)
    const child = (this.#child = spawnGuarded(process.execPath, [builtFile('launcher.js')], {
      cwd: root,
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
      env: {
        ...env,
        // Editors leave it set, and it would make Cypress start as plain Node.
        ELECTRON_RUN_AS_NODE: undefined,
        ELECTRON_EXTRA_LAUNCH_ARGS:
          `${env.ELECTRON_EXTRA_LAUNCH_ARGS ?? ''} --remote-debugging-port=${electronPort}`.trim(),
        [ROUTER_VARIABLE]: JSON.stringify({ address, bundleDir }),
      },
    }))
    const preloads = [...yarnFlags(install), requireFlag(builtFile('config-hook.cjs'))]
    const nodeOptions = [...preloads, env.NODE_OPTIONS ?? ''].join(' ').trim()
    const order = {
      method,
      install,
      nodeOptions,
      scratchDir: bundleDir,
      // Without a `key`, Cypress copies the record key from the environment to its command line.
      options: { project: root, testingType, key: '', ...launchOptions, ...options },
    }
    child.send(order satisfies Order, () => {})

    const ending: Ending = { output: '' }
    for (const stream of [child.stdout!, child.stderr!]) {
      stream.setEncoding('utf8').on('data', (text) => (ending.output = (ending.output + text).slice(-KEPT_OUTPUT)))
    }
    this.unhooked = new Promise((resolve) =>
      child.stdout!.on('data', () => !this.router && ending.output.includes('Run Starting') && resolve()),
    )
    child.once('message', (result: Ending['result']) => {
      ending.result = result
      void this.kill()
    })
    this.ended = new Promise((resolve) => child.once('exit', resolve).once('error', resolve)).then(() => {
      for (const pid of this.#groups.keys()) this.#guard(pid, false)
      this.router?.socket.destroy()
      server.close()
      rmSync(bundleDir, { recursive: true, force: true, maxRetries: 3 })
      unguardBundles()
      return ending
    })
  }

  get pid(): number | undefined {
    return this.#child.pid
  }

  get isAlive(): boolean {
    return this.#child.exitCode === null && !this.#child.signalCode
  }

  #guard(pid: number, isAlive: boolean): void {
    if (isAlive) return void this.#groups.set(pid, guard(pid))
    if (process.platform !== 'win32' && this.#groups.has(pid)) killTree(pid)
    this.#groups.get(pid)?.()
    this.#groups.delete(pid)
  }

  kill(): Promise<Ending> {
    if (this.isAlive && this.pid) killTree(this.pid)
    return this.ended
  }
}
