import { diffPages } from '../store/dom/diff.ts'
import { labelOf, shortText, shownText } from '../store/dom/text.ts'
import { isVisible } from '../store/dom/visibility.ts'
import { eventLine } from '../store/timeline/lines.ts'
import { clip, joinWords } from '../store/timeline/text.ts'
import { yielded } from './causes/command.ts'
import { spareControls } from './causes/near-selector.ts'
import { storedEntries } from './causes/leftover-state.ts'
import { present, type Diagnosis, type Evidence, type Maybe } from './diagnosis.ts'
import { answeredCalls, backgroundness, callEvidence, isApiCall, isWrite } from './scene/calls.ts'
import { describe, hasOwnName, inContext, isInside, matchesOf, startTag } from './scene/elements.ts'
import type { Scene } from './scene/scene.ts'
import { contentOf, emptyContainers, isSiteFrame, loaderOf, messageEvidence, messagesOf } from './scene/screen.ts'
import { wantedText } from './scene/topic.ts'
import { listOf, quote } from './words.ts'

// What a person would look at next. These catch the failures that no rule foresaw, so none of them guesses.

type Facts = (scene: Scene) => Maybe<Evidence>[]

const messages: Facts = (scene) => messagesOf(scene).slice(0, 3).map(messageEvidence)

const subject: Facts = (scene) => {
  const { page, subject: held, subjectNode: node, sought } = scene
  if (!page || !held || !node) return []
  const all = held.count > 1 && sought?.selector && !sought.scope ? matchesOf(page, sought) : []
  const nodes = all.length === held.count ? all : held.elements.flatMap((each) => page.nodes.get(each.node) ?? [])
  const texts = nodes.map((each, i) =>
    i < 8 ? quote(shortText(page, each, 40), 40) + (isVisible(page, each) ? '' : ' (hidden)') : '',
  )
  const text = shortText(page, node, 160)
  const siblings = held.count === 1 && sought?.selector && !sought.text ? matchesOf(page, sought) : []
  const wanted = wantedText(scene)
  const holder = wanted && wanted.length > 2 && matchesOf(page, { text: wanted }).find((each) => each !== node)
  return [
    {
      text:
        held.count > 1
          ? `the ${held.count} matches: ${listOf(texts, 8)}`
          : joinWords('subject:', startTag(node), text && quote(text, 160)),
      node: node.id,
    },
    siblings.length > 1 && {
      text: `all ${siblings.length} matches: ${listOf(
        siblings.map((each, i) => (i < 6 ? quote(shortText(page, each, 30)) : '')),
        6,
      )}`,
    },
    holder && { text: `the expected text is in ${inContext(page, holder)}`, node: holder.id },
  ]
}

const lastAction: Facts = (scene) => {
  const { action, page } = scene
  const before = action && scene.pageAt(action.n - 1)
  if (!action || !page || !before) return []
  const target = before.nodes.get(action.subject?.elements[0]?.node ?? -1)
  const changes = diffPages(before, page).filter(
    ({ kind, node }) => kind !== 'focus' && !(kind === 'value' && node.id === target?.id),
  )
  const sent = scene.requests.filter(
    (each) => each.t >= action.t && (isApiCall(each) || each.kind === 'document') && !backgroundness(scene, each),
  )
  const effects = changes.slice(0, 3).map(({ text }) => clip(text.replace(scene.origin ?? '\0', ''), 110))
  const isInert = !changes.length && !sent.length
  // That typing only fills its field is no news.
  if (
    isInert &&
    /^(?:type|fill|clear)$/.test(action.name) &&
    !String(action.args[0]).includes('{enter}') &&
    scene.isMissing &&
    spareControls(scene).length
  )
    return []
  const what = joinWords(`step ${action.n} ${action.name}`, target && describe(before, target, 30))
  const notes = scene.entries.filter(
    ({ event, t }) => event?.type === 'note' && event.name !== 'assert' && t >= action.t,
  )
  return [
    {
      text: `${what}: ${effects.join('; ') || 'the page did not change'}${changes.length > 3 ? `; ${changes.length - 3} more changes` : ''}${sent.length ? '' : '; no request'}`,
      step: action.n,
    },
    isInert && target && target.attributes.size > 1 && { text: `its target: ${startTag(target)}` },
    ...notes.slice(-2).map(({ event, stepNumber }) => ({ text: eventLine(event!, { max: 160 }), step: stepNumber })),
  ]
}

