// Times one job on a live page (click, wait for a text, check errors and requests) with cyscope and two peers,
// then floods a session with log lines. It installs the peers in .cache/. Flags: --rounds N, --flood SECONDS.
import { execFile } from 'node:child_process'
import { chmodSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { cpus, tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { parseArgs, promisify } from 'node:util'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base'
import { npm } from '../scripts/setup/commands.mjs'
import { createProject, repo } from '../test/support/project.js'
import { serve } from '../test/support/server.js'
import { printTable, quantile } from './support.mjs'

const PEERS = { '@playwright/mcp': '0.0.88', 'agent-browser': '0.27.0' }
const WARM_UP = 3
const { values: flags } = parseArgs({
  options: { rounds: { type: 'string', default: '30' }, flood: { type: 'string', default: '60' } },
})

const browser = process.env.CHROME_PATH ?? ['/usr/bin/chromium', '/usr/bin/google-chrome'].find(existsSync)
if (!browser) throw new Error('Set CHROME_PATH to the browser that all three tools shall use.')

let saves = 0
const server = await serve({
  '/': `<title>Cart</title><link rel=icon href="data:,"><h1>Cart</h1><button id=save>Save</button><p id=out></p><script>
    save.onclick = async () => { await (await fetch('/api/save', { method: 'POST' })).json(); out.textContent = 'Saved' }</script>`,
  '/api/save': (_, response) => response.writeHead(200, { 'content-type': 'application/json' }).end(`{"n":${++saves}}`),
})
const project = createProject({}, { env: { CHROME_PATH: browser } })
const scratch = mkdtempSync(join(tmpdir(), 'cyscope-bench-'))
const peers = join(repo, '.cache', 'live-peers')
const endings = []
const isRoot = process.getuid?.() === 0

function installPeers() {
  mkdirSync(peers, { recursive: true })
  writeFileSync(join(peers, 'package.json'), JSON.stringify({ private: true, dependencies: PEERS }))
  npm(['install', '--ignore-scripts', '--no-audit', '--no-fund', '--silent'], { cwd: peers })
}

/** The arguments of the calls of the current job, which a model would have had to write. */
const asked = []
const noting = (args) => (asked.push(JSON.stringify(args)), args)

/** A contender is `reset`, which is not timed, and `job`, which gives its replies. */
async function cyscope() {
  const { call } = await project.mcp()
  const steps = "click 'button:Save'; expect text 'Saved'; verify"
  const reset = () => call('do', { steps: `open ${server.url}` })
  return {
    'cyscope, MCP': { reset, job: async () => (await call('do', noting({ steps }))).text, passes: /^OK\n/ },
    'cyscope, CLI': {
      reset,
      job: async () => (await project.cli(...noting(['do', steps]))).stdout.trim(),
      passes: /^OK\n/,
    },
  }
}

async function playwrightMcp(more) {
  const client = new Client({ name: 'bench', version: '1.0.0' })
  const cli = join(peers, 'node_modules', '@playwright', 'mcp', 'cli.js')
  const args = [
    cli,
    '--headless',
    '--isolated',
    '--executable-path',
    browser,
    ...(isRoot ? ['--no-sandbox'] : []),
    ...more,
  ]
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: scratch }))
  endings.push(() => client.close())
  const call = async (name, args = {}) =>
    (await client.callTool({ name: `browser_${name}`, arguments: noting(args) })).content[0]?.text ?? ''
  const common = { reset: () => call('navigate', { url: server.url }), passes: /api\/save.*200/ }
  const code = `async (page) => {
    await page.getByRole('button', { name: 'Save' }).click()
    await page.getByText('Saved').waitFor()
    const calls = (await page.requests()).filter((each) => each.resourceType() === 'fetch').slice(-1)
    const lines = calls.map(async (each) => each.url().replace(/.*?\\w\\//, '/') + ' ' + (await each.response()).status())
    return [...(await page.pageErrors()), ...(await page.consoleMessages()), ...(await Promise.all(lines))].join()
  }`
  return {
    tools: {
      ...common,
      job: async () =>
        [
          await call('click', { target: '#save' }),
          await call('wait_for', { text: 'Saved' }),
          await call('console_messages', { level: 'error' }),
          await call('network_requests', { static: false }),
        ].join('\n'),
    },
    script: { ...common, job: () => call('run_code_unsafe', { code }) },
  }
}

