import { UserError } from '../../platform/errors.ts'
import { flagOf } from '../flags.ts'
import type { ArgsOf, Handler } from '../tool.ts'
import { params, WINDOW } from './tool.ts'

type Exporter = Handler<typeof params>

const EXPORTERS: Record<NonNullable<ArgsOf<typeof params>['what']>, () => Promise<{ default: Exporter }>> = {
  report: () => import('./report.ts'),
  bundle: () => import('./bundle.ts'),
  spec: () => import('./spec.ts'),
  archive: () => import('./archive.ts'),
  junit: () => import('./junit.ts'),
  timings: () => import('./timings.ts'),
}

const handler: Exporter = async (args, context) => {
  if (!args.what) throw new UserError(`Say what to export: ${params.what.choices.join(', ')}.`)
  const narrowing = [...WINDOW, 'attempt' as const].find((name) => args[name] !== undefined)
  if (narrowing && args.what !== 'bundle') throw new UserError(`${flagOf(narrowing)} goes only with \`export bundle\`.`)
  return (await EXPORTERS[args.what]()).default(args, context)
}
export default handler