const results: Facts = (scene) => {
  const isData = ({ name, result }: Scene['steps'][number]) =>
    result !== undefined && /^(?:request|wait|task|exec|fixture|readFile|get(?:All)?Cookies?)$/.test(name)
  const step = scene.subject || scene.isMissing ? undefined : scene.steps.findLast(isData)
  return [step && { text: `step ${step.n} (${clip(step.label, 60)}) yielded ${yielded(scene, step)}`, step: step.n }]
}

const calls =
  (least: number): Facts =>
  (scene) =>
    answeredCalls(scene)
      .filter(({ score }, index) => score >= Math.max(2, least) || (index < 2 && score >= least))
      .slice(0, 3)
      .map(({ item }) => {
        const fact = callEvidence(scene, item)
        return isWrite(item) && item.body?.text
          ? { ...fact, text: `${fact.text} for ${clip(item.body.text, 120)}` }
          : fact
      })

const frames: Facts = (scene) => {
  const last = scene.entries.findLast(
    ({ event }) => event?.type === 'socket' && event.action === 'received' && !!event.data?.text,
  )
  return [
    last &&
      last.t >= (scene.visit?.t ?? 0) && {
        text: eventLine(last.event!, { origin: scene.origin, max: 140 }),
        step: last.stepNumber,
      },
  ]
}

const storage: Facts = (scene) =>
  storedEntries(scene)
    .filter(({ score }, index) => score > 1 || index < 3)
    .slice(0, 3)

const pageContent: Facts = (scene) => {
  const { page, isMissing, sought, subjectNode } = scene
  const { root, elements } = contentOf(scene)
  if (!page || !root) return []
  const scope = page.nodes.get(sought?.scope?.subject?.elements[0]?.node ?? -1)
  const text = shownText(page, root, 260, (node) => (isSiteFrame(page, node) ? '' : undefined)).replace(
    /\s*\n\s*/g,
    ' | ',
  )
  const named = elements.filter((node) => (hasOwnName(node) || node.attributes.has('class')) && isVisible(page, node))
  const inRoot = named.slice(0, 500).filter((node) => isInside(node, scope ?? root))
  const labels = new Set([...inRoot.filter(hasOwnName), ...inRoot].map(labelOf))
  const [empty, loader] = [emptyContainers(scene), loaderOf(scene)]
  const language = page.document.children.find(({ name }) => name === 'html')?.attributes.get('lang')
  return [
    loader && loader !== subjectNode && { text: `still loading: ${describe(page, loader)}`, node: loader.id },
    isMissing && scope && { text: `searched in ${describe(page, scope, 160)}`, node: scope.id },
    {
      text: joinWords(
        `page ${scene.url(page.url)}`,
        language && !language.startsWith('en') && `(lang ${language})`,
        text ? `shows ${quote(text, 260)}` : 'shows no text',
      ),
    },
    isMissing && empty.length && { text: `empty: ${listOf(empty.map(labelOf), 3)}` },
    isMissing && labels.size && { text: `it has ${listOf([...labels], 8)}` },
    scene.state.online === false && { text: 'the browser is offline' },
  ]
}

/** The most telling first. Lazy, since a confident diagnosis needs few. */
export function* factsOf(scene: Scene, confidence: Diagnosis['confidence']): Generator<Evidence> {
  const all =
    confidence === 'high'
      ? [messages, calls(5)]
      : [messages, subject, results, lastAction, calls(confidence === 'low' ? 1 : 2), frames, storage, pageContent]
  for (const facts of all) yield* present(facts(scene))
}
