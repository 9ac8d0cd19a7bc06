import type { PageState } from '../trace/page.ts'
import { optional, within, type CdpSession } from './session.ts'

const READ_MS = 2000

async function readCookies(session: CdpSession, url: string): Promise<PageState['cookies']> {
  const { cookies } = await session.send('Network.getCookies', { urls: [url] })
  return cookies.map(({ name, value, domain, path, httpOnly }) => ({ name, value, domain, path, httpOnly }))
}

async function readIndexedDb(session: CdpSession, url: string): Promise<PageState['indexedDb']> {
  const securityOrigin = new URL(url).origin
  const { databaseNames } = await session.send('IndexedDB.requestDatabaseNames', { securityOrigin })
  const readDatabase = async (databaseName: string) => {
    const database = { securityOrigin, databaseName }
    const { objectStores } = (await session.send('IndexedDB.requestDatabase', database)).databaseWithObjectStores
    const counts = objectStores.map(async ({ name }) => {
      const { entriesCount } = await session.send('IndexedDB.getMetadata', { ...database, objectStoreName: name })
      return [name, entriesCount] as const
    })
    return { name: databaseName, stores: Object.fromEntries(await Promise.all(counts)) }
  }
  return Promise.all(databaseNames.map(readDatabase))
}

/** The cookies and IndexedDB counts of the page at `url`. A part that cannot be read is absent. */
export async function readBrowserState(
  session: CdpSession,
  url: string,
): Promise<Pick<PageState, 'cookies' | 'indexedDb'>> {
  const [cookies, indexedDb] = await Promise.all([
    within(READ_MS, optional(readCookies(session, url))),
    within(READ_MS, optional(readIndexedDb(session, url))),
  ])
  return { cookies, indexedDb }
}
