// Scans a generated app of 5,000 files, then again after one edit, and prints the times as a Markdown table.
import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { createProject } from '../test/support/project.js'

const [FEATURES, FILES_PER_FEATURE, EDITS] = [250, 20, 5]

const rows = (name) =>
  Array.from({ length: 12 }, (_, i) => `      <li className="row">{items[${i}]?.${name}}</li>`).join('\n')
const component = (name, child) => `import { useState } from 'react'
import { api } from '@/api'
${child ? `import { ${child} } from './${child}'` : ''}
export function ${name}({ items }: { items: Record<string, string>[] }) {
  const [value, setValue] = useState('')
  return (
    <form onSubmit={() => api.post('/api/${name}', { value })}>
      <input name="${name}" required value={value} onChange={(event) => setValue(event.target.value)} />
${rows(name)}
      ${child ? `<${child} items={items} />` : ''}
      <button data-cy="save-${name}">Save</button>
    </form>
  )
}
`

const features = Array.from({ length: FEATURES }, (_, i) => `feature${i}`)
const files = {
  'package.json': '{ "dependencies": { "react": "19", "react-router": "7", "vite": "7" } }',
  'tsconfig.json': '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }',
  'src/api.ts': 'export const api = createClient()',
  'src/paths.ts': `export const paths = {\n${features.map((name) => `  ${name}: '/${name}',`).join('\n')}\n}`,
  'src/main.tsx': `import { createBrowserRouter } from 'react-router'
import { paths } from './paths'
createBrowserRouter([
${features.map((name) => `  { path: paths.${name}, children: [{ index: true, lazy: () => import('./${name}/Part0') }, { path: ':id', lazy: () => import('./${name}/Part10') }] },`).join('\n')}
])`,
}
for (const name of features) {
  for (let i = 0; i < FILES_PER_FEATURE; i++) {
    files[`src/${name}/Part${i}.tsx`] = component(`Part${i}`, i % 5 < 4 && `Part${i + 1}`)
  }
}

async function time(call) {
  const start = performance.now()
  const text = await call()
  if (!text.includes(String(FEATURES * 2))) throw new Error(`The scan missed routes:\n${text}`)
  return Math.round(performance.now() - start)
}

console.log('| 5,000 files, 500 routes | First scan | After an edit to a page | After an edit to the router |')
console.log('| --- | --- | --- | --- |')
for (const [via, action] of [
  ['CLI', 'routes'],
  ['MCP', 'routes'],
  ['MCP', 'forms'],
]) {
  const project = createProject(files, { modules: null })
  const server = via === 'MCP' && (await project.mcp())
  const call = async () =>
    server ? (await server.call('source', { action })).text : (await project.cli('source', action)).stdout
  const times = [await time(call)]
  for (const file of ['src/feature7/Part0.tsx', 'src/main.tsx']) {
    const again = []
    for (let edit = 0; edit < EDITS; edit++) {
      appendFileSync(join(project.dir, file), `\n// edit ${edit}`)
      again.push(await time(call))
    }
    times.push(again.sort((a, b) => a - b)[EDITS >> 1])
  }
  console.log(`| \`source ${action}\`, ${via} | ${times.map((ms) => `${ms} ms`).join(' | ')} |`)
  await project.dispose()
}
