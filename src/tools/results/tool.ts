import { defineTool, targetParams, type Params } from '../tool.ts'

export const params = {
  target: { type: 'string', positional: true, help: 'r12, or one test in full: f1, t3, title' },
  view: {
    type: 'string',
    choices: ['tests', 'compare', 'history', 'flaky', 'slow', 'runs'],
    help: 'compare: with last pass',
  },
  wait: { type: 'string', choices: ['end', 'failure'], help: 'For a run in progress' },
  state: {
    type: 'list',
    rare: true,
    choices: ['failed', 'passed', 'flaky', 'pending', 'skipped'],
    help: 'List the tests in this state. Repeatable',
  },
  title: { type: 'string', rare: true, help: 'List the tests with this in their title' },
  spec: { type: 'string', rare: true, help: 'Only the specs with this in their path' },
  page: { type: 'number', rare: true, help: 'Page of a long reply, from 1' },
  attempt: targetParams.attempt,
  against: { type: 'string', rare: true, help: 'Compare with this run or test, such as r9 or r9:t3' },
  error: { type: 'string', rare: true, help: "A compare helper's message, to list the paths that differ in it" },
} as const satisfies Params

export const results = defineTool({
  name: 'results',
  description: "A run's failures with their causes; tests, history.",
  params,
  readOnly: true,
  load: () => import('./handler.ts'),
})
