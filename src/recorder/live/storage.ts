import type { Json } from '../../trace/events.ts'
import { fitsWildcard } from '../../trace/wildcard.ts'
import type { Miss } from './api.ts'
import { toPlain } from './plain.ts'

const resultOf = <T>(request: IDBRequest<T>) =>
  new Promise<T>((resolve, reject) => {
    request.onsuccess = () => resolve(request.result)
    request.onerror = () => reject(request.error)
  })

async function withDatabase<T>(name: string, use: (database: IDBDatabase) => Promise<T>): Promise<T> {
  const database = await resultOf(indexedDB.open(name))
  return use(database).finally(() => database.close())
}

export function readRecords(
  name: string,
  storeName: string,
  limit: number,
): Promise<{ key: Json; value: Json }[] | Miss> {
  return withDatabase(name, async (database) => {
    const stores = [...database.objectStoreNames]
    if (!stores.includes(storeName)) return { problem: `no such store. The database has: ${stores.join(', ')}` }
    const store = database.transaction(storeName).objectStore(storeName)
    const [keys, values] = await Promise.all([
      resultOf(store.getAllKeys(null, limit)),
      resultOf(store.getAll(null, limit)),
    ])
    return keys.map((key, index) => ({ key: toPlain(key), value: toPlain(values[index]) }))
  })
}

/** Stores are emptied, not deleted: deleting waits for the app to close the database, which it may never do. */
export async function clearStorage(kinds: string[], keep: string[]): Promise<number> {
  const isKept = (name: string) => keep.some((pattern) => fitsWildcard(name, pattern))
  let removed = 0
  for (const kind of kinds) {
    const storage = kind === 'local' ? localStorage : kind === 'session' ? sessionStorage : undefined
    for (const key of Object.keys(storage ?? {}).filter((each) => !isKept(each))) {
      storage!.removeItem(key)
      removed++
    }
  }
  for (const { name = '' } of kinds.includes('idb') ? await indexedDB.databases() : []) {
    if (isKept(name)) continue
    await withDatabase(name, async (database) => {
      for (const storeName of [...database.objectStoreNames].filter((each) => !isKept(`${name}/${each}`))) {
        const store = database.transaction(storeName, 'readwrite').objectStore(storeName)
        removed += (await Promise.all([resultOf(store.count()), resultOf(store.clear())]))[0]
      }
    })
  }
  return removed
}
