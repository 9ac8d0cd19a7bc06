import { clip, plural } from '../../trace/text.ts'
import { faultLines, grouped, isApiCall, requestLine } from '../describe.ts'
import { LAST_ACTION } from '../driver.ts'
import { StepFailure, type Activity, type RequestSummary, type Step } from '../step.ts'
import { urlMatches } from '../urls.ts'
import { flag, until, type Verbs } from './verb.ts'

const POLL_AFTER = 10
const SINCE = { since: 'MARK' }
const sinceOf = (step: Step) => flag(step, 'since') ?? LAST_ACTION
const failedOf = ({ requests }: Activity) => requests.filter(({ failed }) => failed)

function faultCount(activity: Activity): string {
  const counts = [
    [activity.errors.length, 'error'],
    [failedOf(activity).length, 'failed request'],
    [activity.unlisted, 'unlisted fault'],
  ] as const
  return counts.flatMap(([count, noun]) => (count > 0 ? [plural(count, noun)] : [])).join(', ')
}

const ignoredNote = ({ ignored }: Activity) => (ignored > 0 ? `${ignored} ignored` : '')

/** A request that has been answered several times already is a poll, which is always under way. */
function awaitsAnswer({ requests }: Activity): boolean {
  const repeats = Map.groupBy(requests, ({ method, url, sent }) => `${method} ${url} ${sent}`)
  return repeats
    .values()
    .some((same) => same.some(({ open }) => open) && same.filter(({ open }) => !open).length < POLL_AFTER)
}

/** Requests to the same URL come first, then those that share the most words with the pattern. */
function nearMisses(requests: RequestSummary[], pattern: string): RequestSummary[] {
  const words = pattern.toLowerCase().match(/[a-z\d]+/g) ?? []
  const score = (request: RequestSummary) =>
    (urlMatches(request.url, pattern) ? 100 : 0) +
    words.filter((word) => request.url.toLowerCase().includes(word)).length +
    (isApiCall(request) ? 1.5 : 0)
  return requests.filter((request) => score(request) > 0).sort((a, b) => score(b) - score(a))
}

export const verifyVerbs: Verbs = {
  verify: {
    kind: 'check',
    flags: SINCE,
    async run(step, context) {
      const { driver } = context
      const activity = await until<Activity>(context, async (last) => {
        const [page, seen] = await Promise.all([driver.page('status'), driver.activity(sinceOf(step))])
        const faults = faultCount(seen)
        if (faults) throw new StepFailure(faults, faultLines(seen, driver.url))
        if (page.url === 'about:blank' && page.blank) return { problem: 'no page is open', final: true }
        if (page.url.startsWith('chrome-error:')) return { problem: 'the page could not be loaded', final: true }
        if (page.overlay) return { problem: 'the dev server shows an error', evidence: [page.overlay], final: true }
        if (page.readyState === 'loading') return { problem: 'the page is still loading' }
        if (page.blank) return { problem: 'the page is blank' }
        // An answer that is yet to come may be a failure. One that never comes may be a long poll.
        return awaitsAnswer(seen) && !last ? { problem: 'a request is open' } : seen
      })
      const open = activity.requests
        .filter((request) => request.open)
        .map((request) => requestLine(request, driver.url))
      return { note: [...grouped(open, 2), ignoredNote(activity)].filter(Boolean).join(', ') || 'ok' }
    },
  },
  'expect no-errors': {
    kind: 'check',
    flags: SINCE,
    async run(step, { driver }) {
      const activity = { ...(await driver.activity(sinceOf(step))), requests: [] }
      if (faultCount(activity)) throw new StepFailure(faultCount(activity), faultLines(activity, driver.url))
      return { note: ignoredNote(activity) }
    },
  },
  'expect net': {
    kind: 'check',
    args: 'PATTERN [STATUS]',
    flags: { method: 'METHOD', body: 'TEXT', ...SINCE },
    check: ({ args }) => !/^(?:[1-5][\dx]{2})?$/i.test(args[1] ?? '') && 'STATUS is a number like 201, or 2xx.',
    async run(step, context) {
      const { driver } = context
      const [pattern = '', status] = step.args
      const [method, body] = [flag(step, 'method')?.toUpperCase(), flag(step, 'body')]
      const statusFits = new RegExp(`^${status?.replace(/x/gi, '\\d') ?? '[1-3]'}`)
      const fits = (request: RequestSummary) =>
        urlMatches(request.url, pattern) &&
        (method ? request.method === method : request.kind !== 'preflight') &&
        !request.error &&
        statusFits.test(String(request.status)) &&
        (!body || !!request.sent?.includes(body))
      const line = (request: RequestSummary) =>
        requestLine(request, driver.url) + (body && request.sent ? ` sent ${clip(request.sent, 200)}` : '')
      const found = await until<RequestSummary>(context, async (last) => {
        const { requests } = await driver.activity(sinceOf(step))
        const near = last
          ? grouped(
              nearMisses(requests, pattern).map((request) => `near ${line(request)}`),
              5,
            )
          : []
        const problem = `no such request among ${requests.length} since ${sinceOf(step)}`
        return requests.find(fits) ?? { problem, evidence: near }
      })
      return { note: status ? '' : String(found.status) }
    },
  },
  mark: { kind: 'setup', args: 'NAME', rest: 'text', run: async ({ args }, { driver }) => driver.mark(args[0]!) },
  after: {
    kind: 'read',
    args: '[MARK]',
    rest: 'text',
    async run({ args: [mark = LAST_ACTION] }, { driver, timeoutMs }) {
      await driver.settle(mark, timeoutMs)
      const activity = await driver.activity(mark)
      const calls = activity.requests.filter((request) => isApiCall(request) && !request.failed)
      const lines = grouped(
        calls.map((request) => requestLine(request, driver.url)),
        10,
      )
      const counts = [
        plural(activity.requests.length, 'request'),
        faultCount(activity) || 'no errors',
        ignoredNote(activity),
      ]
      return {
        note: counts.filter(Boolean).join(', '),
        output: [...faultLines(activity, driver.url), ...lines, ...grouped(activity.notices, 5)].join('\n'),
      }
    },
  },
}
