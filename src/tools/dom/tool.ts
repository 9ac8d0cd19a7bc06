import { defineTool, targetParams, type Params } from '../tool.ts'

export const params = {
  ...targetParams,
  step: { type: 'number', help: 'Page after step N. Default: failure or last' },
  selector: { type: 'string', help: 'CSS or jQuery' },
  view: { type: 'string', choices: ['outline', 'text', 'html', 'diff', 'state'], help: 'state: storage, cookies' },
  from: { type: 'number', rare: true, help: 'Step that a diff starts from. Default: the one before' },
  limit: { type: 'number', rare: true, help: 'Most matches, changes or items of a list to show' },
} as const satisfies Params

export const dom = defineTool({
  name: 'dom',
  description: 'The page at any step or live: outline, selector matches, HTML, changes.',
  params,
  readOnly: true,
  load: () => import('./handler.ts'),
})
