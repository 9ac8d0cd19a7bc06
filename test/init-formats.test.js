import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { json } from '../src/tools/project/init/json.ts'
import { register } from '../src/tools/project/init/register.ts'
import { toml } from '../src/tools/project/init/toml.ts'

const launchOf = (dir) => ({ command: 'node', args: [`${dir}/dist/cli.js`, 'mcp'] })
const [first, second] = [launchOf('C:\\Users\\Zoë "Z"'), launchOf('node_modules/cyscope')]

function onlyInserts(before, after) {
  let kept = 0
  for (const char of after.split('')) if (char === before[kept]) kept++
  return kept === before.length
}

/** Adds an entry, finds it there, and then moves it. Gives the last text. */
function roundTrip(text, format, key) {
  const added = register(text, format, key, first)
  expect(onlyInserts(text, added.text)).toBe(true)
  if (text.includes('\r\n')) expect(added.text).not.toMatch(/(?<!\r)\n/)
  expect(register(added.text, format, key, first)).toEqual({ state: 'unchanged' })
  return register(added.text, format, key, second).text.replace(/^\ufeff/, '')
}

test('any JSON settings gain the entry and lose nothing', async () => {
  const object = fc.dictionary(fc.stringMatching(/^[a-z {}/]{1,6}$/), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 3 })
  const layout = [fc.constantFrom('', '  ', '    ', '\t'), fc.constantFrom('\n', '\r\n'), fc.constantFrom('', '\ufeff')]
  const property = fc.property(
    object,
    fc.option(object, { nil: undefined }),
    ...layout,
    (rest, servers, indent, eol, bom) => {
      const text = JSON.stringify({ ...rest, mcpServers: servers }, null, indent).replaceAll('\n', eol)
      const before = JSON.parse(text)
      const after = JSON.parse(roundTrip(bom + text, json, 'mcpServers'))
      expect(after).toEqual({ ...before, mcpServers: { ...before.mcpServers, cyscope: second } })
    },
  )
  await fc.assert(property, { seed: 1, numRuns: 200 })
})

test.each([
  '',
  '\n',
  '// none yet',
  '{ /* none */ }',
  '{\n  // "old": {}\n}',
  '{"servers":{ // a\n}}',
  '{"servers": {"a": 1, /* b */},}',
])('JSON with comments: %j', (text) =>
  expect(json.parse(roundTrip(text, json, 'servers')).servers.cyscope).toEqual(second),
)

test.each([
  '',
  '\ufeff# mine\r\nmodel = "a"',
  '[mcp_servers.other]\ncommand = "x" # note\n\n[tui]\nbig = 9007199254740993\nat = 1979-05-27T07:32:00Z\nx = nan\n',
  'note = """\n[mcp_servers.cyscope]\n"""\n',
  'mcp_servers.other.command = "x"\n',
  'mcp_servers = { other = { command = "x" } }\n',
  'mcp_servers = {}\n',
  '[mcp_servers]\nother = { command = "x" }\n',
])('TOML: %j', (text) => expect(toml.parse(roundTrip(text, toml, 'mcp_servers')).mcp_servers.cyscope).toEqual(second))
