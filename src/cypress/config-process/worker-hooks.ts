import { Session } from 'node:inspector'
import Module, { createRequire } from 'node:module'
import { fileURLToPath, pathToFileURL } from 'node:url'
import type { WorkerReport } from './protocol.ts'
import { isProjectFile, trackReads } from './reads.ts'

const PREPROCESSOR = '@cypress/webpack-batteries-included-preprocessor'
const VITE_SERVER = /[\\/]vite-dev-server[\\/]dist[\\/]devServer\.js$/

interface ViteServer {
  config: { configFileDependencies?: string[] }
  moduleGraph: { invalidateAll(): void }
}

interface ViteModule {
  devServer?: { create?(...args: unknown[]): Promise<ViteServer> }
}

type Load = (request: string, parent: { filename?: string } | undefined, ...rest: unknown[]) => unknown

/** The engine knows every script, however it was loaded. */
function loadedScripts(): string[] {
  const urls: string[] = []
  const session = new Session()
  session.connect()
  session.on('Debugger.scriptParsed', ({ params }) => urls.push(params.url))
  session.post('Debugger.enable')
  session.disconnect()
  return urls.filter((url) => url.startsWith('file:')).map((url) => fileURLToPath(url))
}

/** True for what Cypress scaffolds: a function that is empty, or only returns its config. */
function doesNothing(setup: unknown): boolean {
  const code = String(setup).replace(/\/\/.*|\/\*[^]*?\*\//g, '')
  return setup === undefined || /^[^{=]*(?:=>\s*)?\{\s*(?:return \w+;?\s*)?\}$/.test(code)
}

/** Runs in the process that loads the project's config, before Cypress's own script does. */
export function hookWorker(): void {
  const files = trackReads(['readFileSync', 'existsSync', 'statSync', 'readFile'])
  const { cache } = createRequire(process.argv[1]!)
  let defaultPreprocessor: WorkerReport['defaultPreprocessor']
  let vite: ViteServer | undefined

  // Two of Cypress's modules load webpack, which is most of this process's start-up and seldom needed in it.
  const loader = Module as unknown as { _load: Load }
  const load = loader._load
  loader._load = function (request, parent, ...rest) {
    const real = () => load.call(this, request, parent, ...rest) as Record<string, (...args: unknown[]) => unknown>
    if (!/[\\/]plugins[\\/]child[\\/]/.test(parent?.filename ?? '')) return real()
    if (request === './cross_origin') return { processCallback: (arg: unknown) => real().processCallback!(arg) }
    if (request !== PREPROCESSOR) return real()
    const lazily = (options: object) => {
      defaultPreprocessor = { module: createRequire(parent!.filename!).resolve(request), options }
      let preprocess: ((file: unknown) => unknown) | undefined
      return (file: unknown) => (preprocess ??= Reflect.apply(real() as never, undefined, [options]))!(file)
    }
    // `Cypress.require` needs the module's other members.
    return new Proxy(lazily, { get: (_, name: string) => real()[name] })
  }

  /** From Cypress 15 its Vite server is an ES module, whose loading cannot be watched, so it is found once loaded. */
  async function watchVite(): Promise<void> {
    const file = loadedScripts().find((each) => VITE_SERVER.test(each))
    const { devServer }: ViteModule = file ? await import(pathToFileURL(file).href) : {}
    const create = devServer?.create
    if (create) devServer.create = async (...args) => (vite = await create(...args))
  }

  function report(configFile: string, testingType: string): WorkerReport {
    const exported = cache[configFile]?.exports
    const config = exported?.default ?? exported
    const loaded = [...Object.keys(cache), ...loadedScripts(), ...(vite?.config.configFileDependencies ?? [])]
    return {
      files: [configFile, ...files, ...loaded.filter(isProjectFile)],
      hasSetup: !config?.[testingType] || !doesNothing(config[testingType].setupNodeEvents),
      defaultPreprocessor,
      canRefreshDevServer: !!vite?.moduleGraph?.invalidateAll,
    }
  }

  const answers: Record<string, (...args: [string, string]) => unknown> = {
    'cyscope:report': report,
    'cyscope:watch-vite': () => watchVite().catch(() => {}),
    'cyscope:invalidate': () => vite?.moduleGraph.invalidateAll(),
  }
  process.on('message', async ({ event, args }: { event: string; args: [string, string] }) => {
    if (Object.hasOwn(answers, event))
      process.send!({ event: `${event}:reply`, args: [await answers[event]!(...args)] })
  })
}
