import type { Store } from '../store/store.ts'
import type { Host } from './host.ts'
import type { Reply } from './reply.ts'

export interface Param {
  type: 'string' | 'number' | 'boolean' | 'list'
  /** Part of every MCP conversation unless `rare`, so a few words. */
  help: string
  choices?: readonly string[]
  /** A bare word on the command line, in the order of declaration. A list takes all that are left. */
  positional?: boolean
  /** Left out of the MCP schema: it goes in `options` there. */
  rare?: boolean
  /**
   * The handler gets an absolute path. `project` must lie inside the project; `any` must over MCP,
   * and may be anywhere on the command line.
   */
  path?: 'project' | 'any'
}

export type Params = Record<string, Param>

type ValueOf<P extends Param> = P extends { choices: readonly (infer Choice)[] }
  ? P['type'] extends 'list'
    ? Choice[]
    : Choice
  : { string: string; number: number; boolean: boolean; list: string[] }[P['type']]

export type ArgsOf<P extends Params> = { -readonly [Name in keyof P]?: ValueOf<P[Name]> }

export interface Context {
  root: string
  store: Store
  host: Host
  via: 'cli' | 'mcp'
  /** The caller's folder and environment, which in the daemon are not the process's own. */
  cwd: string
  env: Record<string, string | undefined>
  /** Fires when the caller cancels or goes away. */
  signal: AbortSignal
  progress(message: string): void
  /** Shows a reply before the last one, for a command that keeps going. Only the CLI shows it. */
  interim(reply: Reply): void
}

export type Handler<P extends Params> = (args: ArgsOf<P>, context: Context) => Reply | Promise<Reply>

/** The one definition behind a CLI command and an MCP tool. Keep its imports light: every call loads it. */
export interface Tool<P extends Params = Params> {
  name: string
  description: string
  params: P
  /** Makes each choice of this positional parameter a CLI command of its own too. */
  commandsFrom?: keyof P & string
  /** True when no call of it runs the project's code or changes anything. */
  readOnly: boolean
  /** For a tool that is not `readOnly`: whether this call is. `mcp --read-only` serves only these. */
  readOnlyWhen?(args: ArgsOf<P>): boolean
  /** Whether this call needs a host that outlives it. Other calls use a daemon only if one is running. */
  needsDaemon?(args: ArgsOf<P>): boolean
  load(): Promise<{ default: Handler<P> }>
}

export const defineTool = <const P extends Params>(tool: Tool<P>) => tool as unknown as Tool

/** How a reader is told which trace to read. */
export const targetParams = {
  target: { type: 'string', positional: true, help: 'f1, t3, r12:f1 or title. Default: first failure' },
  attempt: { type: 'number', rare: true, help: 'Attempt of a retried test, from 1. Default: the last failed one' },
} as const satisfies Params

/** Every tool takes these. */
export const commonParams = {
  maxTokens: { type: 'number', rare: true, help: 'Raise or lower the limit of 4,000 tokens on the reply' },
} as const satisfies Params
