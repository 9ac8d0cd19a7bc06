import { defineTool, type Params } from '../tool.ts'

export const params = {
  target: { type: 'string', positional: true, help: 'r12. Default: last run' },
  wait: { type: 'string', choices: ['end', 'failure'], help: 'Wait for a run in progress' },
} as const satisfies Params

export const results = defineTool({
  name: 'results',
  description: "A run's tests and failures.",
  params,
  readOnly: true,
  load: () => import('./handler.ts'),
})
