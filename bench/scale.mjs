// Times the store and every reader, by CLI and over MCP, on inputs of one size and of ten times that.
// Flags: --only INPUT,INPUT, --rounds N.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { build } from 'rolldown'
import { join as shellWords } from 'shlex'
import { bin, createProject, repo } from '../test/support/project.js'
import { serve } from '../test/support/server.js'
import { median, printTable, timed } from './support.mjs'

const { values: flags } = parseArgs({ options: { only: { type: 'string' }, rounds: { type: 'string', default: '3' } } })
/** A query that takes longer is timed once. */
const SLOW_MS = 600
/** Between an agent's connecting and its first call. */
const THINKING_MS = 1000
const ASKED_AGAIN = ['results', 'timeline', 'dom', 'do']

// A query is a tool, its positional arguments by their MCP keys, and its flags.
const FAILURE = ['results', { target: 'f1' }]
const TIMELINE = [['timeline'], ['timeline', {}, '--digest'], ['timeline', {}, '--pattern', 'orders/7']]
const DOM = [['dom'], ['dom', {}, '--selector', 'tr:has(.late) a'], ['dom', {}, '--view', 'diff']]
const SCREENSHOT = ['screenshot', {}, '--step', '2']
const EXPORTS = [
  ...['report', 'bundle'].map((what) => ['export', { what }]),
  ['export', { what: 'archive' }, '--out', 'run.zip'],
  ['project', { action: 'import', args: ['run.zip'] }],
]
const STATUS = ['project', { action: 'status' }]
const view = (name) => ['results', {}, '--view', name]

/** `count` is the smaller size. Each stored run is also asked for its `results`. */
const INPUTS = {
  usual: {
    sizes: { specs: 5, tests: 5 },
    queries: [FAILURE, ...TIMELINE, ...DOM, SCREENSHOT, STATUS, ['help', { topic: 'timeline' }], ...EXPORTS],
  },
  specs: {
    count: 100,
    sizes: { tests: 2 },
    queries: [FAILURE, view('tests'), view('slow'), TIMELINE[0], DOM[0], ['export', { what: 'junit' }], ...EXPORTS],
  },
  steps: { count: 200, queries: [TIMELINE[0], DOM[0], ['dom', {}, '--selector', '.none'], ...EXPORTS] },
  nodes: { count: 20_000, queries: [TIMELINE[0], ...DOM, SCREENSHOT, ...EXPORTS] },
  requests: { count: 5000, queries: [...TIMELINE, DOM[0], ...EXPORTS] },
  runs: { count: 50, queries: [FAILURE, view('history'), view('runs'), TIMELINE[0], DOM[0], STATUS] },
  'map-megabytes': { count: 2 },
}

const USAGE = 'usage.cjs'
function reportUsage() {
  const usage = process.resourceUsage()
  // On Linux, maxRSS starts at that of the parent process.
  if (process.platform === 'linux') {
    const status = process.getBuiltinModule('fs').readFileSync('/proc/self/status', 'utf8')
    usage.maxRSS = Number(/VmHWM:\s*(\d+)/.exec(status)[1])
  }
  console.error(JSON.stringify(usage))
}

/** Runs Node in the project. CPU time and memory are those of that process alone. */
async function measure(project, args) {
  const start = performance.now()
  const child = spawn(process.execPath, ['--require', join(project.dir, USAGE), ...args], {
    cwd: project.dir,
    env: project.env,
  })
  const output = { stdout: '', stderr: '' }
  for (const name in output) child[name].on('data', (text) => (output[name] += text))
  const [code] = await once(child, 'close')
  const ms = performance.now() - start
  if (code > 1 || (code && !output.stdout)) throw new Error(`${args.join(' ')}\n${output.stdout}${output.stderr}`)
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(output.stderr.trim().split('\n').at(-1))
  return { ms, cpu: (userCPUTime + systemCPUTime) / 1000, megabytes: maxRSS / 1024 }
}

async function medians(work) {
  const all = [await work()]
  while (all.length < Number(flags.rounds) && all[0].ms < SLOW_MS) all.push(await work())
  return Object.fromEntries(Object.keys(all[0]).map((key) => [key, median(all.map((each) => each[key]))]))
}

function newestRun(project) {
  const runs = join(project.dir, '.cyscope', 'runs')
  return join(runs, `r${Math.max(...readdirSync(runs).map((id) => id.slice(1)))}`)
}

/** Makes what a server has read of the newest run count as changed, so that it reads it again. */
function touchNewestRun(project) {
  const dir = newestRun(project)
  for (const file of readdirSync(dir, { recursive: true })) utimesSync(join(dir, file), new Date(), new Date())
}

