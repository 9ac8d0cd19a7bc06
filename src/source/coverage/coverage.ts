import { Evaluator } from '../eval/evaluator.ts'
import type { Control } from '../page/controls.ts'
import { PageReader, type Page } from '../page/page-reader.ts'
import { routeMatcher, segmentsOf } from '../routes/match.ts'
import type { Route } from '../routes/route.ts'
import { readSpecFacts, type Fact } from '../specs/spec-facts.ts'
import { urlsOf } from '../specs/urls.ts'
import type { SourceTree } from '../tree/source-tree.ts'
import type { Recording } from './recorded.ts'

export interface RouteCoverage extends Pick<Route, 'path' | 'file' | 'kind'> {
  /** The test files that reach it. */
  tests: string[]
  /** Whether a recorded run shows that, and not only a test's source. */
  recorded: boolean
  /** Its fields and buttons that no test touches. */
  untouched: Control[]
  /** Higher for a gap that matters more. */
  risk: number
  reasons: string[]
}

const SENSITIVE =
  /pay|checkout|billing|order|transfer|transaction|log-?in|sign-?(?:in|up)|register|password|account|admin|delete/i

const namesOf = ({ testId, id, name, label }: Control) =>
  [testId, id, name, label].flatMap((each) => each?.toLowerCase() || [])

/** The names that a selector or a text in a test may know a control by. */
function namesIn({ kind, text }: Fact): string[] {
  if (kind === 'text') return [text.replace(/^\/\^?|\$?\/$/g, '').toLowerCase()]
  if (kind !== 'selector') return []
  return Array.from(text.toLowerCase().matchAll(/#([\w-]+)|=\s*(?:"([^"]*)"|'([^']*)'|([^\]]*))/g), (match) =>
    match.slice(1).join(''),
  )
}

/** An unknown start is a host, and any other unknown piece a parameter. */
const filledIn = (urls: string[]) =>
  urls.filter((url) => url !== '…').map((url) => url.replace(/^…/, '').replaceAll('…', '1'))

/** A route, or a page that a test was seen to reach. */
export type Subject = Pick<Route, 'path' | 'pattern' | 'file' | 'kind' | 'guards' | 'layouts'> & Partial<Route>

const isAppUrl = (url: string) => /^https?:/.test(url) && !url.includes('/__cypress/') && URL.canParse(url)

/** For an app whose routes cannot be read from source: the pages in its recordings. */
export function recordedPages(recordings: Recording[]): Subject[] {
  const urls = recordings.flatMap(({ pages }) => [...pages.keys()]).filter(isAppUrl)
  const paths = new Set(urls.map((url) => `/${segmentsOf(url).join('/')}`))
  return [...paths].map((path) => ({ path, pattern: path, file: '', kind: 'page', guards: [], layouts: [] }))
}

/** What tests do with a route. */
interface Reach {
  tests: Set<string>
  recorded: boolean
  /** The controls that its recordings show, and the names of those that a test used. */
  seen: Control[]
  names: Set<string>
}

/** `namedInSource` has the names of controls in the tests that have no recording, whichever their route. */
function reachOf(tree: SourceTree, routes: Subject[], testFiles: string[], recordings: Recording[]) {
  const matchPage = routeMatcher(routes.filter(({ kind }) => kind === 'page'))
  const matchApi = routeMatcher(routes.filter(({ kind, framework }) => kind === 'api' || framework === 'express'))
  const states = new Map<Subject, Reach>(
    routes.map((route) => [route, { tests: new Set(), recorded: false, seen: [], names: new Set() }]),
  )
  const reach = (route: Subject | undefined, file: string, recorded: boolean) => {
    const state = route && states.get(route)
    if (!state) return
    state.tests.add(file)
    state.recorded ||= recorded
    return state
  }

  for (const { spec, requests, pages } of recordings) {
    for (const url of requests) reach(matchApi(url), spec, true)
    for (const [url, { seen, touched }] of pages) {
      const state = isAppUrl(url) ? reach(matchPage(url), spec, true) : undefined
      state?.seen.push(...seen)
      for (const name of touched.flatMap(namesOf)) state?.names.add(name)
    }
  }
  const recordedSpecs = new Set(recordings.map(({ spec }) => spec))
  const finders = new Map<string, Fact>()
  const evaluator = new Evaluator(tree)
  for (const file of testFiles) {
    for (const fact of tree.derive(file, readSpecFacts) ?? []) {
      const isRecorded = recordedSpecs.has(file)
      // A `cy.request` leaves no network event, so a recorded spec is still read for those.
      const match =
        fact.kind === 'request' ? matchApi : /^(?:visit|arrival)$/.test(fact.kind) && !isRecorded && matchPage
      if (match) for (const url of filledIn(urlsOf(evaluator, file, fact))) reach(match(url), file, false)
      if (!isRecorded) finders.set(`${fact.kind} ${fact.text}`, fact)
    }
  }
  return { states, namedInSource: new Set(finders.values().flatMap(namesIn)) }
}

/** The fields and buttons, each once, though both the source and a recording may show it. */
function usableAmong(controls: Control[]): Control[] {
  const listed = new Set<string>()
  return controls.filter((control) => {
    const own = namesOf(control)
    const isNew = own.length > 0 && !own.some((name) => listed.has(name))
    for (const name of own) listed.add(name)
    return isNew && (control.kind === 'field' || control.kind === 'button')
  })
}

/** How much a fault on a route would matter, and why. */
function stakeOf(route: Subject, { apiCalls, forms }: Page): { stake: number; reasons: string[] } {
  const methods = [...(route.methods ?? []), ...apiCalls.map(({ method }) => method)]
  const weights = Object.entries({
    sensitive: SENSITIVE.test(route.path) ? 3 : 0,
    'changes data': methods.some((method) => method !== 'GET' && method !== 'HEAD') ? 3 : 0,
    form: forms.length > 0 ? 2 : 0,
    guarded: route.guards.length > 0 ? 1 : 0,
  }).filter(([, weight]) => weight > 0)
  return {
    stake: weights.reduce((sum, [, weight]) => sum + weight, route.kind === 'page' ? 2 : 1),
    reasons: weights.map(([reason]) => reason),
  }
}

/** Each route with what tests leave out of it, the riskiest first. */
export function coverageOf(
  tree: SourceTree,
  all: Subject[],
  testFiles: string[],
  recordings: Recording[],
): RouteCoverage[] {
  const routes = all.filter(({ kind }) => kind === 'page' || kind === 'api')
  const { states, namedInSource } = reachOf(tree, routes, testFiles, recordings)
  const pages = new PageReader(tree)
  const coverage = Array.from(states, ([route, { tests, recorded, seen, names }]): RouteCoverage => {
    const { path, file, kind } = route
    const page = pages.read(route)
    const isTouched = (control: Control) =>
      tests.size > 0 && namesOf(control).some((name) => names.has(name) || namedInSource.has(name))
    const untouched = usableAmong([...page.controls, ...seen]).filter((control) => !isTouched(control))
    const { stake, reasons } = stakeOf(route, page)
    const gap = tests.size === 0 ? 10 : Math.min(untouched.length, 5)
    return { path, file, kind, tests: [...tests], recorded, untouched, risk: stake * gap, reasons }
  })
  return coverage.sort((a, b) => b.risk - a.risk)
}
