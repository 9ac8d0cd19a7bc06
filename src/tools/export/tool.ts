import { params as timeline } from '../timeline/tool.ts'
import { defineTool, targetParams, type Param, type Params } from '../tool.ts'

/** The flags that narrow a bundle, as they do a timeline. */
export const WINDOW = ['since', 'sinceMark', 'from', 'to', 'steps'] as const

const ofBundle = <P extends Param>(param: P) => ({ ...param, help: `bundle: ${param.help}` })

export const params = {
  what: { type: 'string', positional: true, choices: ['report', 'bundle', 'archive', 'junit', 'timings'], help: '' },
  target: { ...targetParams.target, help: 'r12, or f1 for a bundle. Default: used last' },
  out: { type: 'string', path: 'any', help: 'File. Default: in .cyscope/exports' },
  screenshots: { type: 'boolean', rare: true, help: 'Include screenshots, which cannot be redacted' },
  attempt: ofBundle(targetParams.attempt),
  since: ofBundle(timeline.since),
  sinceMark: ofBundle(timeline.sinceMark),
  from: ofBundle(timeline.from),
  to: ofBundle(timeline.to),
  steps: ofBundle(timeline.steps),
} as const satisfies Params

export const exportTool = defineTool({
  name: 'export',
  description:
    "Write an HTML report, a failure's bundle for an issue (summary, HAR), an archive, JUnit XML or spec timings.",
  params,
  readOnly: false,
  load: () => import('./handler.ts'),
})
