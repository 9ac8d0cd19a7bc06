import { isApiCall } from '../../steps/describe.ts'
import { clip } from '../../trace/text.ts'
import { CRASH, junkIn } from '../fault-words.ts'
import type { Attempt } from '../move.ts'
import { LANDMARKS, type Sighting, type View } from '../page/api.ts'
import { pageOf, pathOf, routeOf } from '../urls.ts'
import {
  addedLines,
  hasLoaded,
  hasMoved,
  leadsToBarePage,
  step,
  waitForTimers,
  wasHeld,
  withoutNumbers,
  type Symptom,
} from './symptom.ts'

const quoted = ({ text, where }: Sighting) => (text ? `${JSON.stringify(text)} in ${where}` : where)

/** A server may answer 200 with an error, which the page then passes on in plain text. */
function apologyOf(attempt: Attempt): string | undefined {
  const { move, activity } = attempt
  const isAnswer = move.control && !hasLoaded(attempt) && !hasMoved(attempt)
  const added = isAnswer && activity.requests.some(isApiCall) ? addedLines(attempt) : []
  // More lines than a message has are content, such as a log.
  return added.length <= 2 ? added.find((line) => line.length < 120 && CRASH.test(line)) : undefined
}

const seen = (kind: Symptom['kind'], signature: string, evidence: string, ...checks: Symptom['checks']): Symptom => ({
  kind,
  signature: `${kind} ${signature}`,
  evidence,
  checks,
})

const suspected = (symptom: Symptom): Symptom => ({ ...symptom, needsProof: true })

/** What was there already is not the move's doing. */
const earlierScreen = (attempt: Attempt) =>
  attempt.move.control && !hasLoaded(attempt) ? attempt.before?.screen : undefined

function expectNoJunk(word: string, where: string) {
  if (where.startsWith('a[href^=')) return step('expect hidden', `css:${where}`)
  if (!/^(?:input|title)\b/.test(where)) return step('expect no-text', word)
  const values = `[...document.querySelectorAll('input')].map((each) => each.value).join()`
  return step(
    'expect eval',
    `!${where.startsWith('title') ? 'document.title' : values}.includes(${JSON.stringify(word)})`,
  )
}

function junkOnPage(attempt: Attempt, { url, screen }: View): Symptom[] {
  const old = earlierScreen(attempt)?.junk ?? []
  // A value that is yet to come may show as `undefined` for a moment. A message that a timer removes may not.
  const passing = attempt.move.control && !hasMoved(attempt) ? attempt.views[0]!.screen.junk : []
  return [...screen.junk, ...passing].flatMap((junk) => {
    const { word, where } = junk
    if (old.some((each) => each.where === where && each.word === word)) return []
    const signature = `${word} ${withoutNumbers(where)} ${/[#[]/.test(where) ? '' : routeOf(url)}`
    const symptom = seen('bad-text', signature, `the page shows ${quoted(junk)}`, expectNoJunk(word, where))
    return screen.junk.includes(junk) ? symptom : suspected(symptom)
  })
}

/** No step reads a dialog, so the flow keeps what each one says where a load does not lose it. */
const KEEP_DIALOGS = step(
  'eval',
  "sessionStorage.said = '', ['alert', 'confirm', 'prompt'].forEach((name) => { const show = window[name]; window[name] = (...all) => (sessionStorage.said += ' ' + all[0], show(...all)) })",
)

function junkInDialogs(attempt: Attempt): Symptom[] {
  const { move, activity, prompt, before } = attempt
  // What the next page says as it loads is out of a flow's reach.
  const isSent = activity.requests.some(({ kind, method }) => kind === 'document' && method !== 'GET')
  if (!move.control || (hasLoaded(attempt) && (move.control.href || isSent))) return []
  return activity.notices.flatMap((notice) => {
    const [, type, message] = /^(alert|confirm|prompt) (".*")/.exec(notice) ?? []
    const word = message && junkIn(message.slice(1, -1).replace(/\\(.)/g, (_, char) => (char === '"' ? char : ' ')))
    if (!word) return []
    const symptom = seen(
      'bad-text',
      `${word} ${type} ${routeOf(before!.url)} ${move.control.family}`,
      `its ${type} says ${clip(message, 200)}`,
      ...(prompt.notices.includes(notice) ? [] : [waitForTimers(attempt)]),
      step('expect eval', `!sessionStorage.said?.includes(${JSON.stringify(word)})`),
    )
    return suspected({ ...symptom, setup: [KEEP_DIALOGS] })
  })
}

function brokenImages(attempt: Attempt, { screen }: View): Symptom[] {
  const isTold = (url: string) =>
    earlierScreen(attempt)?.brokenImages.includes(url) ||
    attempt.activity.requests.some((request) => request.url === url && request.failed)
  const check = step(
    'expect eval',
    '[...document.images].every((image) => !image.currentSrc || image.naturalWidth > 0)',
  )
  return screen.brokenImages
    .filter((url) => !isTold(url))
    .map((url) => seen('broken-image', pathOf(url), `${pathOf(url)} is not an image that the browser can show`, check))
}

