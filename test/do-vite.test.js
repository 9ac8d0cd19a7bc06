import { build, createServer, preview } from 'vite'
import { expect, onTestFinished, test } from 'vitest'
import { useLiveApp } from './support/live.js'

const label = (text) =>
  `document.querySelector('h1').textContent = '${text}'\nif (import.meta.hot) import.meta.hot.accept()\n`
const app = useLiveApp(
  {},
  {
    'index.html': '<h1></h1><button>Total</button><script type="module" src="/src/main.ts"></script>',
    'src/main.ts': `import './label'\nimport { total } from './cart'\ndocument.querySelector('button')!.onclick = () => total(JSON.parse('[null]'))\n`,
    'src/cart.ts': `interface Item {\n  price: number\n}\n\nexport function total(items: Item[]) {\n  return items.map((item) => item.price)\n}\n`,
    'src/label.ts': label('First'),
  },
  { modules: null },
)
const config = () => ({ root: app.project.dir, configFile: false, logLevel: 'silent' })
const ERROR = /uncaught TypeError: .*'price'.* at src\/cart\.ts:6\n/

test('an error in a minified build is placed in the source', async () => {
  await build({ ...config(), build: { sourcemap: true, minify: true } })
  const server = await preview({ ...config(), preview: { port: 0 } })
  onTestFinished(() => server.close())
  expect(await app.do(`open ${server.resolvedUrls.local[0]}; verify; click Total; verify`)).toMatch(ERROR)
})

test('capture goes on through a hot reload, and verify sees the error overlay', async () => {
  const server = await (await createServer({ ...config(), server: { port: 0 } })).listen()
  onTestFinished(() => server.close())
  const patiently = '--timeout 30000'
  expect(
    await app.do(`open ${server.resolvedUrls.local[0]}; expect text First; eval window.kept = true; verify`, patiently),
  ).toMatch(/^OK\n/)
  await expect.poll(() => server.ws.clients.size, { timeout: 30_000 }).toBe(1)
  app.project.write({ 'src/label.ts': label('Second') })
  expect(await app.do('expect text Second; expect eval window.kept; click Total; verify', patiently)).toMatch(ERROR)

  app.project.write({ 'src/label.ts': 'const = 1' })
  await app.do('wait document.querySelector("vite-error-overlay"); wait 100; eval 0', patiently)
  expect(await app.do('verify')).toMatch(/the dev server shows an error.*label\.ts/s)
})
