import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { format } from 'oxfmt'
import { afterAll, expect, test } from 'vitest'
import { toJSONSchema } from 'zod/mini'
import { settingsSchema } from '../src/platform/settings-schema.ts'
import { isIgnored, readSettings } from '../src/platform/settings.ts'
import { createProject, repo } from './support/project.js'

const project = createProject({}, { modules: null })
afterAll(() => project.dispose())

function read(contents) {
  project.write({ 'cyscope.config.json': contents })
  return readSettings(project.dir)
}

const DEFAULTS = { secrets: { names: [], patterns: [] }, ignore: [], retention: { runs: 50, megabytes: 500 } }

test('no file, an empty one and one with only a comment give the defaults', () => {
  expect([readSettings(project.dir), read(''), read('// later\n')]).toEqual([DEFAULTS, DEFAULTS, DEFAULTS])
})

const SAVED =
  '{\r\n  // é\r\n\r\n  "baseUrl": "http://café.test", /* soon */\r\n  "retention": { "runs": 3, },\r\n}\r\n'
test.each([
  ['CRLF, comments and trailing commas', SAVED],
  ['a BOM', `\ufeff${SAVED}`],
  ['UTF-16', Buffer.from(`\ufeff${SAVED}`, 'utf16le')],
])('a file with %s is read', (_, contents) => {
  expect(read(contents)).toEqual({ ...DEFAULTS, baseUrl: 'http://café.test', retention: { runs: 3, megabytes: 500 } })
})

test('accents, spaces and letter case count the same however they were typed', () => {
  const settings = read(JSON.stringify({ browser: ' Chrome', ignore: [{ text: 'café\u00a0fermé'.normalize('NFD') }] }))
  expect(settings.browser).toBe('chrome')
  expect(isIgnored(settings, 'console', 'Le café fermé')).toBe(true)
  expect(() => read(Buffer.from('{ "secrets": { "names": ["clé"] } }', 'latin1'))).toThrow('Save it as UTF-8')
})

test('a start command is split without a shell', () => {
  expect(read(`{ "startCommand": "npm run 'dev server' -- $PORT" }`).startCommand).toEqual([
    'npm',
    'run',
    'dev server',
    '--',
    '$PORT',
  ])
})

test('ignore rules match by text or pattern, on their track', () => {
  const settings = read('{ "ignore": [{ "text": "[HMR]" }, { "track": "network", "pattern": "^GET .*/ping" }] }')
  expect(isIgnored(settings, 'console', '[hmr] connected')).toBe(true)
  expect(isIgnored(settings, 'console', 'H')).toBe(false)
  expect(isIgnored(settings, 'network', 'GET http://a/ping 404')).toBe(true)
  expect(isIgnored(settings, 'errors', 'GET http://a/ping 404')).toBe(false)
})

test.each([
  ['{ "baseURL": "x" }', 'unknown key "baseURL". Did you mean "baseUrl"?'],
  ['{ "ignore": [{ "patern": "x" }] }', 'unknown key "ignore.0.patern". Did you mean "pattern"?'],
  ['{ "retention": { "whatever": 1 } }', 'The keys are runs, megabytes.'],
  ['{ "apps": { "shop": { "prot": 1 } } }', 'Did you mean "port"?'],
  ['{ "timeout": "60" }', '"timeout" must be of type number'],
  ['{ "timeout": 0 }', '"timeout" must be more than 0'],
  ['{ "ignore": [{}] }', 'needs either "text" or "pattern"'],
  ['{ "secrets": { "patterns": ["("] } }', '"secrets.patterns.0": Invalid regular expression'],
  ['{ "startCommand": "a && b" }', 'without a shell'],
  ['{\n"browser": "a"\n"timeout": 1 }', 'cyscope.config.json:3 is not valid JSON: comma expected'],
  ['[]', 'the file must be of type object'],
  ['['.repeat(100_000), 'nested too deeply'],
  [' '.repeat(2 ** 20 + 1), 'larger than 1 MB'],
])('faulty file %# is refused with the reason', (contents, message) => {
  expect(() => read(contents)).toThrow(message)
})

test('cyscope.schema.json is current (`npm run schema` rewrites it)', async () => {
  const file = join(repo, 'cyscope.schema.json')
  const schema = { title: 'cyscope.config.json', ...toJSONSchema(settingsSchema(), { target: 'draft-7' }) }
  const text = JSON.stringify({ ...schema, allowComments: true, allowTrailingCommas: true }, null, 2)
  const { code } = await format(file, text, JSON.parse(readFileSync(join(repo, '.oxfmtrc.json'), 'utf8')))
  await expect(code).toMatchFileSnapshot(file)
})
