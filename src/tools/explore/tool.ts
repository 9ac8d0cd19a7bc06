import { defineTool, type Params } from '../tool.ts'

export const params = {
  url: { type: 'string', positional: true, help: 'Default: baseUrl' },
  mode: {
    type: 'string',
    choices: ['app', 'page', 'list', 'scenarios'],
    help: "Default: app. list: a page's selectors",
  },
  budget: { type: 'number', rare: true, help: 'Seconds that it may take. Default: 180' },
  patience: { type: 'number', rare: true, help: 'Seconds until a request or a spinner counts as hung. Default: 6' },
  wait: { type: 'number', rare: true, help: 'MCP: seconds until it replies with what it has so far. Default: 36' },
  user: { type: 'string', rare: true, help: 'Log in with this name. Default: CYSCOPE_USERNAME' },
  password: { type: 'string', rare: true, help: 'Log in with this password. Default: CYSCOPE_PASSWORD' },
  userEnv: { type: 'string', rare: true, help: 'The variable that holds the name. It is remembered' },
  passwordEnv: { type: 'string', rare: true, help: 'The variable that holds the password. It is remembered' },
  login: { type: 'string', rare: true, help: 'Steps that log in, such as "flow login"' },
  allowWrites: { type: 'boolean', rare: true, help: 'Send requests that change data to a host that is not local' },
  allowDestructive: { type: 'boolean', rare: true, help: 'Also use controls that delete or pay' },
  skip: { type: 'list', rare: true, help: 'Leave alone the controls and URLs with this text' },
  headed: { type: 'boolean', rare: true, help: "Show the browser's window" },
} as const satisfies Params

export const explore = defineTool({
  name: 'explore',
  description: 'Test a running app: try every link, button and form; report each fault with a flow that repeats it.',
  params,
  readOnly: false,
  needsDaemon: () => true,
  load: () => import('./handler.ts'),
})
