import { labelOf, shortText, shownText } from '../store/dom/text.ts'
import { isVisible } from '../store/dom/visibility.ts'
import { eventLine } from '../store/timeline/lines.ts'
import { clip, joinWords, plural } from '../store/timeline/text.ts'
import { ancestors, isElement, walk, type PageNode } from '../trace/dom/node.ts'
import { yielded } from './causes/command.ts'
import { spareControls } from './causes/near-selector.ts'
import { storedEntries } from './causes/leftover-state.ts'
import { present, type Diagnosis, type Evidence, type Maybe } from './diagnosis.ts'
import { answeredCalls, callEvidence, isWrite } from './scene/calls.ts'
import { effectsOf } from './scene/effects.ts'
import { describe, hasOwnName, inContext, isInside, labelsIn, matchesOf, startTag } from './scene/elements.ts'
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
  const all = sought?.step.name === 'get' || scene.isLive ? matchesOf(page, { selector: sought?.selector }) : []
  const nodes =
    all.length >= held.count && all.includes(node)
      ? all
      : held.elements.flatMap((each) => page.nodes.get(each.node) ?? [])
  const count = Math.max(held.count, nodes.length)
  const texts = nodes
    .slice(0, 8)
    .map((each) => quote(shortText(page, each, 40), 40) + (isVisible(page, each) ? '' : ' (hidden)'))
  const text = shortText(page, node, 160)
  const wanted = wantedText(scene)
  const holder =
    wanted &&
    wanted.length > 2 &&
    matchesOf(page, { text: wanted }).find((each) => each !== node && !nodes.includes(each))
  return [
    held.count === 1 && { text: joinWords('subject:', startTag(node), text && quote(text, 160)), node: node.id },
    count > 1 && { text: `the ${count} matches: ${texts.join(', ')}${count > texts.length ? ', …' : ''}` },
    holder && {
      text: `the expected text is in ${inContext(page, holder)}${isVisible(page, holder) ? '' : ', hidden'}`,
      node: holder.id,
    },
  ]
}

const lastAction: Facts = (scene) => {
  const { action } = scene
  const effects = effectsOf(scene)
  if (!action || !effects) return []
  const { before, target, changes, sent } = effects
  const isInert = !changes.length && !sent.length
  // That typing only fills its field is no news to a test that looks for the next control.
  if (isInert && /^(?:type|fill|clear)$/.test(action.name) && scene.isMissing && spareControls(scene).length) return []
  const told = changes.slice(0, 3).map(({ text }) => clip(text.replace(scene.origin ?? '\0', ''), 110))
  const outcome = [
    ...(told.length
      ? told
      : [
          /^(?:type|fill|clear|select|(?:un)?check)/.test(action.name)
            ? 'nothing else on the page changed'
            : 'the page did not change',
        ]),
    changes.length > told.length && plural(changes.length - told.length, 'more change'),
    !sent.length && 'no request',
  ]
  const notes = scene.entries.filter(
    ({ event, t }) => event?.type === 'note' && event.name !== 'assert' && t >= action.t,
  )
  return [
    {
      text: `${joinWords(`step ${action.n} ${action.name}`, target && describe(before, target, 30))}: ${present(outcome).join('; ')}`,
      step: action.n,
    },
    isInert &&
      target &&
      target.id !== scene.subjectNode?.id &&
      target.attributes.size > 1 && { text: `its target: ${startTag(target)}` },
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

const storage =
  (least: number): Facts =>
  (scene) =>
    storedEntries(scene)
      .filter(({ score }) => score >= least)
      .slice(0, 4)

const SHOWN_TEXT = 260

/** On a page with much text, the part around what the test last had in hand. */
function regionOf(scene: Scene, root: PageNode, scope: PageNode | undefined): PageNode {
  const page = scene.page!
  const anchor = scene.subjectNode ?? scope ?? page.nodes.get(scene.action?.subject?.elements[0]?.node ?? -1)
  if (!anchor || labelsIn(page).has(root)) return root
  return [anchor, ...ancestors(anchor)].findLast((node) => labelsIn(page).has(node)) ?? root
}

const pageContent: Facts = (scene) => {
  const { page, isMissing, sought, subjectNode } = scene
  const { root, elements } = contentOf(scene)
  if (!page || !root) return []
  const scope = page.nodes.get(sought?.scope?.subject?.elements[0]?.node ?? -1)
  const region = regionOf(scene, root, scope)
  const skipFrame = (node: PageNode) => (region === root && isSiteFrame(page, node) ? '' : undefined)
  const text = shownText(page, region, SHOWN_TEXT, skipFrame).replace(/\s*\n\s*/g, ' | ')
  const named = elements.filter((node) => hasOwnName(node) || node.attributes.get('class')).slice(0, 500)
  const inRoot = named.filter((node) => node !== root && isInside(node, root) && isVisible(page, node))
  const labels = new Set([...inRoot.filter(hasOwnName), ...inRoot].map(labelOf))
  const inScope = scope ? [...walk(scope)].slice(1, 200).filter(isElement) : []
  const [empty, loader] = [emptyContainers(scene), loaderOf(scene)]
  const language = page.document.children.find(({ name }) => name === 'html')?.attributes.get('lang')
  const place = joinWords(
    `page ${scene.url(page.url)}`,
    language && !language.startsWith('en') && `(lang ${language})`,
    region !== root && `in ${labelOf(region)}`,
  )
  return [
    loader && loader !== subjectNode && { text: `still loading: ${describe(page, loader)}`, node: loader.id },
    isMissing &&
      scope && {
        text: `searched in ${describe(page, scope, 120)}, which holds ${listOf([...new Set(inScope.map(startTag))], 4) || 'no element'}`,
        node: scope.id,
      },
    { text: `${place} shows ${text ? quote(text, SHOWN_TEXT) : 'no text'}` },
    isMissing && empty.length && { text: `empty: ${listOf(empty.map(labelOf), 3)}` },
    isMissing && !scope && labels.size && { text: `it has ${listOf([...labels], 8)}` },
    scene.state.online === false && { text: 'the browser is offline' },
  ]
}

/** The less sure the diagnosis, the more loosely related are the facts that go with it. The most telling come first. */
const BY_CONFIDENCE = {
  high: [messages, calls(3)],
  medium: [messages, subject, results, lastAction, calls(2), frames, storage(2), pageContent],
  low: [messages, subject, results, lastAction, calls(2), frames, storage(2), pageContent, calls(1), storage(1)],
}

/** Lazy, since there may be room for only a few. */
export function* factsOf(scene: Scene, confidence: Diagnosis['confidence']): Generator<Evidence> {
  for (const facts of BY_CONFIDENCE[confidence]) yield* present(facts(scene))
}
