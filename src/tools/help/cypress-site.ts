import type { Context } from '../tool.ts'
import { compact, mentions, sameWords } from './markdown.ts'

const SITE = 'https://docs.cypress.io'
const TIMEOUT_MS = 3000
const MAX_BYTES = 2_000_000

interface Entry {
  title: string
  /** Such as `api/commands/get`. */
  route: string
  summary: string
}

export type SiteAnswer =
  | { state: 'found'; url: string; text: string; related: string[] }
  | { state: 'missing' | 'unreachable' | 'off' }

async function download(url: string, signal: AbortSignal): Promise<string> {
  const response = await fetch(url, { signal })
  // A captive portal answers any address with a page of its own.
  if (!response.ok || response.headers.get('content-type')?.includes('html')) throw new Error('not Markdown')
  const chunks: BlobPart[] = []
  let bytes = 0
  for await (const chunk of response.body!) {
    if ((bytes += chunk.length) > MAX_BYTES) throw new Error('too large')
    chunks.push(chunk)
  }
  return new Blob(chunks).text()
}

/** Only a link's path is kept, so that the index cannot send a request to another host. */
const parseIndex = (text: string): Entry[] =>
  [...text.matchAll(/^- \[(.{1,200}?)\]\(https?:\/\/[^/\s]+\/((?!llm\/)[\w/$-]+)\.md\)(.*)/gm)].map(
    ([, title, route, summary]) => ({ title: title!, route: route!, summary: summary! }),
  )

/** Best first: the page of that name, then one with the words in its name, then in its summary. */
function rank(entries: Entry[], topic: string): Entry[] {
  const [, owner = '', name = topic] = /^(cy|cypress|config)\.([^.]+)/i.exec(topic) ?? []
  const folder = { cy: /^api\/commands\//, cypress: /^api\/(?!commands\/)/ }[owner.toLowerCase()] ?? /./
  const fileOf = (entry: Entry) => entry.route.split('/').at(-1)!
  const words = name.replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
  const tests: ((entry: Entry) => boolean)[] = [
    (entry) => entry.route === topic || sameWords(entry.title, topic),
    (entry) => sameWords(fileOf(entry), name),
    (entry) => mentions(`${fileOf(entry)} ${entry.title}`, words),
    (entry) => mentions(entry.summary, words),
  ]
  const candidates = entries.filter(({ route }) => folder.test(route))
  // A command that is not Cypress's own must not be answered with the page of a similar one.
  const used = owner.toLowerCase() === 'cy' ? tests.slice(0, 2) : tests
  return [...new Set(used.flatMap((test) => candidates.filter(test)))]
}

const indexes = new Map<string, Entry[]>()

/** The docs site's page for a topic. The topic is matched here, against the site's index, and is never sent. */
export async function readSite(topic: string, { env, signal }: Context): Promise<SiteAnswer> {
  const site = (env.CYSCOPE_DOCS_URL || SITE).replace(/\/$/, '')
  if (site.toLowerCase() === 'off') return { state: 'off' }
  const limited = AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)])
  try {
    if (!indexes.get(site)?.length) indexes.set(site, parseIndex(await download(`${site}/llms.txt`, limited)))
    const [best, ...others] = rank(indexes.get(site)!, topic)
    if (!best) return { state: 'missing' }
    const url = `${site}/${best.route}`
    const text = compact(await download(`${url}.md`, limited))
    return { state: 'found', url, text, related: others.slice(0, 5).map(({ route }) => route) }
  } catch {
    return { state: 'unreachable' }
  }
}