function agentBrowser() {
  const bin = join(peers, 'node_modules', 'agent-browser', 'bin')
  const native = join(
    bin,
    `agent-browser-${process.platform}-${process.arch}${process.platform === 'win32' ? '.exe' : ''}`,
  )
  if (existsSync(native)) chmodSync(native, 0o755)
  const env = {
    ...process.env,
    AGENT_BROWSER_SESSION: `bench-${process.pid}`,
    AGENT_BROWSER_EXECUTABLE_PATH: browser,
    ...(isRoot && { AGENT_BROWSER_ARGS: '--no-sandbox' }),
  }
  const run = async (command, args) => (await promisify(execFile)(command, args, { env, cwd: scratch })).stdout.trim()
  endings.push(() => run(native, ['close']))
  const batch = ['batch', '--bail', 'click #save', 'wait --text Saved', 'errors', 'network requests']
  const common = {
    reset: () => run(native, ['batch', `open ${server.url}`, 'network requests --clear']),
    passes: /api\/save/,
  }
  return {
    'agent-browser batch, native binary': { ...common, job: () => run(native, noting(batch)) },
    'agent-browser batch, npm launcher': {
      ...common,
      job: () => run(process.execPath, [join(bin, 'agent-browser.js'), ...noting(batch)]),
    },
  }
}

async function compare() {
  installPeers()
  const tuned = await playwrightMcp(['--timeout-settle', '0', '--snapshot-mode', 'none', '--codegen', 'none'])
  const contenders = Object.entries({
    ...(await cyscope()),
    'Playwright MCP, default': (await playwrightMcp([])).tools,
    'Playwright MCP, tuned': tuned.tools,
    'Playwright MCP, tuned, as one script': tuned.script,
    ...agentBrowser(),
  }).map(([name, contender]) => ({ name, ...contender, times: [] }))
  // They take turns, so that a busy moment of the machine falls on all alike.
  for (let round = -WARM_UP; round < Number(flags.rounds); round++) {
    for (const each of contenders) {
      await each.reset()
      await sleep(100)
      asked.length = 0
      const [savesBefore, start] = [saves, performance.now()]
      each.reply = await each.job()
      if (round >= 0) each.times.push(performance.now() - start)
      each.calls = asked.join()
      if (saves !== savesBefore + 1 || !each.passes.test(each.reply))
        throw new Error(`${each.name} did not do the job:\n${each.reply}`)
    }
  }
  const ms = (times, share) => `${Math.round(quantile(times, share))} ms`
  printTable([
    ['Tool', 'Median', '10th to 90th percentile', 'Call tokens', 'Reply tokens'],
    ...contenders.map(({ name, times, calls, reply }) => [
      name,
      ms(times, 0.5),
      `${ms(times, 0.1)} to ${ms(times, 0.9)}`,
      countTokens(calls),
      countTokens(reply),
    ]),
  ])
}

/** Resident megabytes, where `ps` tells them. */
async function memoryOf(pid) {
  const { stdout } = await promisify(execFile)('ps', ['-o', 'rss=', '-p', String(pid)]).catch(() => ({}))
  return Number(stdout) / 1024
}

async function flood(seconds) {
  const { call } = await project.mcp()
  const json = async (steps) => JSON.parse((await call('do', { steps, options: '--json --app flood' })).text)
  const logging = `window.sent = 0; const start = Date.now(); const timer = setInterval(() => {
    const due = Math.min((Date.now() - start) * 10, ${seconds * 10_000})
    for (let room = 500; sent < due && room > 0; room--) console.log("line", sent++, { at: due })
    if (sent === ${seconds * 10_000}) clearInterval(timer) }, 5)`
  const { runId } = await json(`open ${server.url}; eval '${logging}'`)
  const started = Date.now()
  const run = `.cyscope/runs/${runId}`
  const { pid } = JSON.parse(project.read(`${run}/run.json`))
  const [memory, waits] = [[], []]
  for (let isDone = false; !isDone; await sleep(1000)) {
    const start = performance.now()
    await call('project', { action: 'status' })
    waits.push(performance.now() - start)
    memory.push(await memoryOf(pid))
    isDone =
      Date.now() - started >= seconds * 1000 && (await json(`expect eval sent === ${seconds * 10_000} --timeout 0`)).ok
  }
  const took = (Date.now() - started) / 1000
  await json('verify')
  const events = project
    .read(`${run}/traces/trace1.jsonl`)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  const kept = events.filter(({ type }) => type === 'console').length
  const dropped = events.reduce((sum, event) => sum + (event.type === 'dropped' ? event.count : 0), 0)
  printTable([
    ['Lines logged', 'Seconds', 'Kept', 'Counted as dropped', 'Daemon at most', 'Reply, median', 'Reply, slowest'],
    [
      seconds * 10_000,
      Math.round(took),
      kept,
      dropped,
      `${Math.round(Math.max(...memory))} MB`,
      ...[0.5, 1].map((share) => `${Math.round(quantile(waits, share))} ms`),
    ],
  ])
}

try {
  console.log(
    `${cpus().length} × ${cpus()[0].model}, Node ${process.versions.node}, ${Object.entries(PEERS)
      .map((peer) => peer.join(' '))
      .join(', ')}`,
  )
  if (Number(flags.rounds)) await compare()
  await Promise.allSettled(endings.splice(0).map((end) => end()))
  if (Number(flags.flood)) await flood(Number(flags.flood))
} finally {
  await Promise.allSettled([...endings.map((end) => end()), project.dispose()])
  server.close()
  rmSync(scratch, { recursive: true, force: true })
}
