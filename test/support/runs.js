import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'

/** A Cypress config whose failures cost little time. `more` is source text for further `e2e` settings. */
export const configFor = (baseUrl, more = '') => `module.exports = {
  defaultCommandTimeout: 3000,
  screenshotOnRunFailure: false,
  e2e: { baseUrl: ${JSON.stringify(baseUrl)}, ${more} },
}`

/** `passed/failed/pending/skipped` of each spec. */
export const countsOf = ({ specs, error }) =>
  specs?.map(({ passed, failed, pending, skipped }) => `${passed}/${failed}/${pending}/${skipped}`).join(' ') ?? error

export const titlesOf = ({ specs }) => specs.flatMap(({ tests }) => tests.map(({ title }) => title.at(-1)))

/** The messages of a run's failures, which make a wrong count in a test readable. */
export const errorsOf = ({ specs = [], error }) =>
  [error, ...specs.flatMap((spec) => [spec.error, ...spec.tests.map(({ attempts }) => attempts.at(-1)?.error)])]
    .filter(Boolean)
    .map((each) => each.message ?? each)

function unpack(bytes) {
  try {
    return gunzipSync(bytes).toString()
  } catch {
    return bytes.toString()
  }
}

export function eventsOf(project, runId, trace) {
  const dir = join(project.dir, '.cyscope', 'runs', runId, 'traces')
  const files = readdirSync(dir).filter((name) => name.startsWith(`${trace}.`))
  const lines = files.flatMap((name) => unpack(readFileSync(join(dir, name))).split('\n'))
  return lines.filter(Boolean).map((line) => JSON.parse(line))
}

/** All that the project has stored, as text. */
export const storedText = (project) =>
  readdirSync(join(project.dir, '.cyscope'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => unpack(readFileSync(join(entry.parentPath, entry.name))))
    .join('\n')

const knownGroups = new Set()

/** The live processes whose environment has that variable, and those in their groups: a browser hides its own. Linux only. */
export function processesWith(variable) {
  const all = readdirSync('/proc').flatMap((pid) => {
    try {
      const read = (name) => readFileSync(join('/proc', pid, name), 'utf8')
      const [state, , group] = read('stat').split(') ').at(-1).split(' ')
      const isMarked = read('environ').split('\0').includes(variable)
      return state === 'Z' ? [] : [{ pid: Number(pid), group: Number(group), command: read('cmdline'), isMarked }]
    } catch {
      return []
    }
  })
  for (const { pid, group, isMarked } of all) if (isMarked && pid === group) knownGroups.add(group)
  return all.filter(({ group, isMarked }) => isMarked || knownGroups.has(group))
}
