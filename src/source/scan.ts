import type { Store } from '../store/store.ts'
import { factOf, type FactName } from './routes/file-facts.ts'
import type { RouteScan } from './routes/find-routes.ts'
import { SourceTree, type FileFact, type SavedHints } from './tree/source-tree.ts'

export interface Scan extends RouteScan {
  tree: SourceTree
}

export const skippedIn = (tree: SourceTree) => [...tree.skipped].map(([file, reason]) => ({ file, reason }))

const MAX_UNSAVED_HINTS = 50
/** The built file's name holds a hash of its code and of what it loads, so what another build saved is never used. */
const version = import.meta.url.split('/').at(-1)!

interface SavedScan {
  consulted: string[]
  fingerprint: string
  facts: FileFact[]
  skipped: [file: string, reason: string][]
  scan: RouteScan
}

function stillHolds({ fingerprint, consulted, facts }: SavedScan, tree: SourceTree): boolean {
  const isSame = ([name, file, , value]: FileFact) =>
    JSON.stringify(factOf(tree, name as FactName, file)) === JSON.stringify(value) && !tree.skipped.has(file)
  return fingerprint === tree.fingerprint(consulted) && facts.every(isSame)
}

/** A project's files and routes. With a store, the next call redoes only what an edit since then can have changed. */
export async function scanRoutes(root: string, store?: Store): Promise<Scan> {
  function read<T>(name: string): T | undefined {
    const state = store?.readState<T & { version?: string }>(name)
    return state?.version === version ? state : undefined
  }
  const write = (name: string, state: object) => store?.writeState(name, { ...state, version })

  let saved = read<SavedScan>('source-scan')
  const tree = new SourceTree(root, { hints: () => read<SavedHints>('source-hints'), facts: saved?.facts })
  if (saved && stillHolds(saved, tree)) {
    for (const [file, reason] of saved.skipped) tree.skipped.set(file, reason)
    if (tree.fresh.facts > 0) write('source-scan', { ...saved, facts: tree.facts })
  } else {
    const scan = (await import('./routes/find-routes.ts')).findRoutes(tree)
    const consulted = [...tree.consulted]
    saved = { consulted, fingerprint: tree.fingerprint(consulted), facts: tree.facts, skipped: [...tree.skipped], scan }
    write('source-scan', saved)
  }
  // Reading a few edited files again costs less than saving them all.
  if (tree.fresh.hints > MAX_UNSAVED_HINTS) write('source-hints', tree.hintsToSave())
  return { ...saved.scan, tree }
}
