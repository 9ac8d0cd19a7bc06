import { defineTool, type ArgsOf, type Params } from '../tool.ts'

export const params = {
  action: {
    type: 'string',
    positional: true,
    choices: ['log', 'watch', 'trace', 'search', 'lens', 'heap', 'profile', 'list', 'remove'],
    help: '',
  },
  what: { type: 'string', positional: true, help: 'src/a.ts:12, expression, global function, text or id' },
  expression: { type: 'string', positional: true, help: 'What to log' },
  if: { type: 'string', rare: true, help: 'Record only while this is true. A trace has `args`' },
  rate: { type: 'number', rare: true, help: 'The most rows a second. Default: 20' },
  app: { type: 'string', rare: true, help: 'Only this live session: a name, a debug port or a git worktree' },
  cypress: { type: 'boolean', rare: true, help: 'Only in Cypress runs: start no live session' },
  source: { type: 'string', rare: true, choices: ['main', 'renderer'], help: "Electron's process. Default: renderer" },
  snapshot: { type: 'boolean', rare: true, help: 'With heap: also write a heap snapshot' },
  duration: { type: 'number', rare: true, help: 'With profile: milliseconds. Default: 3000' },
  during: { type: 'string', rare: true, help: 'With profile: steps of `do` to profile' },
  out: { type: 'string', rare: true, path: 'any', help: 'File for the heap snapshot or the CPU profile' },
  limit: { type: 'number', rare: true, help: 'The most matches or functions. Default: 10' },
} as const satisfies Params

export type Args = ArgsOf<typeof params>

export const probe = defineTool({
  name: 'probe',
  description: 'Log values at a source line, live or in Cypress runs, without editing code. Rows go to timeline.',
  params,
  readOnly: false,
  needsDaemon: ({ action = 'list' }) => action !== 'list' && action !== 'remove',
  load: () => import('./handler.ts'),
})
