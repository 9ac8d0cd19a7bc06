import { existsSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { escapePath, glob } from 'tinyglobby'
import type { ResolvedConfig } from '../../cypress/config-process/protocol.ts'
import { ancestors, projectPath } from '../../platform/paths.ts'
import type { Store } from '../../store/store.ts'
import type { Json } from '../../trace/events.ts'
import type { RunRecord, SpecResult } from '../../trace/run.ts'

const STATE = 'passes'
const NEVER_MATTERS = [
  '**/{node_modules,.git,.cyscope,.cache,.next,.nuxt,.svelte-kit,.angular,.turbo,.nyc_output,.idea,.vscode,coverage}/**',
  '**/*.{log,swp,tmp}',
  '**/*~',
  '**/{README,CHANGELOG,LICENSE,CONTRIBUTING}*',
  '**/.DS_Store',
]
const TAKES_FILE = /^(?:fixture|intercept|readFile|selectFile)$/

/** What each spec used when it last passed as a whole. */
interface Passes {
  /** Folders that Cypress writes to. */
  outputs: string[]
  specs: Record<string, { startedAt: number; imports?: string[]; loaded: string[] }>
}

export interface SpecEnd {
  spec: SpecResult
  imports?: string[]
  config: ResolvedConfig
  isWhole: boolean
}

const readPasses = (store: Store) => store.readState<Passes>(STATE) ?? { outputs: [], specs: {} }

const stringsIn = (value: Json): string[] =>
  typeof value === 'string'
    ? [value]
    : value && typeof value === 'object'
      ? Object.values(value).flatMap(stringsIn)
      : []

/** The paths that the app requested and the files that the tests named. */
function loadedBy(store: Store, runId: string, spec: SpecResult): string[] {
  const traces = spec.tests.flatMap(({ attempts }) => attempts.flatMap(({ trace }) => trace ?? []))
  const paths = traces.flatMap((trace) =>
    store.readTrace(runId, trace).flatMap((event) => {
      if (event.type === 'request' && URL.canParse(event.url))
        return new URL(event.url).pathname.replace(/\/$/, '/index')
      if (event.type !== 'step' || !TAKES_FILE.test(event.name)) return []
      return stringsIn(event.args)
        .filter((text) => /^[\w./ -]{1,200}$/.test(text))
        .map((name) => `/${name}`)
    }),
  )
  return [...new Set(paths)].filter((path) => path.length < 300)
}

export function notePasses(store: Store, { runId, startedAt }: RunRecord, ends: SpecEnd[]): void {
  const passes = readPasses(store)
  const failed = new Set(ends.filter(({ spec }) => spec.failed).map(({ spec }) => spec.spec))
  for (const { spec, imports, config, isWhole } of ends) {
    const folders = [config.screenshotsFolder || [], config.videosFolder, config.downloadsFolder].flat()
    passes.outputs = folders.map((folder) => projectPath(store.root, folder))
    if (failed.has(spec.spec)) delete passes.specs[spec.spec]
    else if (isWhole) passes.specs[spec.spec] = { startedAt, imports, loaded: loadedBy(store, runId, spec) }
  }
  store.writeState(STATE, passes)
}

/** The files whose edits may change a verdict: those of the repository, in which the app may lie beside the tests. */
export async function watchedFiles(store: Store): Promise<string[]> {
  const { root } = store
  const base = ancestors(root).find((dir) => existsSync(join(dir, '.git'))) ?? root
  const known = readPasses(store).outputs
  const outputs = (known.length ? known : ['screenshots', 'videos', 'downloads'].map((name) => `cypress/${name}`)).map(
    (folder) => `${escapePath(projectPath(base, join(root, folder)))}/**`,
  )
  const files = await glob('**', {
    cwd: base,
    dot: true,
    ignore: [...NEVER_MATTERS, ...outputs],
    followSymbolicLinks: false,
  })
  return files.map((file) => projectPath(root, join(base, file)))
}

export function changedAt(root: string, file: string): number {
  return statSync(join(root, file), { throwIfNoEntry: false })?.ctimeMs ?? Infinity
}

/** Every way that a request or a test may name the file. A page or a fixture is often named without its extension. */
function namesOf(file: string): string[] {
  const parts = file.split('/')
  const endings = parts.map((_, index) => `/${parts.slice(index).join('/')}`)
  return [...endings, ...endings.map((ending) => ending.replace(/\.(?:html|json)$/, ''))]
}

/** The specs that have not passed since a change to something they use. A change that no spec is known to use counts for all. */
export async function changedSpecs(store: Store, specs: string[], all: string[]): Promise<string[]> {
  const passes = readPasses(store).specs
  const known = Object.values(passes)
  const oldest = Math.min(...specs.map((spec) => passes[spec]?.startedAt ?? Infinity))
  const placed = new Set([...all, ...known.flatMap(({ imports = [], loaded }) => [...imports, ...loaded])])
  const changes = (await watchedFiles(store))
    .map((file) => ({ file, at: changedAt(store.root, file) }))
    .filter(({ at }) => at >= oldest)
    .map(({ file, at }) => ({ at, isSpec: all.includes(file), names: [file, ...namesOf(file)] }))
  return specs.filter((spec) => {
    const pass = passes[spec]
    if (!pass) return true
    const { startedAt, imports, loaded } = pass
    if ([spec, ...(imports ?? [])].some((file) => changedAt(store.root, file) >= startedAt)) return true
    const used = new Set(loaded)
    const matters = ({ names, isSpec }: (typeof changes)[0]) =>
      imports ? names.some((name) => used.has(name)) || !names.some((name) => placed.has(name)) : !isSpec
    return changes.some((change) => change.at >= startedAt && matters(change))
  })
}
