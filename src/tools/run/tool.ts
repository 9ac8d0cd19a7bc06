import { defineTool, type Params } from '../tool.ts'

export const params = {
  specs: { type: 'list', positional: true, help: 'Paths, globs or path:line. Default: all' },
  test: { type: 'string', help: 'Only tests with this in their title' },
  failed: { type: 'boolean', help: 'Only those that failed last run' },
  changed: { type: 'boolean', help: 'Only specs affected by edits' },
  last: { type: 'boolean', rare: true, help: 'Repeat the previous call, with any other options given here' },
  browser: { type: 'string', rare: true, help: "A browser's name or path. Default: Cypress's own choice" },
  headed: { type: 'boolean', rare: true, help: 'Show the browser' },
  e2e: { type: 'boolean', rare: true, help: 'Only end-to-end specs' },
  component: { type: 'boolean', rare: true, help: 'Only component specs' },
  configFile: { type: 'string', rare: true, path: 'project', help: 'The Cypress config file' },
  config: { type: 'list', rare: true, help: 'Override a Cypress setting: NAME=VALUE or a JSON object. Repeatable' },
  env: { type: 'list', rare: true, help: 'Set a value of Cypress.env: NAME=VALUE or a JSON object. Repeatable' },
  timeout: { type: 'number', rare: true, help: 'End the run after this many seconds' },
  cold: { type: 'boolean', rare: true, help: 'Use a fresh Cypress, as `cypress run` does' },
  workers: { type: 'number', rare: true, help: 'Run specs in this many Cypress processes at once' },
  repeat: { type: 'number', rare: true, help: 'Run the tests this many times, to hunt a flake' },
  throttle: { type: 'list', rare: true, help: 'Slow things down: cpu, cpu=TIMES, network or network=LATENCY_MS' },
  pause: { type: 'boolean', rare: true, help: 'Hold the first failing test, for do, dom and probe to use its page' },
  watch: { type: 'boolean', rare: true, help: 'Run again on each save. CLI only' },
  shard: { type: 'string', rare: true, help: 'Run part I of N of the specs: I/N, counted from 1' },
  timings: { type: 'string', rare: true, path: 'any', help: 'A file from `export timings`, to balance shards' },
  record: { type: 'boolean', rare: true, help: 'Record to Cypress Cloud, with the key in CYPRESS_RECORD_KEY' },
  tag: { type: 'list', rare: true, help: 'With --record: a tag for the Cloud run. Repeatable' },
  group: { type: 'string', rare: true, help: "With --record: this job's group in the Cloud run" },
  ciBuildId: { type: 'string', rare: true, help: 'With --record: what joins groups and machines in one Cloud run' },
  parallel: { type: 'boolean', rare: true, help: 'With --record: let the Cloud split the specs among machines' },
} as const satisfies Params

export const run = defineTool({
  name: 'run',
  description: 'Run Cypress tests in a warm browser. Gives the verdict and the cause of each failure.',
  params,
  readOnly: false,
  needsDaemon: () => true,
  load: () => import('./handler.ts'),
})
