// Builds dist/. Each `src/**/NAME.entry.ts` becomes dist/NAME.js, a Node entry point, and each
// `NAME.preload.ts` a CommonJS file that Node can `--require`. Each `NAME.page.ts` becomes
// dist/NAME.page.js, one script for the browser.
import { chmodSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { basename, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build } from 'rolldown'

const root = fileURLToPath(new URL('..', import.meta.url))
const dir = join(root, 'dist')
const { dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'))
const sources = readdirSync(join(root, 'src'), { recursive: true })

const named = (suffix) =>
  sources.filter((file) => file.endsWith(suffix)).map((file) => [basename(file, suffix), join(root, 'src', file)])
// Every call may check the settings file, and the bundled part of zod/mini loads in 2 ms where the package takes 60.
const external = (id) =>
  id !== 'zod/mini' && Object.keys(dependencies).some((name) => id === name || id.startsWith(`${name}/`))

rmSync(dir, { recursive: true, force: true })
await Promise.all([
  build({
    input: Object.fromEntries(named('.entry.ts')),
    platform: 'node',
    external,
    output: { dir, chunkFileNames: '[name]-[hash].js' },
  }),
  ...named('.preload.ts').map(([name, input]) =>
    build({ input, platform: 'node', external, output: { file: join(dir, `${name}.cjs`), format: 'cjs' } }),
  ),
  ...named('.page.ts').map(([name, input]) =>
    build({
      input,
      platform: 'browser',
      output: { file: join(dir, `${name}.page.js`), format: 'iife', minify: true },
    }),
  ),
])
chmodSync(join(dir, 'cli.js'), 0o755)
