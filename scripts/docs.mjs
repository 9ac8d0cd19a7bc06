// Writes docs/tools.md from the tool definitions in the built CLI. With --check it only tells whether the page is stale.
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { format } from 'oxfmt'
import { node, readJson, repo } from './setup/commands.mjs'

const INTRO = `<!-- Made by \`npm run docs\` from the definitions in src/tools. Edit those. -->

# Tools

Each tool is a CLI command and an MCP tool. Over MCP, a parameter with a key is an argument of that name. The others go in the \`options\` string, written as on the command line:

\`\`\`json
{ "name": "help", "arguments": { "topic": "cy.get", "options": "--offline --max-tokens 1000" } }
\`\`\`

Every tool takes \`--project DIR\`, \`--json\` and \`--max-tokens N\`. A flag shown with \`TEXT...\` can be repeated.`

const READ_ONLY = { always: 'Yes', 'some calls': 'The calls that only read', never: 'No' }

const code = (text) => `\`${text}\``
const plain = (text) =>
  text.replace(/`[^`]*`|[<*\\]/g, (match) => (match.length > 1 ? match : `\\${match}`)).replaceAll('|', '\\|')
const table = (head, rows) => [head, head.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n')

function section({ name, description, usage, commands, options }) {
  const rows = options.map((option) => [code(option.usage), option.key ? code(option.key) : '', plain(option.help)])
  return [
    `## ${name}`,
    plain(description),
    `\`\`\`sh\n${usage}\n\`\`\``,
    commands.length > 0 && `These are also commands of their own: ${commands.map(code).join(', ')}.`,
    table(['Parameter', 'MCP key', 'Meaning'], rows),
  ]
}

const { tools } = JSON.parse(node([join(repo, 'dist', 'cli.js'), 'help', '--json', '--no-daemon'], { capture: true }))
const summary = table(
  ['Tool', 'Served by `mcp --read-only`'],
  tools.map(({ name, readOnly }) => [`[${name}](#${name})`, READ_ONLY[readOnly]]),
)
const file = join(repo, 'docs', 'tools.md')
const markdown = [INTRO, summary, ...tools.flatMap(section)].filter(Boolean).join('\n\n')
const { code: page } = await format(file, markdown, readJson(join(repo, '.oxfmtrc.json')))

if (!process.argv.includes('--check')) writeFileSync(file, page)
else if (!existsSync(file) || readFileSync(file, 'utf8') !== page) {
  console.error('docs/tools.md is stale. Run `npm run docs` and commit the result.')
  process.exitCode = 1
}
