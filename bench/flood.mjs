// A page logs 10,000 lines a second. Shows whether the daemon stays responsive and small, and the counts exact.
// Usage: node bench/flood.mjs [seconds]. It reads memory with `ps`, so not on Windows.
import { execFileSync } from 'node:child_process'
import { setTimeout as sleep } from 'node:timers/promises'
import { createProject } from '../test/support/project.js'
import { serve } from '../test/support/server.js'

const seconds = Number(process.argv[2] ?? 60)
const page = `<h1>Flood</h1><script>
  let logged = 0
  const start = Date.now()
  const timer = setInterval(() => {
    const due = Math.min(logged + 1000, (Date.now() - start) * 10)
    while (logged < due) console.log('line', logged++)
  }, 10)
</script>`

const project = createProject({}, { modules: null })
const app = await serve({ '/': page })
try {
  const mcp = await project.mcp()
  const call = async (tool, args) => JSON.parse((await mcp.call(tool, { options: '--json', ...args })).text)
  const { runId } = await call('do', { steps: `open ${app.url}` })
  const { pid } = JSON.parse(project.read(`.cyscope/runs/${runId}/run.json`))
  let [slowestMs, peakKb] = [0, 0]
  for (let second = 0; second < seconds; second++) {
    await sleep(1000)
    const asked = performance.now()
    await call('project', { action: 'status' })
    slowestMs = Math.max(slowestMs, performance.now() - asked)
    peakKb = Math.max(peakKb, Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])))
  }
  const logged = (await call('do', { steps: 'eval (clearInterval(timer), logged)' })).steps[0].value
  const { matched: kept, dropped } = await call('timeline', { track: ['console'] })
  const unaccounted = logged - kept - (dropped.console ?? 0)
  console.table({
    logged,
    kept,
    dropped: dropped.console,
    unaccounted,
    'slowest status, ms': Math.round(slowestMs),
    'daemon peak, MB': Math.round(peakKb / 1024),
  })
} finally {
  await project.dispose()
  app.close()
}
