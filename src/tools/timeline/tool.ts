import { defineTool, targetParams, type ArgsOf, type Params } from '../tool.ts'

export const TRACKS = ['steps', 'console', 'errors', 'net', 'ws', 'watch', 'probe'] as const

export const params = {
  ...targetParams,
  track: { type: 'list', choices: TRACKS, help: '' },
  step: { type: 'number', help: 'One step in full' },
  request: { type: 'string', help: 'q3 in full' },
  pattern: { type: 'string', help: '' },
  level: { type: 'string', rare: true, choices: ['debug', 'log', 'info', 'warn', 'error'], help: 'This level and up' },
  status: { type: 'string', rare: true, help: 'Requests by status: 500, 4xx, 400-499 or pending, or a list of those' },
  failed: { type: 'boolean', rare: true, help: 'Only what failed: steps, requests and errors' },
  steps: { type: 'string', rare: true, help: 'A range of steps, such as 10-20' },
  around: { type: 'number', rare: true, help: 'This many steps on each side of the failure, or of --step' },
  since: { type: 'string', rare: true, help: 'The last 30s, 5m or 500ms' },
  sinceMark: { type: 'string', rare: true, help: 'Since a mark: last-action, do, a probe or your own' },
  from: { type: 'string', rare: true, help: 'From this time of the first column, such as 1.5s' },
  to: { type: 'string', rare: true, help: 'Up to this time of the first column' },
  source: { type: 'string', rare: true, choices: ['main', 'renderer', 'worker', 'test'], help: 'Who caused it' },
  digest: { type: 'boolean', rare: true, help: 'Group the errors, failed requests and warnings' },
  group: { type: 'string', rare: true, help: 'One group of the digest in full, such as g2' },
  full: { type: 'boolean', rare: true, help: 'Whole arguments, messages, stacks and bodies' },
  all: { type: 'boolean', rare: true, help: 'Also assets, debug lines and what ignore rules hide' },
  limit: { type: 'number', rare: true, help: 'Rows in a reply. Default: 40' },
  page: { type: 'number', rare: true, help: 'Page of rows, from 1' },
  follow: {
    type: 'boolean',
    rare: true,
    help: "Print a live session's rows as they come. Over MCP, wait for the next",
  },
  timeout: { type: 'number', rare: true, help: 'Milliseconds after which --follow ends' },
  app: { type: 'string', rare: true, help: 'Read the live session of this name' },
} as const satisfies Params

export type Args = ArgsOf<typeof params>

export const timeline = defineTool({
  name: 'timeline',
  description:
    'Steps, console, errors and network of a test or live app. Options: --failed --digest --since 30s --around N',
  params,
  readOnly: true,
  load: () => import('./handler.ts'),
})
