import { afterEach, beforeEach, expect, test } from 'vitest'
import { DOCUMENT } from '../src/trace/dom/format.ts'
import { createProject } from './support/project.js'
import { storeRun } from './support/store-run.js'

let project
beforeEach(() => void (project = createProject()))
afterEach(() => project.dispose())

const ORIGIN = 'http://localhost:3000'
const failed = (path, kind, status) => [
  { type: 'request', id: path, method: 'GET', url: ORIGIN + path, kind, headers: {} },
  { type: 'response', id: path, status, headers: {} },
  { type: 'request-end', id: path, size: 0 },
]
const LOST_SCRIPT = failed('/lib/sparkle.js', 'script', 404)

/** Stores a run whose one test finds no list on that page, and gives the reply. The page loads the lost script. */
async function replyTo(page, happenings, { isAsync = false } = {}) {
  const message = `Timed out retrying after 4000ms: Expected to find element: \`.${page} li\`, but never found it.`
  const error = { name: 'AssertionError', message }
  const script = [2, 0, 3, '/lib/sparkle.js', ...(isAsync ? [4, ''] : [])]
  const names = ['html', 'body', 'script', 'src', 'async']
  const inserted = [[0, 0, [1, [DOCUMENT, 1], [0, 1], [1, 1], script]]]
  const events = [
    { type: 'start', version: 1, source: 'cypress' },
    { type: 'step', n: 1, name: 'visit', args: [`/${page}`], chain: 1 },
    ...happenings,
    { type: 'dom', step: 1, url: `${ORIGIN}/${page}`, full: true, recorder: 1, names, inserted },
    { type: 'step-end', n: 1, state: 'passed' },
    { type: 'step', n: 2, name: 'get', args: [`.${page} li`], chain: 2 },
    { type: 'step-end', n: 2, state: 'failed' },
    { type: 'failure', step: 2, error },
    { type: 'end', state: 'failed' },
  ]
  storeRun(project.dir, { [`${page}.cy.js`]: { lists: 'failed' } }, (writer) => {
    const trace = writer.openTrace()
    events.forEach((event, t) => trace.write({ t, ...event }))
    Object.assign(writer.record.specs[0].tests[0].attempts[0], { trace: trace.id, error })
  })
  return (await project.cli('results')).stdout
}

test('a lost script is named, unless the page does not wait for it', async () => {
  expect(await replyTo('pets', LOST_SCRIPT)).toContain('sparkle.js 404')
  expect(await replyTo('pets', LOST_SCRIPT, { isAsync: true })).not.toContain('sparkle')
})

test('it is still named when it may be why other pages failed too', async () => {
  await replyTo('pets', LOST_SCRIPT)
  expect(await replyTo('vets', LOST_SCRIPT)).toContain('sparkle.js 404')
})

test('it is noise once another page has had it and failed for a sure cause of its own', async () => {
  expect(await replyTo('orders', [...LOST_SCRIPT, ...failed('/api/orders', 'fetch', 500)])).toMatch(
    /cause .*orders 500/,
  )
  expect(await replyTo('vets', LOST_SCRIPT)).not.toContain('sparkle')
})

test('an unexplained failure shows a warning that other pages do not give', async () => {
  const warning = (text) => ({ type: 'console', level: 'warn', text })
  await replyTo('pets', [warning('Fonts are slow')])
  const reply = await replyTo('vets', [warning('Fonts are slow'), warning('Location was denied')])
  expect([reply.includes('Location was denied'), reply.includes('Fonts')]).toEqual([true, false])
})