/** `prepare` comes before each timed call, but for one that is asked again. */
async function timeQuery(project, mcp, [tool, positional = {}, ...options], prepare = () => touchNewestRun(project)) {
  const words = [tool, ...Object.values(positional).flat(), ...options]
  const prepared = (work) => medians(async () => (await prepare(), work()))
  async function call(server = mcp) {
    const { ms, value } = await timed(() => server.call(tool, { ...positional, options: shellWords(options) }))
    if (value.isError) throw new Error(value.text)
    return { ms }
  }
  async function callNewServer() {
    const server = await project.mcp('--no-daemon')
    await sleep(THINKING_MS)
    return call(server).finally(() => server.client.close())
  }
  const byCli = () => measure(project, [bin, ...words, '--no-daemon'])
  const figures = { ...(await (tool === 'do' ? medians : prepared)(byCli)), first: (await prepared(call)).ms }
  if (ASKED_AGAIN.includes(tool)) figures.again = (await medians(call)).ms
  if (words.length === 1) figures.newServer = (await prepared(callNewServer)).ms
  return [shellWords(words), figures]
}

/** `run` keeps its reply, which `results` then reads. A run that was imported has none at first. */
async function timeResults(project, mcp) {
  // A run whose files have changed is diagnosed anew.
  const [, unreported] = await timeQuery(project, mcp, ['results'])
  return [['results (with no reply kept)', unreported], await timeQuery(project, mcp, ['results'], () => {})]
}

async function timeStored(project, mcp, sizes, queries) {
  const input = { write: join(repo, 'test/support/large-runs.js'), sweep: join(repo, 'src/store/sweep.entry.ts') }
  project.write({ 'store/package.json': '{ "type": "module" }' })
  await build({ input, platform: 'node', output: { dir: join(project.dir, 'store') } })
  const script = `import('./store/write.js').then((m) => m.storeLargeRuns(process.cwd(), ${JSON.stringify(sizes)}))`
  const rows = [['(redact and store it)', await measure(project, ['--eval', script])]]
  rows.push(...(await timeResults(project, mcp)))
  for (const query of queries) rows.push(await timeQuery(project, mcp, query))
  return rows
}

/** A page whose script throws, with a source map of that size. The reply must name the line that threw. */
async function timeSourceMap(project, mcp, megabytes) {
  const line = (n) => `export const price${n} = (order) => order.total * ${n} + order.items.length\n`
  const fillerOf = (file) => Array.from({ length: 500 }, (_, n) => line(file * 500 + n)).join('')
  const files = Array.from({ length: Math.ceil(megabytes * 15) }, (_, n) => [`src/part${n}.js`, fillerOf(n)])
  const imports = files.map((_, n) => `export * from './part${n}.js'\n`).join('')
  project.write({ ...Object.fromEntries(files), 'src/main.js': `setTimeout(() => null.total)\n${imports}` })
  const output = { file: join(project.dir, 'app.js'), sourcemap: true, minify: true }
  await build({ input: join(project.dir, 'src/main.js'), output })
  const map = project.read('app.js.map')
  console.error(`The source map has ${(map.length / 2 ** 20).toFixed(1)} MB.`)
  const page = '<script type="module" src="/app.js"></script>'
  const app = await serve({ '/': page, '/app.js': project.read('app.js'), '/app.js.map': map })
  try {
    const [, figures] = await timeQuery(project, mcp, ['do', { steps: `open ${app.url}; verify` }])
    const { text } = await mcp.call('timeline', { track: 'errors' })
    if (!text.includes('src/main.js:1')) throw new Error(`The error was not mapped:\n${text}`)
    return [['do "open URL; verify"', figures]]
  } finally {
    app.close()
  }
}

async function timeInput(name, times) {
  const { count, sizes, queries } = INPUTS[name]
  const project = createProject(name === 'runs' ? { 'cyscope.config.json': '{ "retention": { "runs": 1000 } }' } : {})
  project.write({ [USAGE]: `process.on('exit', ${reportUsage})` })
  try {
    const mcp = await project.mcp('--no-daemon')
    if (!queries) return await timeSourceMap(project, mcp, count * times)
    return await timeStored(project, mcp, { ...sizes, ...(count && { [name]: count * times }) }, queries)
  } finally {
    await project.dispose()
  }
}

const COLUMNS = {
  ms: 'CLI ms',
  cpu: 'CLI CPU ms',
  megabytes: 'Peak MB',
  newServer: "MCP ms, a server's first call",
  first: 'MCP ms',
  again: 'MCP ms, asked again',
}

for (const name of flags.only?.split(',') ?? Object.keys(INPUTS)) {
  const { count } = INPUTS[name]
  const sizes = [await timeInput(name, 1), ...(count ? [await timeInput(name, 10)] : [])]
  const cell = (row, key) =>
    key in sizes[0][row][1] ? sizes.map((rows) => Math.round(rows[row][1][key])).join(' → ') : ''
  printTable([
    [count ? `${count} → ${count * 10} ${name}` : 'A usual run', ...Object.values(COLUMNS)],
    ...sizes[0].map(([query], row) => [`\`${query}\``, ...Object.keys(COLUMNS).map((key) => cell(row, key))]),
  ])
}
