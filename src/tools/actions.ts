import { UserError } from '../platform/errors.ts'
import { flagOf } from './flags.ts'
import type { Context, Params } from './tool.ts'
import type { Reply } from './reply.ts'

/** One action of a tool that has several, with the parameters that it reads. */
export interface Action<Args> {
  takes?: (keyof Args & string)[]
  run(args: Args, context: Context): Reply | Promise<Reply>
}

/** Throws for an argument that is another action's, as ignoring it would do something else than was asked. */
export function assertTaken<Args>(command: string, { takes = [] }: Action<Args>, params: Params, args: Args): void {
  const names = Object.keys(params) as (keyof Args & string)[]
  const extra = names.find((name) => name !== 'action' && args[name] !== undefined && !takes.includes(name))
  if (!extra) return
  if (!params[extra]!.positional) throw new UserError(`\`${command}\` takes no ${flagOf(extra)}.`)
  const takesWords = takes.some((name) => params[name]!.positional)
  throw new UserError(`\`${command}\` takes ${takesWords ? 'one argument. Put it in quotes' : 'no argument'}.`)
}
