import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { exploringProject, startLibrary } from './support/explore.js'
import { ACCOUNT, startTracker } from './support/tracker-app.js'

const LONG = { timeout: 400_000 }
const placesOf = ({ findings }) =>
  findings.map(({ kind, route, control }) => [kind, route, control].filter(Boolean).join(' ')).sort()
const filesIn = (dir) =>
  readdirSync(dir, { recursive: true })
    .map((name) => join(dir, name))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile())

test('the example has ten faults, whose flows fail until it is repaired', LONG, async () => {
  const project = exploringProject()
  onTestFinished(project.dispose)
  const broken = await startLibrary()
  const first = await project.explore(broken.url, '--patience', '2')
  expect(first).toMatchObject({ code: 1, converged: true })
  expect(placesOf(first)).toEqual([
    'accepts-invalid /contact button "Subscribe" with Email "not-an-email"',
    'bad-text /list',
    'broken-anchor /visit link "How to get here"',
    'broken-image /',
    'broken-link / link "House rules"',
    'dead-control / button "Order by title"',
    'exception /list button "Preview"',
    'failed-request /contact button "Suggest a book"',
    'hanging-request /visit',
    'rejection /visit button "Remind me"',
  ])
  expect(first.findings.find(({ kind }) => kind === 'bad-text').flow).toMatch(
    /^open \S+; click .*Add to list[^;]*; open \S+\/list; expect no-text NaN$/,
  )
  const { exploration } = JSON.parse(project.read(`.cyscope/runs/${first.runId}/run.json`))
  expect(exploration.findings.map(({ flow }) => flow)).toEqual(first.findings.map(({ flow }) => flow))
  expect(exploration.routes).toContainEqual({ path: '/visit', visited: true, controls: 2, tried: 2 })

  const flows = first.findings.map(({ flow }) => flow)
  expect(await project.verdicts(flows, 200)).toEqual(Array(10).fill('FAILED'))
  await broken.close()
  const repaired = await startLibrary({ repaired: true, port: broken.port })
  onTestFinished(repaired.close)
  expect(await project.verdicts(flows, 5000)).toEqual(Array(10).fill('OK'))

  const second = await project.explore(repaired.url)
  expect(second).toMatchObject({ code: 0, findings: [] })
  expect(second.fixed).toHaveLength(10)
  expect((await project.cli('reset')).stdout).toContain(repaired.url)
  expect((await project.cli('reset')).stdout).toContain('Nothing was remembered')
})

test('a single-page app is explored behind its login, and nothing unsafe is used', LONG, async () => {
  const project = exploringProject({}, { CYSCOPE_USERNAME: ACCOUNT.user, CYSCOPE_PASSWORD: ACCOUNT.password })
  const app = await startTracker()
  onTestFinished(() => (app.close(), project.dispose()))
  const result = await project.explore(app.url, '--patience', '2', '--budget', '360')
  expect(placesOf(result)).toEqual([
    'accepts-invalid /settings button "Set seats" with Seats -4, below its minimum of 1',
    'bad-text /settings button "Team"',
    'blank-page /calendar',
    'broken-link / link "Reports"',
    'broken-resource / button "Show chart"',
    'console-error / combobox "Group" set to "Due date"',
    'covered-control /settings button "Make a backup"',
    'dead-control /settings button "Save profile"',
    'endless-spinner /activity',
    'exception /activity button "Recount"',
    'redirect-loop / link "Docs"',
    'rejection /starred link "Starred"',
    'rejects-valid /settings button "Invite"',
  ])
  expect(result.findings[0].flow).toContain('${env:CYSCOPE_PASSWORD}')
  expect(app.calls.filter((call) => /DELETE|charges|api\/end/.test(call))).toEqual([])
})

test('the repaired app has no finding, and its login is kept in private and used again', LONG, async () => {
  const project = exploringProject()
  const app = await startTracker({ repaired: true })
  onTestFinished(() => (app.close(), project.dispose()))
  const result = await project.explore(
    app.url,
    '--user',
    ACCOUNT.user,
    '--password',
    ACCOUNT.password,
    '--budget',
    '360',
  )
  expect(result).toMatchObject({ code: 0, findings: [], converged: true })
  expect(result.routes.map(({ path }) => path)).toContain('/settings')

  const saved = filesIn(project.cache).filter((path) => path.includes('logins'))
  expect(saved).toHaveLength(1)
  if (process.platform !== 'win32') expect(statSync(saved[0]).mode & 0o077).toBe(0)
  for (const path of [...saved, ...filesIn(project.dir)])
    expect(readFileSync(path, 'latin1')).not.toContain(ACCOUNT.password)

  const list = () => project.explore(`${app.url}/settings`, '--mode', 'list')
  expect((await list()).controls).toContainEqual({
    label: 'textbox "Nickname"',
    selector: 'input[name=nickname]',
    risky: false,
  })
  await project.cli('reset')
  expect((await list()).controls.map(({ label }) => label)).toContain('button "Sign in"')
})
