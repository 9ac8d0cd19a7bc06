// Scans generated apps of 5,000 files, then again after one edit, then compares each action at ten times the size.
import { createProject } from '../test/support/project.js'
import { median, printTable, timed } from './support.mjs'

const [FEATURES, FILES_PER_FEATURE, SPECS_PER_FEATURE, EDITS] = [250, 20, 4, 5]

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

const spec = (name) => `describe('${name}', () => {
  beforeEach(() => cy.visit('/${name}'))
${[0, 1, 2, 3, 4].map((i) => `  it('saves ${i}', () => cy.get('[data-cy=save-Part${i}]').click().should('exist'))`).join('\n')}
})
`

const featureNames = (count) => Array.from({ length: count }, (_, i) => `feature${i}`)

/** Each feature has two pages, of five components each. */
function components(features, folder) {
  const partsOf = (name) =>
    Array.from({ length: FILES_PER_FEATURE }, (_, i) => [
      `${folder}/${name}/Part${i}.tsx`,
      component(`Part${i}`, i % 5 < 4 && `Part${i + 1}`),
    ])
  return {
    ...Object.fromEntries(features.flatMap(partsOf)),
    'tsconfig.json': '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }',
    'src/api.ts': 'export const api = createClient()',
  }
}

const reactApp = (features) => ({
  ...components(features, 'src'),
  'package.json': '{ "dependencies": { "react": "19", "react-router": "7", "vite": "7" } }',
  'src/paths.ts': `export const paths = {\n${features.map((name) => `  ${name}: '/${name}',`).join('\n')}\n}`,
  'src/main.tsx': `import { createBrowserRouter } from 'react-router'
import { paths } from './paths'
createBrowserRouter([
${features.map((name) => `  { path: paths.${name}, children: [{ index: true, lazy: () => import('./${name}/Part0') }, { path: ':id', lazy: () => import('./${name}/Part10') }] },`).join('\n')}
])`,
})

function nextApp(features) {
  const files = { ...components(features, 'app'), 'package.json': '{ "dependencies": { "next": "15" } }' }
  for (const name of features) {
    files[`app/${name}/page.tsx`] = `export { Part0 as default } from './Part0'`
    files[`app/${name}/[id]/route.ts`] = 'export const GET = () => Response.json({})'
  }
  return files
}

/** Milliseconds for a call, whose reply must begin with the right count. */
async function time(call, count) {
  const { ms, value: text } = await timed(call)
  if (!text.split('\n')[0].includes(String(count))) throw new Error(`The reply does not count ${count}:\n${text}`)
  return ms
}
const shown = (ms) => `${Math.round(ms)} ms`
const onCli = (project, ...args) => project.cli('source', ...args).then(({ stdout }) => stdout)

const editComponent = (text, n) => text.replace('<button', `<input name="added${n}" /><button`)
const editRouter = (text, n) => text.replace("':id'", `':id${n}'`)
const editHandler = (text, n) => `${text}\nexport const ${['POST', 'PUT', 'PATCH', 'DELETE', 'HEAD'][n]} = GET`
const APPS = {
  'React Router': [reactApp, ['src/feature7/Part0.tsx', editComponent], ['src/main.tsx', editRouter]],
  'Next.js': [nextApp, ['app/feature7/Part0.tsx', editComponent], ['app/feature7/[id]/route.ts', editHandler]],
}
const rescans = [['5,000 files, 500 routes', 'First scan', 'After an edit to a component', 'After an edit to a route']]
for (const [app, via, action] of [
  ['React Router', 'CLI', 'routes'],
  ['React Router', 'CLI with a daemon', 'routes'],
  ['React Router', 'MCP', 'routes'],
  ['React Router', 'MCP', 'forms'],
  ['Next.js', 'CLI', 'routes'],
  ['Next.js', 'MCP', 'routes'],
]) {
  const [filesOf, ...edited] = APPS[app]
  const project = createProject(filesOf(featureNames(FEATURES)), { modules: null })
  const server = via === 'MCP' && (await project.mcp())
  // Refused, since nothing is recorded, but it leaves a daemon, as a `run` would.
  if (via.endsWith('daemon')) await project.cli('export', 'spec')
  const call = async () => (server ? (await server.call('source', { action })).text : onCli(project, action))
  const times = [await time(call, FEATURES * 2)]
  for (const [file, change] of edited) {
    const again = []
    for (let edit = 0; edit < EDITS; edit++) {
      project.write({ [file]: change(project.read(file), edit) })
      again.push(await time(call, FEATURES * 2))
    }
    times.push(median(again))
  }
  rescans.push([`${app}: \`source ${action}\`, ${via}`, ...times.map(shown)])
  await project.dispose()
}
printTable(rescans)

/** Each action, with what its reply counts for each feature. */
const ACTIONS = { routes: 2, specs: SPECS_PER_FEATURE, lint: SPECS_PER_FEATURE, 'context Part3': 2, coverage: 2 }
const sizes = []
for (const count of [FEATURES, FEATURES * 10]) {
  const features = featureNames(count)
  const files = { ...reactApp(features), 'cypress.config.js': 'module.exports = { e2e: {} }' }
  for (const name of features)
    for (let i = 0; i < SPECS_PER_FEATURE; i++) files[`cypress/e2e/${name}-${i}.cy.js`] = spec(name)
  const project = createProject(files, { modules: null })
  const times = []
  for (const [action, each] of Object.entries(ACTIONS)) {
    times.push(await time(() => onCli(project, ...action.split(' ')), count * each))
  }
  sizes.push(times)
  await project.dispose()
}
printTable([
  ['First call, CLI', '5,000 files, 1,000 specs', '50,000 files, 10,000 specs', 'Ratio'],
  ...Object.keys(ACTIONS).map((action, i) => {
    const [small, large] = sizes.map((times) => times[i])
    return [`\`source ${action}\``, shown(small), shown(large), `${(large / small).toFixed(1)}×`]
  }),
])
