// Builds dist/. Each `src/**/NAME.entry.ts` becomes dist/NAME.js, a Node program, and they share their chunks.
// Each `NAME.bin.ts` and `NAME.preload.ts` becomes one file that stands alone, and each `NAME.page.ts` one script
// for the browser. Each `NAME.d.cts` is copied.
// All Node code is CommonJS: an ES module's import of a built-in module loads every part of that module.
import { chmodSync, copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build } from 'rolldown'
import { bundledLicenses } from './licenses.mjs'

const root = fileURLToPath(new URL('..', import.meta.url))
const dir = join(root, 'dist')
const { dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'))
const sources = readdirSync(join(root, 'src'), { recursive: true })

const named = (suffix) =>
  sources.filter((file) => file.endsWith(suffix)).map((file) => [basename(file, suffix), join(root, 'src', file)])
// A library in devDependencies is bundled. The MCP server and zod are 22 MB as packages, and load far slower.
const external = (id) => Object.keys(dependencies).some((name) => id === name || id.startsWith(`${name}/`))

// What every CLI call loads is one file, since Node takes about a millisecond for each.
const EVERY_CALL =
  /[\\/](?:commander[\\/]|package\.json$|tools[\\/](?:\w+[\\/])?(?:tool|flags|index)\.ts|daemon[\\/](?:client|connect|protocol)\.ts)/
// So is what a call that no daemon answers needs to read a stored run.
const EVERY_READ = /[\\/]src[\\/](?:tools[\\/](?:host|pipeline)\.ts|store[\\/](?:target\.ts|timeline[\\/]))/

rmSync(dir, { recursive: true, force: true })
const builds = await Promise.all([
  build({
    input: Object.fromEntries(named('.entry.ts')),
    platform: 'node',
    external,
    // css-select gets our own adapter. Its default one would unpack a table of HTML entities at every start.
    resolve: { alias: { domutils: false } },
    output: {
      dir,
      format: 'cjs',
      strict: true,
      // The CLI's code cache runs chunks as scripts, which have no `import()`.
      dynamicImportInCjs: false,
      comments: false,
      chunkFileNames: '[name]-[hash].js',
      codeSplitting: {
        groups: [
          { name: 'start', test: EVERY_CALL, priority: 1 },
          { name: 'read', test: EVERY_READ },
        ],
      },
    },
  }),
  ...named('.bin.ts').map(([name, input]) =>
    build({ input, platform: 'node', output: { file: join(dir, `${name}.js`), format: 'cjs', strict: true } }),
  ),
  ...named('.preload.ts').map(([name, input]) =>
    build({ input, platform: 'node', external, output: { file: join(dir, `${name}.cjs`), format: 'cjs' } }),
  ),
  ...named('.page.ts').map(([name, input]) =>
    build({
      input,
      platform: 'browser',
      // Cypress 12's Electron. tsconfig.page.json checks the built-ins.
      transform: { target: 'chrome106' },
      moduleTypes: { '.css': 'text' },
      output: { file: join(dir, `${name}.page.js`), format: 'iife', minify: true },
    }),
  ),
])
writeFileSync(join(dir, 'package.json'), '{ "type": "commonjs" }\n')
writeFileSync(join(dir, 'THIRD-PARTY-LICENSES.txt'), bundledLicenses(builds))
for (const [name, file] of named('.d.cts')) copyFileSync(file, join(dir, `${name}.d.cts`))
chmodSync(join(dir, 'cli.js'), 0o755)
