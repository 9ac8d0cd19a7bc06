// Cypress loads a project's config in a child process. Ours stands in for that child (the router), and runs the real
// one (a worker) behind it, so that a warm Cypress can get fresh plugins for each run.

export type Env = Record<string, string | undefined>

/** What a plugin's handler gave, as Cypress serialises it. */
export interface Outcome {
  error?: { name?: string; message?: string; stack?: string } | null
  value?: unknown
}

export const LIFECYCLE_EVENTS = [
  'before:browser:launch',
  'after:browser:launch',
  'before:run',
  'before:spec',
  'after:screenshot',
  'after:spec',
  'after:run',
] as const
export type LifecycleEvent = (typeof LIFECYCLE_EVENTS)[number]

export const isLifecycle = (event: string): event is LifecycleEvent =>
  LIFECYCLE_EVENTS.includes(event as LifecycleEvent)

/** The part of Cypress's resolved config that cyscope reads. */
export interface ResolvedConfig {
  configFile: string
  baseUrl: string | null
  port: number | null
  env?: Record<string, unknown>
  specPattern: string | string[]
  excludeSpecPattern?: string | string[]
  supportFile: string | false
  fixturesFolder: string | false
  screenshotsFolder: string | false
  videosFolder: string
  downloadsFolder: string
  trashAssetsBeforeRuns: boolean
  reporter: string
  video: boolean
}

type Settings = Record<string, unknown>

/** The config that `setupNodeEvents` was given, with what it returned. */
export function afterSetup(testingType: string, given: Settings, result?: Settings): ResolvedConfig {
  const returned = { ...result, ...(result?.[testingType] as object | undefined) }
  return { ...given, ...returned, env: { ...(given.env as object), ...(returned.env as object) } } as ResolvedConfig
}

export interface Bundle {
  /** The compiled file, or the compiler's message. */
  path?: string
  error?: string
}

/** What the router offers. */
export interface RouterApi {
  /** Calls the project's own handler, if it has one. */
  invoke(event: LifecycleEvent, args: unknown[]): Outcome
  /** Gives the next run fresh plugins. Returns why it needs a new Cypress instead, if it does. */
  refresh(envChanges: Record<string, string | null>): string | undefined
  /** Ends the plugins of a finished run, and prepares the next ones. */
  retire(): void
  /** Begins to compile spec or support files, unless nothing that they were made from has changed. */
  compile(files: string[]): void
  bundle(file: string): Bundle
}

/** What the router asks of cyscope. */
export interface OwnerApi {
  /** Says whether cyscope drives this Cypress from spec to spec, and gives settings to override. */
  configured(config: ResolvedConfig): { warm: boolean; overrides?: object }
  /** Stands in for the project's handler. */
  handle(event: LifecycleEvent, args: unknown[]): Outcome
  /** Cypress took this bundle for that file. */
  served(file: string, bundle: string): void
  /** Whether a component dev server can be made to forget what it has compiled. */
  devServerStarted(canRefresh: boolean): void
  /** A process group to end with this Cypress, or no longer. */
  guard(pid: number, isRunning: boolean): void
}

/** Name the router's socket, and mark a worker, in the environment. */
export const ROUTER_VARIABLE = 'CYSCOPE_ROUTER'
export const WORKER_VARIABLE = 'CYSCOPE_WORKER'

/** Set on a worker's `process`, so that `cyscope/plugin` leaves the recording to the cyscope that started Cypress. */
export const WORKER_MARK = Symbol.for('cyscope.worker')

/** What a worker tells of itself. */
export interface WorkerReport {
  /** What it has loaded, read or looked for, outside node_modules. */
  files: string[]
  /** Whether the config has a `setupNodeEvents` that may do something. */
  hasSetup: boolean
  /** Set when the project leaves compiling to Cypress. */
  defaultPreprocessor?: { module: string; options: object }
  canRefreshDevServer: boolean
}

export const requireFlag = (file: string) => `--require ${JSON.stringify(file)}`
