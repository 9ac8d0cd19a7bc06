import { params as timeline } from '../timeline/tool.ts'
import { defineTool, targetParams, type Param, type Params } from '../tool.ts'

/** The flags that narrow a bundle, as they do a timeline. */
export const WINDOW = ['since', 'sinceMark', 'from', 'to', 'steps'] as const

const ofBundle = <P extends Param>(param: P) => ({ ...param, help: `bundle: ${param.help}` })

export const params = {
  what: {
    type: 'string',
    positional: true,
    choices: ['report', 'spec', 'bundle', 'archive', 'junit', 'timings'],
    help: '',
  },
  target: { ...targetParams.target, help: 'r12; f1 for a bundle; flow or x1 for a spec. Default: used last' },
  out: { type: 'string', path: 'any', help: 'File' },
  screenshots: { type: 'boolean', rare: true, help: 'Include screenshots, which cannot be redacted' },
  param: { type: 'list', rare: true, help: "spec: a flow's parameter, NAME=VALUE. Repeatable" },
  title: { type: 'string', rare: true, help: 'spec: the title of its test' },
  draft: { type: 'boolean', rare: true, help: 'spec: write it without running it in Cypress' },
  allowWrites: { type: 'boolean', rare: true, help: 'spec: repeat a finding on a host that is not local' },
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
    "Write a checked Cypress spec, an HTML report, a failure's bundle for an issue (summary, HAR), an archive, JUnit XML or spec timings.",
  params,
  readOnly: false,
  needsDaemon: ({ what }) => what === 'spec',
  load: () => import('./handler.ts'),
})
