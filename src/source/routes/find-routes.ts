import { posix } from 'node:path'
import type { SourceLocation } from '../../trace/events.ts'
import { Evaluator } from '../eval/evaluator.ts'
import { MARKS } from '../tree/hints.ts'
import { dependency, manifestOf, packageFolders, packageOf } from '../tree/packages.ts'
import { isTestFile } from '../tree/file-kinds.ts'
import type { SourceTree } from '../tree/source-tree.ts'
import { Candidates } from './candidates.ts'
import { clientRoutes } from './client/client-routes.ts'
import { expressRoutes } from './express/express-routes.ts'
import { generatedPages } from './generated-pages.ts'
import { nextRoutes } from './next.ts'
import { nuxtLayers, nuxtRoutes } from './nuxt.ts'
import { portOf } from './port.ts'
import { remixRoutes } from './remix.ts'
import { GENERATED_ROUTES, settle, type Findings, type Found, type Framework, type Route } from './route.ts'
import { svelteKitRoutes } from './sveltekit.ts'

export interface App {
  /** Relative to the project, which is `.`. */
  dir: string
  framework: Framework
  port?: number
  /** Whether its routes stand after `#` in the URL. */
  hash?: boolean
}

export interface RouteScan {
  apps: App[]
  routes: Route[]
  /** Where routes are declared whose paths only run time can tell. They are left out, never guessed. */
  unresolved: SourceLocation[]
}

/** The frameworks whose routes are files. Each is known by a config file or by a dependency. */
const FILE_ROUTERS = [
  { config: 'next', dependencies: ['next'], read: nextRoutes },
  { config: 'svelte', dependencies: ['@sveltejs/kit'], read: svelteKitRoutes },
  { config: 'nuxt', dependencies: ['nuxt', 'nuxt3', 'nuxt-edge'], read: nuxtRoutes },
  { config: '(?:react-router|remix)', dependencies: ['@react-router/dev', '@remix-run/dev'], read: remixRoutes },
]

function routesInFiles(evaluator: Evaluator): Found[] {
  const { tree } = evaluator
  const packages = packageFolders(tree)
  const configs = tree.files.filter((file) => file.includes('.config.'))
  // A library of a monorepo has the framework too, and may have a folder named `pages`.
  const isLibrary = (dir: string) => {
    const { exports, peerDependencies, scripts } = manifestOf(tree, dir)
    return (
      dir !== '.' &&
      !!(exports ?? peerDependencies) &&
      !/\b(?:next|nuxt|nuxi|vite|remix)\b/.test(JSON.stringify(scripts))
    )
  }
  return FILE_ROUTERS.flatMap(({ config, dependencies, read }) => {
    const isConfig = new RegExp(`(?:^|/)${config}\\.config\\.[cm]?[jt]s$`)
    const dirs = new Set([
      ...configs.filter((file) => isConfig.test(file)).map(posix.dirname),
      ...packages.filter((dir) => dependencies.some((name) => dependency(tree, dir, name)) && !isLibrary(dir)),
    ])
    if (read === nuxtRoutes) for (const dir of dirs) for (const layer of nuxtLayers(evaluator, dir)) dirs.delete(layer)
    return [...dirs].flatMap((dir) => (isTestFile(`${dir}/`) ? [] : read(evaluator, dir)))
  })
}

export function findRoutes(tree: SourceTree): RouteScan {
  const evaluator = new Evaluator(tree)
  const candidates = new Candidates(evaluator)
  const findings: Findings = { routes: [], unresolved: [], hashApps: new Set() }
  clientRoutes(evaluator, candidates, findings)
  expressRoutes(evaluator, candidates, findings)

  findings.routes = findings.routes.concat(routesInFiles(evaluator))
  for (const file of candidates.used(MARKS.clientRoutes)) {
    const isGenerated = (name: string) =>
      (name === 'vue-router/auto' || GENERATED_ROUTES.test(name)) && !evaluator.imports.resolve(file, name)
    if (tree.hints(file).imports.some(isGenerated))
      findings.routes.push(...generatedPages(evaluator, packageOf(tree, file)))
  }

  const routes = settle(findings.routes)
  const apps = [...new Map(routes.map((route) => [`${route.framework} ${route.app}`, route])).values()].map(
    ({ app, framework }): App => ({
      dir: app,
      framework,
      port: evaluator.attempt(app, () => portOf(evaluator, app, framework)),
      hash: (framework !== 'express' && findings.hashApps.has(app)) || undefined,
    }),
  )
  const unresolved = [...new Map(findings.unresolved.map((at) => [`${at.file}:${at.line}`, at])).values()]
  return { apps, routes, unresolved }
}
