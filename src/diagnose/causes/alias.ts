import { createRequire } from 'node:module'
import type { NetRequest } from '../../store/timeline/requests.ts'
import { eventsOf, stepAt } from '../../store/timeline/steps.ts'
import type { TraceEvent } from '../../trace/events.ts'
import { joinWords, withoutOrigin } from '../../trace/text.ts'
import { present, type Finding } from '../diagnosis.ts'
import { callEvidence, callLine } from '../scene/calls.ts'
import { isApiCall } from '../scene/endpoints.ts'
import { backgroundness } from '../scene/noise.ts'
import type { Scene } from '../scene/scene.ts'
import { plainText, textTest } from '../scene/sought.ts'
import { pathOf } from '../scene/topic.ts'
import { keywords, likenessTo, ranked, sharedWords } from '../words.ts'

// Few failures have an intercept to match, so the others do not wait for the library.
const require = createRequire(import.meta.url)

type Route = TraceEvent<'route'>

const patternOf = ({ url, matcher }: Route) => {
  const { path, pathname } = (matcher ?? {}) as Record<string, unknown>
  return url ?? String(path ?? pathname ?? '')
}
const routeName = (route: Route) =>
  joinWords(route.method, patternOf(route), !!route.matcher && JSON.stringify(route.matcher).slice(0, 120))

function fits(pattern: string, url: string): boolean {
  if (/^\/.*[\\$^].*\/[a-z]*$/.test(pattern)) return textTest(pattern)(url)
  const picomatch = require('picomatch') as typeof import('picomatch')
  const isMatch = picomatch(pattern || '**', { dot: true })
  return [url, withoutOrigin(url)].some((each) => each === pattern || isMatch(each))
}

/** The ways in which a request is not the one that a route waits for. */
function mismatches(scene: Scene, route: Route, request: NetRequest): string[] {
  const pattern = patternOf(route)
  const [path, query] = request.url.split('?') as [string, string?]
  const { method, t, cached, intercepted, alias } = request
  const found = present([
    route.method &&
      route.method !== '*' &&
      route.method.toUpperCase() !== method &&
      `its method is ${method}, not ${route.method}`,
    !fits(pattern, request.url) &&
      (fits(pattern.split('?')[0]!, path)
        ? query
          ? 'its query string is not matched by the pattern'
          : 'it has no query string'
        : fits(pathOf(pattern), pathOf(path))
          ? 'its origin differs'
          : 'its path differs'),
    t < route.t &&
      `it was sent at step ${request.step}, before the intercept was registered at step ${stepAt(scene.steps, route.t - 1)?.n}`,
  ])
  if (found.length) return found
  if (cached) return ['the browser answered it from its cache, where no intercept sees it']
  return [
    intercepted ? `a later intercept${alias ? ` (@${alias})` : ''} took it` : 'the rest of the matcher does not fit',
  ]
}

function nearestTo(scene: Scene, route: Route): NetRequest | undefined {
  const pattern = plainText(patternOf(route))
  const rate = likenessTo(pathOf(pattern))
  const words = keywords(pathOf(pattern))
  const calls = scene.requests.filter(
    (each) => (isApiCall(each) || each.kind === 'document') && (!route.alias || each.alias !== route.alias),
  )
  return ranked(calls.slice(-300).reverse(), (call) => {
    const isSame = fits(patternOf(route).split('?')[0]!, call.url.split('?')[0]!)
    const likeness = isSame
      ? 2
      : sharedWords(words, keywords(pathOf(call.url)))
        ? 0.3 + rate(pathOf(call.url))
        : rate(pathOf(call.url)) - 0.3
    const isSameMethod = !route.method || route.method.toUpperCase() === call.method
    return likeness < 0.5 || (!isSame && (backgroundness(scene, call) === 2 || !isApiCall(call)))
      ? 0
      : likeness + (isSameMethod ? 0.3 : 0) + (call.t > route.t ? 0.4 : 0)
  })[0]?.item
}

/** `cy.wait` got no request for its alias, or a stub never answered the request that it was meant for. */
export function unmatchedAlias(scene: Scene): Finding[] {
  const alias = scene.says(/No request ever occurred/) && /to the route: `([^`]+)`/.exec(scene.error.message)?.[1]
  const routes = eventsOf(scene.events, 'route')
  const awaited = routes.findLast((route) => route.alias === alias)
  const hits = alias ? scene.requests.filter((request) => request.alias === alias) : []
  const isIdle = (route: Route) =>
    route.stubbed &&
    !scene.requests.some((each) => each.intercepted && fits(patternOf(route).split('?')[0]!, each.url.split('?')[0]!))
  return (alias ? present([awaited]) : routes.slice(-20).filter(isIdle)).flatMap((route): Finding | [] => {
    const name = joinWords(route.alias ? `@${route.alias}` : 'the stub', `(${routeName(route)})`)
    const common = { category: 'alias-unmatched', side: 'test', certain: !!alias } as const
    const near = nearestTo(scene, route)
    if (hits.length) {
      const summary = `${name} matched ${hits.length}, and the test waits for one more`
      return {
        ...common,
        score: 0.55,
        summary,
        evidence: [
          callEvidence(scene, hits.at(-1)!, 'last:'),
          near && callEvidence(scene, near, 'not matched:', false),
        ],
      }
    }
    if (!near)
      return alias ? { ...common, side: undefined, score: 0.42, summary: `the page sent no request like ${name}` } : []
    const why = mismatches(scene, route, near)
    // A write that was never sent is not explained by a read of the same collection on loading.
    const isDoubtful = why.length > 1 && near.t < (scene.action?.t ?? 0)
    return {
      ...common,
      score: isDoubtful ? (alias ? 0.42 : 0.2) : alias ? 0.92 : 0.66,
      summary: `${name} never matched; the nearest request is ${callLine(scene, near, !alias)}`,
      at: { request: near.n, step: near.step },
      evidence: [{ text: why.join('; ') }],
    }
  })
}
