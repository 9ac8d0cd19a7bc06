import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { isInside } from '../../platform/paths.ts'
import { escapeRegExp } from '../../source/ast.ts'
import { urlMatches } from '../../steps/urls.ts'
import { flag } from '../../steps/verbs/verb.ts'
import type { NetRequest } from '../../store/timeline/requests.ts'
import { Redactor } from '../../trace/redactor.ts'
import { isOwn } from '../urls.ts'
import { ANY, joined, js, type Code, type Value } from './code.ts'
import { referring, refers, scenesSince, type Scene, type Stage, type Statement, type Translators } from './scene.ts'
import type { Done } from './take.ts'
import { steadySegments } from './varying.ts'

const MAX_WAITS = 4
const MIN_POLL_MS = 800
const HEARTBEAT = /\b(?:ping|heartbeat|keep-?alive|healthz?|analytics|telemetry|beacon)\/?$/i
const MAX_INLINE_BYTES = 100_000

/** What `urlMatches` does, as a regular expression on the whole URL. */
export function urlPattern(pattern: string): RegExp {
  if (pattern === '/') return /^\w+:\/\/[^/]*\/(?:[?#]|$)/
  const hasQuery = /[?=&]/.test(pattern)
  const source = pattern
    .split('*')
    .map((part) => escapeRegExp(part.replace(/[^!-~]+/gu, (run) => encodeURI(run.replace(/\p{Cs}/gu, '')))))
    .join(hasQuery ? '.*' : '[^?]*')
  return new RegExp(hasQuery ? source : `^[^?]*${source}`)
}

function matcherOf({ method, url }: NetRequest): { method: string; pathname: string } {
  const segments = steadySegments(new URL(url).pathname)
  return { method, pathname: segments.map((segment) => segment ?? '*').join('/') }
}

/** Such as `postOrders`. */
function aliasFor(method: string | undefined, path: string, stage: Stage): string {
  const words = path.split('/').findLast((segment) => /[a-z]/i.test(segment)) ?? 'page'
  const name = words.match(/[a-z]+/gi)!.map((word) => word[0]!.toUpperCase() + word.slice(1))
  return stage.alias((method?.toLowerCase().replace(/\W/g, '') ?? 'call') + name.join('').slice(0, 30))
}

function hasStatus(status: string, method?: string): Code {
  // The browser may already have the answer, and then it is a 304 that Cypress sees.
  const mayBeCached = (method ?? 'GET') === 'GET'
  if (status === '200' && mayBeCached) return js`.its('response.statusCode').should('be.oneOf', [200, 304])`
  const [least, most] = rangeOf(status, mayBeCached)
  return least === most
    ? js`.its('response.statusCode').should('eq', ${least})`
    : js`.its('response.statusCode').should('be.within', ${least}, ${most})`
}

function rangeOf(status: string, mayBeCached: boolean): [number, number] {
  if (!status) return [100, 399]
  const [least, most] = ['0', '9'].map((digit) => Number(status.replace(/x/gi, digit)))
  return [least!, mayBeCached && least === 200 ? 304 : most!]
}

/** A poll or a report, which comes when its timer says so and not because of the action. */
function isBackground({ method, url, t }: NetRequest, { action, requests }: Scene): boolean {
  const recurs = requests.some((other) => other.url === url && Math.abs(other.t - t) > MIN_POLL_MS)
  return HEARTBEAT.test(new URL(url).pathname) || (method === 'GET' && (recurs || t > action!.to))
}

/** A wait for each call that the scene's action made to the app's own servers. */
export function waitsFor(stage: Stage, pageUrl: string, withStatus: boolean): Statement[] {
  const { scene } = stage
  const calls = scene.requests
    .filter(
      ({ kind, method, url, status, cached, from, redirectedFrom }) =>
        (kind === 'fetch' || kind === 'xhr' || (kind === 'document' && method !== 'GET')) &&
        status &&
        !(cached || from || redirectedFrom) &&
        url.startsWith('http') &&
        isOwn(url, pageUrl) &&
        // A framework's own traffic, such as prefetches and hot updates, differs between builds.
        !/\/(?:_next|_nuxt|__nextjs|__vite|@vite|sockjs-node|socket\.io)|[?&]_rsc=|hot-update/.test(url) &&
        !stage.isIgnored('network', `${method} ${url} ${status}`),
    )
    .filter((request) => !isBackground(request, scene))
  const keyOf = (request: NetRequest) => JSON.stringify(matcherOf(request))
  const taken = new Set([...scene.awaited].map(keyOf))
  const distinct = calls.filter((request) => !taken.has(keyOf(request)) && taken.add(keyOf(request)))
  const chosen = new Set(distinct.toSorted((a, b) => +(a.method === 'GET') - +(b.method === 'GET')).slice(0, MAX_WAITS))
  return distinct.flatMap((request) => {
    if (!chosen.has(request)) return []
    const matcher = matcherOf(request)
    const alias = aliasFor(request.method, matcher.pathname, stage)
    // The call itself may be the fault, such as one to a wrong URL or with what a form should refuse.
    const isOptional = scene.steps.some(({ failed }) => failed)
    if (isOptional) stage.helpers.add('waitIfCalled')
    const waiting = isOptional ? js`waitIfCalled(${`@${alias}`})` : js`cy.wait(${`@${alias}`})`
    // A server's fault is not what the app should do.
    const status = withStatus && request.status! < 500 ? hasStatus(String(request.status), request.method) : js``
    const wait = { step: scene.action, derived: true, variants: [js`${waiting}${status};`] }
    scene.setup.push({ step: scene.action, serves: wait, variants: [js`cy.intercept(${matcher}).as(${alias});`] })
    return wait
  })
}

const BODY_OF = js`\n  const bodyOf = ({ request: { body } }${ANY}) => (typeof body === 'string' ? body : JSON.stringify(body));`
const FROM_ENVIRONMENT = 'its pattern comes from the environment'

function routeOf(step: Done): Code {
  const method = flag(step, 'method')?.toUpperCase()
  return joined([...(method ? [method] : []), urlPattern(step.args[0]!)], ', ')
}

function answerOf(text: string, step: Done): Value {
  try {
    const json = JSON.parse(text) as Value
    const isPlain = typeof json === 'object' && json && !refers(text, step)
    return isPlain ? { body: json } : { headers: { 'content-type': 'application/json' }, body: referring(text, step) }
  } catch {
    return { body: text ? referring(text, step) : undefined }
  }
}

function release(step: Done, { scenes }: Stage) {
  const rules = scenes
    .flatMap(({ steps }) => steps)
    .filter(({ verb, n, args }) => /^(?:mock|block)$/.test(verb) && n < step.n && (step.args[0] ?? args[0]) === args[0])
    .filter((rule) => !refers(rule.args[0]!, rule))
  const passes = rules.map((rule) => js`cy.intercept(${routeOf(rule)}, (request) => request.continue());`)
  return passes.length > 0 ? joined(passes, '\n') : []
}

export const networkTranslators: Translators = {
  block: (step) =>
    refers(step.args[0]!, step) ? FROM_ENVIRONMENT : js`cy.intercept(${routeOf(step)}, { forceNetworkError: true });`,
  mock(step, { conventions: { root } }) {
    if (refers(step.args[0]!, step)) return FROM_ENVIRONMENT
    const file = flag(step, 'file') && resolve(root, flag(step, 'file')!)
    if (file && !isInside(root, file)) return 'its file is not in the project'
    const text = file ? new TextDecoder().decode(readFileSync(file)) : (step.args[2] ?? '')
    if (text.length > MAX_INLINE_BYTES || (file && new Redactor().text(text) !== text))
      return 'its answer is too long, or holds a secret: make a fixture of it'
    const delay = Number(flag(step, 'delay')) || undefined
    return js`cy.intercept(${routeOf(step)}, ${{ statusCode: Number(step.args[1]), ...(answerOf(text, step) as object), delay }});`
  },
  unmock: release,
  unblock: release,
  'expect net'(step, stage) {
    const [pattern = '', status = ''] = step.args
    if (refers(pattern, step)) return FROM_ENVIRONMENT
    const [method, body] = [flag(step, 'method')?.toUpperCase(), flag(step, 'body')]
    const scenes = scenesSince(step, stage)
    const seen = scenes
      .flatMap(({ requests }) => requests)
      .filter((each) => urlMatches(each.url, pattern) && each.method === (method ?? each.method))
    for (const request of seen) stage.scene.awaited.add(request)
    const usedMethod = method ?? (seen.length === 1 ? seen[0]!.method : undefined)
    const alias = aliasFor(usedMethod, pattern, stage)
    scenes[0]!.setup.push({ step, variants: [js`cy.intercept(${routeOf(step)}).as(${alias});`] })
    const [least, most] = rangeOf(status, (usedMethod ?? 'GET') === 'GET')
    const sent = body && js` &&\n    bodyOf(call).includes(${referring(body, step)})`
    const among = js`cy.get(${`@${alias}.all`}).should((calls${ANY}) => {${body ? BODY_OF : js``}
  const fits = (call${ANY}) => call.response?.statusCode >= ${least} && call.response.statusCode <= ${most}${sent || js``};
  expect(calls.some(fits), 'a request that fits').to.equal(true);
});`
    return body || seen.length > 1 ? among : [js`cy.wait(${`@${alias}`})${hasStatus(status, usedMethod)};`, among]
  },
}
