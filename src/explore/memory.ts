import type { Store } from '../store/store.ts'
import type { Redactor } from '../trace/redactor.ts'
import { hashOf } from './hash.ts'
import { forgetLogins } from './login.ts'
import type { Finding, Report } from './report.ts'
import { routeOf } from './urls.ts'

const STATE = 'explore'
const MAX_ORIGINS = 20
const MAX_FINDINGS = 500
const MAX_SELECTORS = 2000

/** What the last explorations of an origin have taught. */
export interface Memory {
  findings: { id: string; title: string; route: string; isLoggedIn: boolean }[]
  /** The slowest answer, so that a slow app is not called hung. */
  slowestMs: number
  /** The selectors that worked. */
  selectors: [id: string, selector: string][]
  /** Routes where a fault came and went. One that is gone from there is not called fixed. */
  flaky: string[]
  /** The names of the environment variables that hold the credentials. */
  variables?: { user?: string; password?: string }
}

const idOf = ({ signature }: Finding) => hashOf(signature)
const readAll = (store: Store) => store.readState<Record<string, Memory>>(STATE) ?? {}

export const recall = (store: Store, origin: string): Memory | undefined => readAll(store)[origin]

export function forget(store: Store): string[] {
  const origins = Object.keys(readAll(store))
  if (origins.length > 0) store.writeState(STATE, {})
  forgetLogins(store.root)
  return origins
}

/** Marks each finding new or known. Gives the earlier ones that are gone, and those that this run says nothing about. */
export function compare(report: Report, memory: Memory | undefined) {
  const ids = new Set([...report.findings.values()].map(idOf))
  for (const finding of memory ? report.findings.values() : [])
    finding.status = memory!.findings.some(({ id }) => id === idOf(finding)) ? 'known' : 'new'
  const gone = memory?.findings.filter(({ id }) => !ids.has(id)) ?? []
  const isFixed = ({ route, isLoggedIn }: Memory['findings'][number]) =>
    report.hasConverged &&
    report.isWhole &&
    report.routes.get(routeOf(route))?.visited &&
    !memory!.flaky.includes(route) &&
    (!isLoggedIn || report.prefix.length > 0)
  return { fixed: gone.filter(isFixed), unchecked: gone.filter((each) => !isFixed(each)) }
}

export function remember(
  store: Store,
  redactor: Redactor,
  origin: string,
  report: Report,
  learned: Pick<Memory, 'slowestMs' | 'selectors' | 'variables'>,
): void {
  const { [origin]: before, ...others } = readAll(store)
  const found = [...report.findings.values()].map((finding) => ({
    id: idOf(finding),
    title: redactor.text(finding.title),
    route: redactor.text(finding.route),
    isLoggedIn: report.prefix.length > 0 && finding.flow.startsWith(report.prefix.join('; ')),
  }))
  const findings = [...found, ...compare(report, before).unchecked].slice(0, MAX_FINDINGS)
  const selectors = learned.selectors
    .slice(-MAX_SELECTORS)
    .filter(([, selector]) => redactor.text(selector) === selector)
  const memory: Memory = {
    ...learned,
    selectors,
    findings,
    flaky: [...report.flaky].map((route) => redactor.text(route)),
  }
  store.writeState(STATE, { ...Object.fromEntries(Object.entries(others).slice(-MAX_ORIGINS)), [origin]: memory })
}
