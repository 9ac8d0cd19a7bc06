import type { Entry } from '../../store/timeline/entries.ts'
import { isElement, walk } from '../../trace/dom/node.ts'
import type { StackFrame } from '../../trace/events.ts'
import { keywords, sharedWords } from '../words.ts'
import { answeredCalls } from './calls.ts'
import { labelsIn, namesOf } from './elements.ts'
import { wordsOfRequest } from './endpoints.ts'
import { isAddOn } from './noise.ts'
import { elementsOf, once, type Scene } from './scene.ts'
import { contentOf, emptyContainers, loaderOf, messagesOf } from './screen.ts'
import { comparedIn, featureWords, pathOf, subjectWords } from './topic.ts'
import { signatureOf, signaturesIn, timesHarmless } from './usual.ts'

// Most pages log errors and lose requests that harm no test. Each such event is a suspect, and gets points for
// what ties it to the failure. About 2 points make it worth naming when nothing better is found, and 7 make it sure.

export const scoreOf = (points: number) => Math.min(0.93, 0.15 + points / 10)

function isBlank(scene: Scene): boolean {
  const { root } = contentOf(scene)
  const label = root && labelsIn(scene.page!).get(root)
  // No more than a heading.
  return (
    !!label &&
    label.length < 40 &&
    [...walk(root)].filter(isElement).every((node) => /^(?:main|body|div|section|h[1-3])$/.test(node.name))
  )
}

/** The words by which the page names its parts. */
const partWords = once((scene) => {
  const names = elementsOf(scene).filter(
    ({ name, attributes }) => attributes.size && /^(?:div|section|aside|ul|span)$/.test(name),
  )
  return keywords(...new Set(names.slice(0, 2000).map(namesOf)))
})

/** Whether the page looks as if it still waits for data, or gave up on it. */
const isStarved = once((scene) => {
  const { actual } = comparedIn(scene)
  const lacksContent = scene.isMissing || scene.says(/Not enough elements/)
  return (
    (lacksContent && (emptyContainers(scene).length > 0 || isBlank(scene))) ||
    (typeof actual === 'string' &&
      /^[\s.…?–—-]*$|unavailable|unknown|waiting|connecting|offline|n\/a|error|undefined|NaN/i.test(actual)) ||
    !!loaderOf(scene) ||
    messagesOf(scene).some(({ isAlarm }) => isAlarm)
  )
})

/** Whether a call that belongs to the feature went well, so that the page does not lack data for another's fault. */
const isFed = once((scene) =>
  answeredCalls(scene).some(
    ({ item }) =>
      item.t >= (scene.action ?? scene.visit ?? item).t &&
      (item.stubbed ||
        !!scene.action ||
        [subjectWords, featureWords].some((words) => sharedWords(wordsOfRequest(item), words(scene)))),
  ),
)

const NEARBY_LINES = 20

/** Whether the code at one of these frames names the element that the test was after. */
function codeNamesSubject({ sought, options }: Scene, stack: StackFrame[] = []): boolean {
  const name = sought?.selector?.match(/[\w-]{5,}(?=["']?\]?$)/)?.[0] ?? sought?.text
  if (!name || name.length < 5) return false
  return stack.slice(0, 4).some(({ source, url, line: served }) => {
    // Only an error's frames are mapped. A dev server serves a file under its own path, on about the same lines.
    const { file, line: at } = source ?? { file: pathOf(url).slice(1), line: served }
    const lines = options.readSource?.(file)?.split('\n', at + NEARBY_LINES)
    return lines?.slice(Math.max(0, at - NEARBY_LINES)).some((line) => line.length < 500 && line.includes(name))
  })
}

export interface Suspect {
  entry: Entry
  /** When it first happened. */
  since: number
  words: Set<string>
  stack?: StackFrame[]
}

/** The points that a suspect gets from its circumstances, whatever its kind. */
export function ties(scene: Scene, { entry, since, words, stack }: Suspect): number {
  const { action, actions, visit, options } = scene
  const named = sharedWords(words, subjectWords(scene)) || codeNamesSubject(scene, stack)
  const inFeature = sharedWords(words, featureWords(scene)) || sharedWords(words, screenWords(scene))
  const byAction = action && since >= action.t ? 2.5 : actions[0] && since >= actions[0].t ? 1.5 : 0
  // It has a part of the page to itself, and the test was not after that part.
  const isAside = !named && !inFeature && !byAction && !!entry.request && sharedWords(words, partWords(scene)) > 0
  const inPass = options.pass && signaturesIn(options.pass).has(signatureOf(entry))
  const points =
    (named ? 3 : 0) +
    (inFeature ? 1.5 : 0) +
    byAction +
    (isAside ? -1 : 0) +
    (!named && entry.request && isAddOn(scene, pathOf(entry.request.url)) ? -2.5 : 0) +
    (isStarved(scene) ? 1 : 0) +
    (!named && !inFeature && !byAction && isFed(scene) ? -1.2 : 0) +
    // Code in the page itself is about this page, and a shared script about all.
    (entry.request && stack?.some(({ url }) => url === scene.page?.url) ? 0.3 : 0) +
    (entry.t < (visit?.t ?? 0) ? -1 : 0) +
    (options.pass ? (inPass ? -6 : 1.5) : 0)
  return points - 2.5 * timesHarmless(scene, entry)
}

const screenWords = once((scene) =>
  keywords(...messagesOf(scene).flatMap(({ text, isAlarm, isNew }) => (isAlarm && isNew ? text : []))),
)

const MAX_SUSPECTS = 60

/** One entry for each problem, the last of its occurrences, with the time of the first on this page and their count. */
export function distinct(scene: Scene, entries: Entry[]): { entry: Entry; since: number; count: number }[] {
  const groups = new Map<string, { entry: Entry; since: number; count: number }>()
  for (const entry of entries) {
    const signature = signatureOf(entry)
    const known = groups.get(signature)
    const since = known && known.since >= (scene.visit?.t ?? 0) ? known.since : entry.t
    groups.set(signature, { entry, since, count: (known?.count ?? 0) + 1 })
  }
  return [...groups.values()].slice(-MAX_SUSPECTS)
}
