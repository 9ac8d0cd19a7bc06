import type { Store } from '../store/store.ts'
import { PageReader, type Page } from './page/page-reader.ts'
import { findRoutes, type RouteScan } from './routes/find-routes.ts'
import type { Route } from './routes/route.ts'
import { SourceTree, type SavedHints } from './tree/source-tree.ts'

export { routeMatcher } from './routes/match.ts'

export interface AppScan extends RouteScan {
  routes: (Route & Page)[]
  skipped: { file: string; reason: string }[]
}

export const skippedIn = (tree: SourceTree) => [...tree.skipped].map(([file, reason]) => ({ file, reason }))

const MAX_UNSAVED_HINTS = 50
/** The built file's name holds a hash of its code, so what another build saved is never used. */
const version = import.meta.url.split('/').at(-1)!

interface SavedScan {
  version: string
  consulted: string[]
  fingerprint: string
  skipped: [file: string, reason: string][]
  scan: RouteScan
}

/** A project's files and routes. With a store, the next call redoes only what an edit since then can have changed. */
export function scanRoutes(root: string, store?: Store): RouteScan & { tree: SourceTree } {
  const read = <T>(name: string) => {
    const state = store?.readState<T & { version?: string }>(name)
    return state?.version === version ? state : undefined
  }
  const tree = new SourceTree(root, () => read<{ hints: SavedHints }>('source-hints')?.hints ?? {})
  let saved = read<SavedScan>('source-scan')
  if (saved && saved.fingerprint === tree.fingerprint(saved.consulted)) {
    for (const [file, reason] of saved.skipped) tree.skipped.set(file, reason)
  } else {
    const scan = findRoutes(tree)
    const consulted = [...tree.consulted]
    saved = { version, consulted, fingerprint: tree.fingerprint(consulted), skipped: [...tree.skipped], scan }
    store?.writeState('source-scan', saved)
  }
  // Reading a few edited files again costs less than saving them all.
  if (tree.freshHints > MAX_UNSAVED_HINTS) store?.writeState('source-hints', { version, hints: tree.hintsToSave() })
  return { ...saved.scan, tree }
}

/** A project's apps and their routes, each with its guards, forms, controls and API calls. None of its code is run. */
export function scanApp(root: string, store?: Store): AppScan {
  const { tree, ...scan } = scanRoutes(root, store)
  const pages = new PageReader(tree)
  const routes = scan.routes.map((route) => ({ ...route, ...pages.read(route) }))
  return { ...scan, routes, skipped: skippedIn(tree) }
}
