import { shortText } from '../store/dom/text.ts'
import { isVisible } from '../store/dom/visibility.ts'
import { entryText, type Entry } from '../store/timeline/entries.ts'
import { eventLine } from '../store/timeline/lines.ts'
import { clip, joinWords, plural } from '../trace/text.ts'
import { yielded } from './causes/command.ts'
import { storedEntries } from './causes/leftover-state.ts'
import { spareControls } from './causes/near-selector.ts'
import { present, type Diagnosis, type Evidence, type Maybe } from './diagnosis.ts'
import { pageContent } from './page-facts.ts'
import { answeredCalls, callEvidence } from './scene/calls.ts'
import { effectsOf } from './scene/effects.ts'
import { describe, inContext, matchesOf, startTag } from './scene/elements.ts'
import { isWrite } from './scene/endpoints.ts'
import { isAddOn, isAdvice, isReaction, isTelemetry } from './scene/noise.ts'
import type { Scene } from './scene/scene.ts'
import { messageEvidence, messagesOf } from './scene/screen.ts'
import { distinct } from './scene/suspects.ts'
import { featureWords, subjectWords, wantedText } from './scene/topic.ts'
import { isOnlyHere, timesHarmless } from './scene/usual.ts'
import { keywords, quote, sharedWords } from './words.ts'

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

const focus: Facts = (scene) => {
  if (!scene.says(/focus/)) return []
  const node = scene.page?.nodes.get(scene.page.document.focused ?? -1)
  return [{ text: node ? `the focus is on ${startTag(node)}` : 'no element has the focus', node: node?.id }]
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
  // What came before the page was loaded is set-up.
  const step = scene.subject || scene.isMissing ? undefined : scene.steps.slice(scene.visit?.n).findLast(isData)
  return [step && { text: `step ${step.n} (${clip(step.label, 60)}) yielded ${yielded(scene, step)}`, step: step.n }]
}

/** What set off an error that the app or the test threw. */
const trigger: Facts = (scene) =>
  scene.isUncaught
    ? lastAction(scene).slice(0, 1)
    : /^(?:Type|Syntax|Range)Error$/.test(scene.error.name)
      ? results(scene)
      : []

const calls =
  (least: number): Facts =>
  (scene) =>
    answeredCalls(scene)
      .filter(({ score }, index) => score >= Math.max(2, least) || (index < 2 && score >= least))
      .slice(0, 3)
      .map(({ item }) => {
        const fact = callEvidence(scene, item)
        const sent = isWrite(item) && item.body?.text
        const count = answeredCalls(scene).filter(
          (each) =>
            each.item.url === item.url && each.item.method === item.method && each.item.body?.text === item.body?.text,
        ).length
        return {
          ...fact,
          text: joinWords(fact.text, sent && `for ${clip(sent, 120)}`, count > 1 && `(asked ${count} times)`),
        }
      })

function logLines(scene: Scene, isTelling: (entry: Entry, text: string, since: number) => boolean): Evidence[] {
  const lines = scene.entries.filter(({ event, from }) => event?.type === 'console' && from !== 'test')
  return distinct(scene, lines)
    .filter(({ entry, since }) => {
      const text = entryText(entry)
      return !isTelemetry(text) && !isAdvice(text) && isTelling(entry, text, since)
    })
    .slice(-2)
    .map(({ entry }) => ({ text: eventLine(entry.event!, { origin: scene.origin, max: 220 }), step: entry.stepNumber }))
}

/** What the app first logged in answer to the last action, or about the subject, at any level. */
const logs: Facts = (scene) =>
  logLines(scene, (entry, text, since) => {
    const words = keywords(text.slice(0, 200))
    const isInAction = since >= (scene.action?.t ?? Infinity)
    const isNamed =
      sharedWords(words, subjectWords(scene)) + (isInAction ? sharedWords(words, featureWords(scene)) : 0) > 0
    // The line about a failed request stands or falls with that request.
    const isEcho = scene.requests.some((each) => each.failed && Math.abs(each.answeredAt! - entry.t) < 50)
    return (
      isNamed || (isReaction(scene, text, since) && !isEcho && !isAddOn(scene, text) && !timesHarmless(scene, entry))
    )
  })

/** What the app warns of on this page, and on no other that is on record. */
const ownWarnings: Facts = (scene) =>
  logLines(scene, (entry, text) => {
    const isWarning = entry.event?.type === 'console' && entry.event.level === 'warn'
    return isWarning && !isAddOn(scene, text) && isOnlyHere(scene, entry)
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

const WHEN_UNSURE = [
  messages,
  subject,
  focus,
  results,
  lastAction,
  calls(2),
  logs,
  frames,
  storage(2),
  pageContent,
  calls(1),
  storage(1),
]

/** The less sure the diagnosis, the more loosely related are the facts that go with it. The most telling come first. */
const BY_CONFIDENCE = {
  high: [messages, calls(3), trigger],
  medium: WHEN_UNSURE,
  low: [...WHEN_UNSURE, ownWarnings],
}

/** Lazy, since there may be room for only a few. */
export function* factsOf(scene: Scene, confidence: Diagnosis['confidence']): Generator<Evidence> {
  for (const facts of BY_CONFIDENCE[confidence]) yield* present(facts(scene))
}
