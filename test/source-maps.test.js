import { rmSync } from 'node:fs'
import { dirname } from 'node:path'
import { afterAll, expect, onTestFinished, test } from 'vitest'
import { codeFrame } from '../src/platform/code-frame.ts'
import { SourceMaps } from '../src/platform/source-maps.ts'
import { createProject } from './support/project.js'
import { serve } from './support/server.js'

const cart = 'const items = []\nitems.push(price)\n'
const { dir } = createProject(
  {
    'src/cart.ts': `\uFEFF${cart.replaceAll('\n', '\r\n')}`,
    'src/admin/cart.ts': 'other()\n',
    'src/für alle.ts': cart,
    'views/basket.html': '<h1>Basket</h1>\n<script>\n  showCoupon(coupon.discount)\n</script>\n',
  },
  { modules: null },
)
afterAll(() => rmSync(dirname(dir), { recursive: true }))

const mapOf = (source, more) => JSON.stringify({ version: 3, sources: [source], names: [], mappings: 'AACA', ...more })
const inline = (map) => `data:application/json;base64,${Buffer.from(map).toString('base64')}`
const placeIn = async (url, mapUrl) => {
  const script = await SourceMaps.of(dir).load({ url, text: `run()\n//# sourceMappingURL=${mapUrl}` })
  const place = await script.original(1, 1)
  return place && `${place.file}:${place.line}`
}

test.each([
  ['webpack://shop/./src/cart.ts?1f', {}, 'src/cart.ts:2'],
  ['webpack:///./src/admin/cart.ts', {}, 'src/admin/cart.ts:2'],
  ['../../src/cart.ts', {}, 'src/cart.ts:2'],
  ['cart.ts', { sourceRoot: '/src/' }, 'src/cart.ts:2'],
  ['cart.ts', { sourcesContent: [cart] }, 'src/cart.ts:2'],
  ['C:\\build\\shop\\src\\cart.ts', {}, 'src/cart.ts:2'],
  ['/src/f%C3%BCr%20alle.ts', {}, 'src/für alle.ts:2'],
  ['../node_modules/lib/src/cart.ts', {}, undefined],
  ['/lib/cart.ts', { sourcesContent: ['unrelated()'] }, undefined],
])('the source %s with %j is %s', async (source, more, expected) => {
  expect(await placeIn('http://localhost/assets/app.js', inline(mapOf(source, more)))).toBe(expected)
})

test("fetches a map from the script's own origin only, and survives a broken one", async () => {
  let asked = 0
  const other = await serve({ '/a.map': (_, response) => (asked++, response.end(mapOf('/src/cart.ts'))) })
  const own = await serve({
    '/a.map': `\uFEFF)]}'\n${mapOf('/src/cart.ts')}`,
    '/broken.map': '<html>{ not a map',
    '/moved.map': (_, response) => response.writeHead(302, { location: `${other.url}/a.map` }).end(),
  })
  onTestFinished(() => [own, other].forEach(({ close }) => close()))
  const places = ['a.map', 'broken.map', 'missing.map', 'moved.map', `${other.url}/a.map`].map((mapUrl) =>
    placeIn(`${own.url}/a.js`, mapUrl),
  )
  expect(await Promise.all(places)).toEqual(['src/cart.ts:2', undefined, undefined, undefined, undefined])
  expect(asked).toBe(0)
})

test('finds the line of a template in the page made from it', async () => {
  const text = '<html>\n<nav></nav>\n<h1>Basket</h1>\n<script>\n  showCoupon(coupon.discount)\n</script>'
  const script = await SourceMaps.of(dir).load({ url: 'http://localhost/basket', text })
  expect(await script.original(5, 14)).toEqual({ file: 'views/basket.html', line: 3, column: 14 })
  expect(await script.generated('views/basket.html', 3)).toEqual([{ line: 5, column: 3 }])
  expect(await script.original(2, 1)).toBeUndefined()
})

test('a code frame marks its line, and shows nothing outside the project', () => {
  expect(codeFrame(dir, { file: 'src/cart.ts', line: 2 })).toBe(
    '  1 | const items = []\n> 2 | items.push(price)\n  3 |',
  )
  expect(codeFrame(`${dir}/views`, { file: '../src/cart.ts', line: 2 })).toBeUndefined()
})
