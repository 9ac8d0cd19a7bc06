import { withScheme } from '../../steps/urls.ts'
import { eventsOf } from '../../store/timeline/steps.ts'
import { ancestors } from '../../trace/dom/node.ts'
import type { Finding } from '../diagnosis.ts'
import { answeredCalls, callEvidence } from '../scene/calls.ts'
import { describe, startTag, subjectOf } from '../scene/elements.ts'
import { once, type Scene } from '../scene/scene.ts'
import { pathOf } from '../scene/topic.ts'
import { isBranch } from '../values.ts'
import { storedEntries } from './leftover-state.ts'

const DEAD_END =
  /log-?[io]n|sign-?in|auth|sso\b|logout|forbidden|denied|unauthori[sz]ed|expired|error|not-?found|40[134]|maintenance/i
/** A page's path, with its route when that is in the hash. */
const placeOf = (url: string) => {
  const plain = pathOf(url).replace(/(?:(?:^|\/)index)?\.html?$|\/$/, '') + (/#!?(\/[^?]*[^?/])/.exec(url)?.[1] ?? '')
  return plain.replace(/(?:%[\da-f]{2}|[^!-~])+/gi, '_')
}

const navigations = once(({ events, failedAt, visit }) =>
  eventsOf(events, 'navigation').filter(
    ({ t, frame, url }) => !frame && t <= failedAt && t >= (visit?.t ?? 0) && url.startsWith('http'),
  ),
)

/** The app's last move to a page that the test did not ask for. */
export const strayNavigation = once((scene) => {
  const { visit, action, requests } = scene
  const last = navigations(scene).at(-1)
  if (!last || !visit) return undefined
  const [first] = /^(?:visit|open)$/.test(visit.name) ? visit.args : []
  const given = isBranch(first) && 'url' in first ? first.url : first
  const asked =
    typeof given === 'string'
      ? withScheme(given)
      : (requests.find(({ kind, t }) => kind === 'document' && t >= visit.t) ?? navigations(scene)[0]!).url
  // What was asked for may be relative to a base URL that has a path.
  const [here, wanted] = [placeOf(last.url), placeOf(asked).replace(/^\.*\/?/, '')]
  if (wanted ? here.endsWith(`/${wanted}`) : here === placeOf(navigations(scene)[0]!.url) && !visit.result)
    return undefined
  const byAction = !!action && last.t >= scene.actions[0]!.t
  const isDeadEnd = DEAD_END.test(placeOf(last.url)) && !DEAD_END.test(placeOf(asked))
  return byAction && !isDeadEnd ? undefined : { ...last, asked, byAction, isDeadEnd }
})

/** The page is not the one that the test thinks it is on. */
export function navigation(scene: Scene): Finding | undefined {
  const { action, page, requests } = scene
  const stray = strayNavigation(scene)
  if (stray) {
    const hops = requests.filter(
      ({ kind, status = 0, t }) => kind === 'document' && status >= 300 && status < 400 && t >= scene.visit!.t,
    )
    const followed = (scene.visit!.result as { redirects?: string[] } | undefined)?.redirects
    const { isDeadEnd } = stray
    const [before] = answeredCalls(scene)
      .map(({ item }) => item)
      .filter(({ answeredAt }) => answeredAt! <= stray.t + 5 && answeredAt! >= scene.visit!.t)
    return {
      category: 'navigation',
      side: isDeadEnd ? 'test' : undefined,
      score: stray.byAction ? 0.5 : isDeadEnd ? 0.78 : placeOf(stray.asked) ? 0.66 : 0.36,
      summary: `the test opened ${scene.url(stray.asked)}, but the app went to ${scene.url(stray.url)}`,
      key: `navigation ${placeOf(stray.url)}`,
      evidence: [
        followed?.length && {
          text: `the server redirected: ${followed
            .slice(0, 3)
            .map((hop) => hop.replace(scene.origin ?? '', ''))
            .join(', ')}`,
        },
        ...hops.slice(-2).map((hop) => callEvidence(scene, hop, '', false)),
        before && callEvidence(scene, before, 'after'),
        ...storedEntries(scene).slice(0, isDeadEnd ? 2 : 0),
        isDeadEnd &&
          scene.state.cookies &&
          !storedEntries(scene).length && { text: 'the page has no cookie and nothing in storage' },
      ],
    }
  }
  if (!action || !page) return undefined
  const before = scene.pageAt(action.n - 1)
  const target = subjectOf(before, action)
  if (!before || !target) return undefined
  const line = [target, ...ancestors(target)]
  const link = line.find(({ name, attributes }) => /^(?:a|form)$/.test(name) && attributes.get('target') === '_blank')
  const opened = eventsOf(scene.events, 'note').find(({ name, t }) => name === 'new tab' && t >= action.t)
  if (((link && action.name === 'click') || opened) && !scene.isLive) {
    const how = link
      ? 'clicked a link that opens a new tab'
      : `opened ${scene.url(opened!.message)} in a new tab by window.open`
    const summary = `step ${action.n} ${how}, which Cypress does not follow`
    return {
      category: 'navigation',
      side: 'test',
      score: 0.85,
      summary,
      evidence: [link && { text: startTag(link), node: link.id }],
    }
  }
  const load = navigations(scene).find(({ t, kind }) => kind === 'load' && t >= action.t)
  const form = line.find(({ name }) => name === 'form')
  if (!load || placeOf(load.url) !== placeOf(before.url)) return undefined
  const isByDefault = form && !form.attributes.has('action') && !form.attributes.has('method')
  return {
    category: 'navigation',
    side: 'app',
    score: isByDefault ? 0.82 : 0.4,
    summary: `step ${action.n} (${action.name} ${describe(before, target, 30)}) reloaded the page as ${scene.url(load.url)}${isByDefault ? ': its form was submitted natively, with no preventDefault' : ''}`,
    at: { step: action.n },
  }
}
