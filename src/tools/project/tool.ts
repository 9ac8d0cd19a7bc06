import { defineTool, type Params } from '../tool.ts'

export const params = {
  action: { type: 'string', positional: true, choices: ['status', 'stop'], help: 'Default: status' },
} as const satisfies Params

export const project = defineTool({
  name: 'project',
  description: 'Project status, or stop all that cyscope started.',
  params,
  commandsFrom: 'action',
  readOnly: false,
  load: () => import('./handler.ts'),
})
