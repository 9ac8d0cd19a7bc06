import { resolve } from 'node:path'
import { codeOf, messageOf, UserError } from '../platform/errors.ts'
import { insideProject } from '../platform/paths.ts'
import { isOutOfRoom } from '../store/files.ts'
import { inertJson } from '../trace/inert.ts'
import { Redactor } from '../trace/redactor.ts'
import type { Host } from './host.ts'
import { findTool } from './index.ts'
import { renderReply, type Reply } from './reply.ts'
import type { Context, Params } from './tool.ts'

/** A call as the CLI and the MCP server send it, with its arguments already of the right types. */
export interface Call extends Pick<Context, 'via' | 'cwd' | 'env'> {
  tool: string
  args: Record<string, unknown>
  json?: boolean
}

export interface Answer extends Omit<Reply, 'parts' | 'json'> {
  text: string
  exit: 0 | 1 | 2
}

export interface CallHooks {
  signal: AbortSignal
  progress(message: string): void
  interim(answer: Answer): void
}

function checkPaths(params: Params, call: Call, root: string): Call['args'] {
  const args = { ...call.args }
  for (const [name, { path }] of Object.entries(params)) {
    const value = args[name] as string | string[] | undefined
    if (!path || value === undefined) continue
    const check = (given: string) =>
      path === 'any' && call.via === 'cli' ? resolve(call.cwd, given) : insideProject(root, given)
    args[name] = Array.isArray(value) ? value.map(check) : check(value)
  }
  return args
}

function explained(error: unknown): UserError {
  if (error instanceof UserError) return error
  if (isOutOfRoom(error)) return new UserError(`The disk is full (${messageOf(error)}). Free some disk space.`)
  if (codeOf(error) === 'EROFS') return new UserError(`The disk is read-only (${messageOf(error)}). Work in a copy.`)
  const stack = error instanceof Error ? error.stack : undefined
  return new UserError(`cyscope hit an unexpected error: ${messageOf(error)}`, stack)
}

export function errorReply(error: unknown): Reply {
  const { message, detail } = explained(error)
  return { parts: [`ERROR ${message}`, detail && { data: detail }], json: { error: message, detail }, exit: 2 }
}

/** Redacts, fences and budgets a reply. */
export function toAnswer(reply: Reply, call: Pick<Call, 'env' | 'json' | 'args'>, redactor = new Redactor()): Answer {
  redactor.learnNamed(call.env)
  const text = call.json
    ? inertJson(redactor.data(reply.json))
    : renderReply(redactor.data(reply.parts), call.args.maxTokens as number | undefined)
  const { images, exit = 0, annotations, ask, open } = reply
  return { text, images, exit, annotations, ask, open }
}

/** The path of every call. It never throws: a fault becomes an answer with exit code 2. */
export async function execute(host: Host, call: Call, hooks: CallHooks): Promise<Answer> {
  const redactor = host.store.secrets.redactor({})
  try {
    const tool = findTool(call.tool)
    const args = checkPaths(tool.params, call, host.root)
    const { default: handler } = await tool.load()
    const { via, cwd, env } = call
    const reply = await handler(args as never, {
      root: host.root,
      store: host.store,
      host,
      via,
      cwd,
      env,
      signal: hooks.signal,
      progress: (message) =>
        hooks.progress(toAnswer({ parts: [message], json: null }, { env, args: {} }, redactor).text),
      interim: (interim) => hooks.interim(toAnswer(interim, call, redactor)),
    })
    return toAnswer(reply, call, redactor)
  } catch (error) {
    const isMisread = error instanceof TypeError || error instanceof RangeError
    const damage = isMisread ? (await import('../store/damage.ts')).findDamage(host.store) : undefined
    return toAnswer(errorReply(damage ?? error), call, redactor)
  }
}
