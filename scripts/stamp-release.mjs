// Usage: node scripts/stamp-release.mjs OWNER/REPOSITORY vX.Y.Z
// Writes the repository and version into package.json and server.json, which npm and the MCP registry both check.
import { writeFileSync } from 'node:fs'
import { readJson } from './setup/commands.mjs'

const [repository = '', tag] = process.argv.slice(2)
const manifest = readJson('package.json')
const server = readJson('server.json')
const { version } = manifest
if (!/^[\w-]+\/[\w.-]+$/.test(repository) || tag !== `v${version}`) {
  console.error(`Give OWNER/REPOSITORY and the tag, which must be v${version} as in package.json.`)
  process.exit(2)
}

const name = `io.github.${repository.split('/')[0]}/${manifest.name}`
const url = `https://github.com/${repository}`
const write = (file, data) => writeFileSync(file, `${JSON.stringify(data, null, 2)}\n`)
write('package.json', { ...manifest, mcpName: name, repository: { type: 'git', url: `git+${url}.git` } })
write('server.json', {
  ...server,
  name,
  version,
  repository: { url, source: 'github' },
  packages: server.packages.map((each) => ({ ...each, version })),
})
