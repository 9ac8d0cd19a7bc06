// Explores the example app, broken and repaired, and a page of controls that answer at once. Prints a Markdown table.
import { exploringProject, startLibrary } from '../test/support/explore.js'
import { serve } from '../test/support/server.js'
import { median, printTable, timed } from './support.mjs'

const PLANTED = 10

/** A third each of buttons that change the page, ask the server, and checkboxes. */
function pageOf(count) {
  const name = (i) => i.toString(26).replace(/./g, (digit) => String.fromCharCode(97 + parseInt(digit, 26)))
  const control = (i) =>
    [
      `<button onclick="out.textContent = 'Shown ${i}'">Show ${name(i)}</button>`,
      `<button onclick="fetch('/api').then(() => (out.textContent = 'Got ${i}'))">Get ${name(i)}</button>`,
      `<label><input type="checkbox"> Option ${name(i)}</label>`,
    ][i % 3]
  const controls = Array.from({ length: count }, (_, i) => `<span id="part-${name(i)}">${control(i)}</span>`)
  return `<!doctype html><p id="out"></p>${controls.join('\n')}`
}

const instant = (count) => () => serve({ '/': pageOf(count), '/api': {} })
const apps = [
  ['30 controls that answer at once', instant(30), 0],
  ['150 controls that answer at once', instant(150), 0],
  ['Example library', () => startLibrary(), PLANTED],
  ['Example library, repaired', () => startLibrary({ repaired: true }), 0],
]

const rows = [['App', 'Faults found', 'Controls', 'Whole call', 'Whole call per control', 'Median move']]
for (const [name, start, planted] of apps) {
  const [app, project] = [await start(), exploringProject()]
  const { ms, value } = await timed(() => project.explore(app.url))
  await Promise.all([project.dispose(), app.close()])
  const { findings, routes, tried, error } = value
  if (error) throw new Error(error)
  const controls = routes.reduce((sum, route) => sum + route.tried, 0)
  const times = [
    `${(ms / 1000).toFixed(1)} s`,
    `${Math.round(ms / controls)} ms`,
    `${median(tried.map(({ durationMs }) => durationMs))} ms`,
  ]
  rows.push([name, `${findings.length} of ${planted}`, controls, ...times])
}
printTable(rows)
