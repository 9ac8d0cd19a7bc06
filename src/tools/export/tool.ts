import { defineTool, targetParams, type Params } from '../tool.ts'

export const params = {
  what: { type: 'string', positional: true, choices: ['report', 'archive', 'junit', 'timings'], help: '' },
  target: { ...targetParams.target, help: 'Run, such as r12. Default: used last' },
  out: { type: 'string', path: 'any', help: 'File. Default: in .cyscope/exports' },
  screenshots: { type: 'boolean', rare: true, help: 'Include screenshots, which cannot be redacted' },
} as const satisfies Params

export const exportTool = defineTool({
  name: 'export',
  description: 'Write a run to a file: HTML report, archive for import, JUnit XML, or spec timings for shards.',
  params,
  readOnly: false,
  load: () => import('./handler.ts'),
})
