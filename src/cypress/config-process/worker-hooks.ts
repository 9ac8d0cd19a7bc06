import { Session } from 'node:inspector'
import Module, { createRequire } from 'node:module'
import { fileURLToPath } from 'node:url'
import type { WorkerReport } from './protocol.ts'
import { isProjectFile, trackReads } from './reads.ts'

const PREPROCESSOR = '@cypress/webpack-batteries-included-preprocessor'

interface ViteServer {
  config: { configFileDependencies?: string[] }
  moduleGraph: { invalidateAll(): void }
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
    if (request === PREPROCESSOR) {
      return (options: object) => {
        defaultPreprocessor = { module: createRequire(parent!.filename!).resolve(request), options }
        let preprocess: ((file: unknown) => unknown) | undefined
        return (file: unknown) => (preprocess ??= Reflect.apply(real() as never, undefined, [options]))!(file)
      }
    }
    const exports = real()
    const devServer = exports.devServer as { create?(...args: unknown[]): Promise<ViteServer> } | undefined
    const create = request === '@cypress/vite-dev-server' && devServer?.create
    if (create) devServer.create = async (...args) => (vite = await create(...args))
    return exports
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

  process.on('message', ({ event, args }: { event: string; args: [string, string] }) => {
    if (event === 'cyscope:report') process.send!({ event: `${event}:reply`, args: [report(...args)] })
    if (event !== 'cyscope:invalidate') return
    vite?.moduleGraph.invalidateAll()
    process.send!({ event: `${event}:reply`, args: [] })
  })
}
