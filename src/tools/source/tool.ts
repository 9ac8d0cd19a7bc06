import { defineTool, type Params } from '../tool.ts'

export const params = {
  action: {
    type: 'string',
    positional: true,
    choices: ['specs', 'read', 'lint', 'routes', 'forms', 'context', 'coverage'],
    help: 'Default: specs',
  },
  target: { type: 'string', positional: true, help: 'File (a.js:10-40), route, or words to find' },
  text: { type: 'string', help: 'Spec code to lint' },
  lines: { type: 'string', rare: true, help: 'The lines to read, such as 10-40' },
  app: { type: 'string', rare: true, help: "In a monorepo, one app's folder or framework" },
  offset: { type: 'number', rare: true, help: 'Rows of a list to skip' },
} as const satisfies Params

export const source = defineTool({
  name: 'source',
  description: "Read the project without running it: specs, lint, app routes and forms, a feature's code, test gaps.",
  params,
  readOnly: true,
  load: () => import('./handler.ts'),
})
