import { randomFillSync } from 'node:crypto'
import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { PNG } from 'pngjs'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { createProject } from './support/project.js'
import { storeRun } from './support/store-run.js'

/** Black above its middle, and white below. */
function picture(width, height, fill = (data) => data.fill(255, data.length / 2)) {
  return PNG.sync.write(
    { width, height, data: fill(Buffer.alloc(width * height * 3)) },
    { colorType: 2, inputColorType: 2, inputHasAlpha: false, filterType: 0 },
  )
}

const wide = picture(2560, 1440)
const project = createProject({
  'taken/Cart -- pays (failed).png': wide,
  'cypress/screenshots/a.cy.js/whole page.png': picture(100, 4000),
  'cypress/screenshots/a.cy.js/photo.png': picture(800, 600, randomFillSync),
  'notes.png': 'text',
})
let mcp
beforeAll(async () => {
  storeRun(project.dir, { 'a.cy.js': { adds: 'passed', pays: 'failed' } }, (writer) => {
    const kept = writer.keepScreenshot(join(project.dir, 'taken/Cart -- pays (failed).png'))
    writer.record.specs[0].tests[1].attempts[0].screenshots = [kept]
  })
  rmSync(join(project.dir, 'taken'), { recursive: true })
  mcp = await project.mcp()
})
afterAll(() => project.dispose())

async function look(args) {
  const { text, content } = await mcp.call('screenshot', args)
  const png = Buffer.from(content[1].data, 'base64')
  return { text, bytes: png.length, ...PNG.sync.read(png) }
}

test("the failure's screenshot outlives Cypress's copy, and is sized for a model", async () => {
  const { text, width, height, data } = await look()
  expect(text).toMatch(/2560×1440[^]*f1 pays/)
  expect([width, height, data[0], data.at(-2)]).toEqual([1280, 720, 0, 255])
})

test('a tall one comes in parts, and a heavy one lighter', async () => {
  const last = await look({ options: '--name "whole page" --part 3' })
  expect(last).toMatchObject({ text: expect.stringContaining('part 3 of 3'), width: 100, height: 4000 - 2 * 1568 })
  expect(last.data[0]).toBe(255)
  expect((await look({ options: '--name PHOTO' })).bytes).toBeLessThan(750_000)
})

test('the CLI prints the path, or copies the file whole', async () => {
  expect((await project.cli('screenshot')).stdout).toContain('.cyscope/runs/r1/screenshots/1-Cart_--_pays_(failed).png')
  await project.cli('screenshot', 'f1', '--out', '../out/f1.png')
  expect(readFileSync(join(project.dir, '../out/f1.png')).equals(wide)).toBe(true)
  expect((await project.json('screenshot', '--list')).screenshots.map(({ test }) => test)).toEqual([
    'f1 pays',
    undefined,
    undefined,
  ])
})

test.each([
  [{ target: 't1' }, /No page was captured for t1/],
  [{ options: '--name a.cy' }, /2 screenshots match/],
  [{ options: '--name ../x.png' }, /outside the project/],
  [{ options: '--name notes.png' }, /not a PNG/],
  [{ options: '--out x.png' }, /for the command line/],
])('%j is an error that says why', async (args, message) => {
  expect(await mcp.call('screenshot', args)).toMatchObject({ isError: true, text: expect.stringMatching(message) })
})
