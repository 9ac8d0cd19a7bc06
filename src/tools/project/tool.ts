import { defineTool, type Params } from '../tool.ts'

export const params = {
  action: {
    type: 'string',
    positional: true,
    choices: ['status', 'config', 'cancel', 'reset', 'stop', 'init', 'import', 'show', 'doctor', 'open', 'window'],
    help: 'Default: status',
  },
  args: { type: 'list', positional: true, help: 'Archives to import, f1 to show; see help open' },
  yes: { type: 'boolean', rare: true, help: 'init: make the changes without asking' },
  global: { type: 'boolean', rare: true, help: "init: register in the user's own files, for all projects. CLI only" },
  editor: {
    type: 'list',
    rare: true,
    choices: ['claude-code', 'claude-desktop', 'cursor', 'vscode', 'windsurf', 'roo', 'codex', 'gemini'],
    help: 'init: set up these editors. Default: those in use',
  },
  noSkill: { type: 'boolean', rare: true, help: 'init: leave out the agent skill' },
  screenshots: { type: 'boolean', rare: true, help: 'show: include screenshots, which cannot be redacted' },
  clear: { type: 'string', rare: true, help: 'window rerun: first clear all, or some of local,session,cookies,idb' },
  keep: { type: 'string', rare: true, help: 'window rerun: the keys, cookies and databases to spare: NAME,NAME' },
  attempt: { type: 'number', rare: true, help: 'window pin: the attempt of a retried test, from 1' },
  timeout: { type: 'number', rare: true, help: 'window wait, window eval: give up after this many seconds' },
} as const satisfies Params

export const project = defineTool({
  name: 'project',
  description: 'Set-up checks, CI archives, `cypress open` and its window; stop ends all that cyscope started.',
  params,
  commandsFrom: 'action',
  readOnly: false,
  readOnlyWhen: ({ action = 'status' }) => action === 'status',
  needsDaemon: ({ action }) => action === 'open',
  load: () => import('./handler.ts'),
})
