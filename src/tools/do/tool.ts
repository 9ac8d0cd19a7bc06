import { defineTool, type Params } from '../tool.ts'

export const params = {
  steps: {
    type: 'list',
    positional: true,
    help: "open URL; fill Email 'a@b.c'; click button:Save; expect text Saved; verify",
  },
  app: { type: 'string', rare: true, help: 'The session: a name, a debug port or a git worktree' },
  timeout: { type: 'number', rare: true, help: 'Milliseconds that a step waits. Default: 5000' },
  headed: { type: 'boolean', rare: true, help: 'Show the window of a browser that this call launches' },
} as const satisfies Params

export const doTool = defineTool({
  name: 'do',
  description:
    'Drive a live app; reports what each action caused. Also: snap, press, select, check, eval, wait, expect url|net, mock, storage, attach, flow, close. Target: role:name, text, CSS or @e5.',
  params,
  readOnly: false,
  needsDaemon: () => true,
  load: () => import('./handler.ts'),
})
