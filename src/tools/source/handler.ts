import { UserError } from '../../platform/errors.ts'
import type { Handler } from '../tool.ts'
import type { params } from './tool.ts'

const ACTIONS = {
  specs: () => import('./specs.ts'),
  read: () => import('./read.ts'),
  lint: () => import('./lint.ts'),
  routes: () => import('./routes.ts'),
  forms: () => import('./forms.ts'),
  context: () => import('./context.ts'),
  coverage: () => import('./coverage.ts'),
}

const USED_BY = {
  text: ['lint'],
  lines: ['read'],
  app: ['routes', 'forms', 'coverage'],
  offset: ['specs', 'lint', 'routes', 'forms', 'context', 'coverage'],
}

const handler: Handler<typeof params> = async (args, context) => {
  const action = args.action ?? (args.text === undefined ? 'specs' : 'lint')
  for (const [name, actions] of Object.entries(USED_BY)) {
    if (name in args && !actions.includes(action))
      throw new UserError(`--${name} is for \`source ${actions.join(' | ')}\`, not ${action}.`)
  }
  return (await ACTIONS[action]()).default(args, context)
}
export default handler
