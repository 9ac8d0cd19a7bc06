import { existsSync, statSync } from 'node:fs'
import { resolve } from 'node:path'
import { checkExpression, type ProbeSpec } from '../../cdp/probes/probe.ts'
import { Probes } from '../../cdp/probes/registry.ts'
import { UserError } from '../../platform/errors.ts'
import { insideProject, projectPath } from '../../platform/paths.ts'
import { linesOf, readProjectFile } from '../../platform/source-files.ts'
import { plural } from '../../trace/text.ts'
import type { Reply } from '../reply.ts'
import type { Context } from '../tool.ts'
import { ADVICE, boundLines, definitionText, stateText } from './describe.ts'
import { lensOf } from './lenses.ts'
import { liveSession } from './session.ts'
import type { Args } from './tool.ts'

const DEFAULT_RATE = 20
const MAX_RATE = 1000
const GLOBAL_PATH = /^[\p{ID_Start}$_][\p{ID_Continue}$]*(?:\.[\p{ID_Start}$_][\p{ID_Continue}$]*)*$/u

function placeOf(what: string, { root, cwd, via }: Context) {
  const [, path, number] = /^(.+?):(\d+)(?::\d+)?$/.exec(what.trim()) ?? []
  if (!path) throw new UserError('`probe log` takes a file and a line: probe log src/cart.ts:12 total.')
  const given = path.replaceAll('\\', '/')
  const absolute = insideProject(root, via === 'cli' && existsSync(resolve(cwd, given)) ? resolve(cwd, given) : given)
  const file = projectPath(root, absolute)
  if (!statSync(absolute, { throwIfNoEntry: false })?.isFile()) throw new UserError(`The project has no file ${file}.`)
  const [line, lines] = [Number(number), linesOf((readProjectFile(root, file) ?? '').trimEnd()).length]
  if (line < 1 || line > lines) throw new UserError(`${file} has ${plural(lines, 'line')}, so no line ${line}.`)
  return { file, line }
}

function specOf(args: Args, context: Context): ProbeSpec {
  const { action, what = '', rate = DEFAULT_RATE, if: condition } = args
  const code = (label: string, text: string) => {
    const expression = text.startsWith('@') ? lensOf(context.store, text) : text.trim().replace(/;$/, '')
    checkExpression(label, expression)
    return expression
  }
  if (!Number.isInteger(rate) || rate < 1 || rate > MAX_RATE)
    throw new UserError(`--rate takes a whole number from 1 to ${MAX_RATE}.`)
  const common = { rate, condition: condition && code('The condition', condition) }
  if (action === 'log') {
    return {
      ...common,
      kind: 'log',
      ...placeOf(what, context),
      expression: args.expression && code('What to log', args.expression),
    }
  }
  const from = args.source === 'main' ? 'main' : undefined
  if (action === 'watch') {
    if (what && args.expression) throw new UserError('`probe watch` takes one expression. Put it in quotes.')
    const expression = what || args.expression
    if (!expression) throw new UserError('`probe watch` takes an expression: probe watch "store.getState().cart".')
    return { ...common, kind: 'watch', expression: code('The watch', expression), from }
  }
  if (!GLOBAL_PATH.test(what) || args.expression)
    throw new UserError('`probe trace` takes the name of a global function, such as fetch or app.cart.add.')
  checkExpression('The name', what)
  return { ...common, kind: 'trace', path: what, from }
}

/** Sets a logpoint, a watch or a function trace. */
export async function arm(args: Args, context: Context): Promise<Reply> {
  const { host, store } = context
  const spec = specOf(args, context)
  if (!host.lasting)
    throw new UserError(
      'A probe would end with this command. Use it with the daemon (no --no-daemon, CI unset) or over MCP.',
    )
  if (args.cypress && args.app) throw new UserError('Give --app or --cypress, not both.')
  const probes = host.use(Probes)
  // Someone who has only run tests wants no second browser.
  const isCypressOnly = probes.targets.length > 0 && probes.targets.every(({ options }) => options.roleOf)
  const isLive = !!args.app || !(args.cypress || isCypressOnly)
  const session = isLive ? await liveSession(args, context) : undefined
  const app = args.cypress ? 'cypress' : args.app && session!.options.name
  const probe = await probes.add({ ...spec, app }, (id) => session?.driver.mark(id))
  const [state] = await probes.statesOf([probe])
  const advice = ADVICE[state!.state]
  const lines = [definitionText(probe), ...boundLines(store, probe, state!)]
  return {
    parts: [
      `${probe.id} ${stateText(probe, state!)}${advice ? `: ${advice}` : ''}`,
      { data: store.redactSource(lines.join('\n')) },
      session ? `more   timeline --since-mark ${probe.id}` : 'more   run, then timeline',
    ],
    json: store.secrets.redactor().data({ ...probe, ...state, lines: lines.slice(1) }),
  }
}