const isNew = (attempt: Attempt, part: 'blank' | 'notFound' | 'crash', text: string | undefined): text is string =>
  !!text && (text !== attempt.before?.screen[part] || !attempt.move.control || hasMoved(attempt))

/** A page that was waited for in vain. */
function stalled(attempt: Attempt, { url, screen: { spinner, blank } }: View): Symptom | undefined {
  const { waitedMs, before } = attempt
  if (!waitedMs) return
  if (spinner && (spinner.node !== before?.screen.spinner?.node || hasLoaded(attempt))) {
    const check = spinner.text ? step('expect no-text', spinner.text) : step('expect hidden', `css:${spinner.where}`)
    const evidence = `${quoted(spinner)} is still there after ${Math.round(waitedMs / 1000)} s`
    return seen('endless-spinner', `${routeOf(url)} ${spinner.where}`, evidence, check)
  }
  if (!isNew(attempt, 'blank', blank)) return
  const check = step('expect eval', `document.querySelector('${blank}').innerText.trim() !== ''`)
  return seen('blank-page', routeOf(url), `${pathOf(url)} is blank: ${blank} shows nothing`, check)
}

/** A router that knows no such route leaves its outlet empty. */
function leadsNowhere(attempt: Attempt, view: View): Symptom | undefined {
  if (!attempt.waitedMs || !leadsToBarePage(attempt, view)) return
  const rest = `[...document.querySelectorAll('${LANDMARKS}')].reduce((text, each) => text.replace(each.innerText, ''), document.body.innerText)`
  const path = pathOf(pageOf(view.url))
  const evidence = `${path} shows nothing but the header and footer of the page before`
  return suspected(seen('broken-link', path, evidence, step('expect eval', `${rest}.trim() !== ''`)))
}

/** A page that says itself that it is missing or broken. */
function admitted(attempt: Attempt, { url, screen }: View): Symptom | undefined {
  const { move, sent } = attempt
  const { notFound, crash = apologyOf(attempt) } = screen
  // A link to a "not found" page that is named so leads where it should.
  const isMeant = sent.length > 0 || /404|not.?found/i.test(move.control?.name ?? url)
  if (isNew(attempt, 'notFound', notFound) && !isMeant && (!move.control || hasMoved(attempt) || move.control.href)) {
    const href = pathOf(move.control?.href ?? url)
    return seen('broken-link', href, `${href} shows ${JSON.stringify(notFound)}`, step('expect no-text', notFound))
  }
  if (!isNew(attempt, 'crash', crash) || (move.control && move.wrong)) return
  const signature = `${routeOf(url)} ${withoutNumbers(crash)}`
  return suspected(
    seen('error-page', signature, `the page shows ${JSON.stringify(crash)}`, step('expect no-text', crash)),
  )
}

function lostAnchor(attempt: Attempt, { url, screen, signals, lines }: View): Symptom | undefined {
  const isInert = hasMoved(attempt)
    ? hasLoaded(attempt)
    : signals.length === 0 && lines.length === attempt.before?.lines.length
  if (!screen.lostFragment || attempt.move.control?.href !== url || !isInert || screen.notFound) return
  const evidence = `${pathOf(url)}: the page has no element with the id ${JSON.stringify(new URL(url).hash.slice(1))}`
  return suspected(
    seen('broken-anchor', pathOf(url), evidence, step('expect eval', "!!document.querySelector(':target')")),
  )
}

function emptyLink(attempt: Attempt, { url }: View): Symptom | undefined {
  const { control } = attempt.move
  // A script may store a choice, and leave the reload to the link.
  const hasScript = control?.handler === 'own' || control?.handler === 'above'
  if (!control?.lacksTarget || hasScript || !hasLoaded(attempt) || hasMoved(attempt)) return
  return suspected({
    ...seen(
      'broken-link',
      `empty ${control.shared ? '' : routeOf(url)} ${control.family}`,
      'its href is empty, so it only loads the same page again',
      step('expect eval', 'window.hasStayed || location.href !== sessionStorage.cameFrom'),
    ),
    setup: [step('eval', 'sessionStorage.cameFrom = location.href, window.hasStayed = true')],
  })
}

/** What a person would see is wrong. `wasRefused` when a request failed through no fault of the app's. */
export function screenSymptoms(attempt: Attempt, wasRefused: boolean): Symptom[] {
  const { views, move } = attempt
  const view = views.at(-1)
  if (!view?.isHtml || wasHeld(attempt)) return []
  const always = [junkOnPage, junkInDialogs, brokenImages]
  const isExcused = wasRefused || (!move.control && move.guessed)
  return [...always, ...(isExcused ? [] : [stalled, leadsNowhere, admitted, lostAnchor, emptyLink])].flatMap(
    (find) => find(attempt, view) ?? [],
  )
}
