import type { Store } from '../store/store.ts'
import { PageReader, type Page } from './page/page-reader.ts'
import { findRoutes, type RouteScan } from './routes/find-routes.ts'
import type { Route } from './routes/route.ts'
import { SourceTree, type SavedHints } from './tree/source-tree.ts'
import { version } from '../../package.json'

export { routeMatcher } from './routes/match.ts'

export interface AppScan extends RouteScan {
  routes: (Route & Page)[]
  skipped: { file: string; reason: string }[]
}

export const skippedIn = (tree: SourceTree) => [...tree.skipped].map(([file, reason]) => ({ file, reason }))

/** A project's files and routes. With a store, the next process reads only the files that have changed. */
export function scanRoutes(root: string, store?: Store): RouteScan & { tree: SourceTree } {
  const tree = new SourceTree(root, () => {
    const saved = store?.readState<{ version: string; hints: SavedHints }>('source-hints')
    return (saved?.version === version && saved.hints) || {}
  })
  const scan = findRoutes(tree)
  if (tree.hintsChanged) store?.writeState('source-hints', { version, hints: tree.hintsToSave() })
  return { ...scan, tree }
}

/** A project's apps and their routes, each with its guards, forms, controls and API calls. None of its code is run. */
export function scanApp(root: string, store?: Store): AppScan {
  const { tree, ...scan } = scanRoutes(root, store)
  const pages = new PageReader(tree)
  const routes = scan.routes.map((route) => ({ ...route, ...pages.read(route) }))
  return { ...scan, routes, skipped: skippedIn(tree) }
}
