import { defineTool, type Params } from '../tool.ts'

export const params = {
  action: {
    type: 'string',
    positional: true,
    choices: ['status', 'config', 'cancel', 'reset', 'stop', 'init', 'import', 'show'],
    help: 'Default: status',
  },
  files: { type: 'list', positional: true, path: 'any', help: 'Archives to import, or f1 to show' },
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
} as const satisfies Params

export const project = defineTool({
  name: 'project',
  description: 'Project status, or stop all that cyscope started.',
  params,
  commandsFrom: 'action',
  readOnly: false,
  readOnlyWhen: ({ action = 'status' }) => action === 'status',
  load: () => import('./handler.ts'),
})
