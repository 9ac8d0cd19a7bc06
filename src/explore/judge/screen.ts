import { isApiCall } from '../../steps/describe.ts'
import { CRASH } from '../crash-words.ts'
import type { Attempt } from '../move.ts'
import type { Sighting } from '../page/api.ts'
import { pathOf, routeOf } from '../urls.ts'
import { addedLines, hasMoved, step, wasHeld, withoutNumbers, type Symptom } from './symptom.ts'

const quoted = ({ text, where }: Sighting) => (text ? `${JSON.stringify(text)} in ${where}` : where)

/** A server may answer 200 with an error, which the page then passes on in plain text. */
function apologyOf(attempt: Attempt): string | undefined {
  const { move, activity, views, before } = attempt
  const isAnswer = move.control && views.at(-1)!.documentId === before?.documentId && !hasMoved(attempt)
  const added = isAnswer && activity.requests.some(isApiCall) ? addedLines(attempt) : []
  // More lines than a message has are content, such as a log.
  return added.length <= 2 ? added.find((line) => line.length < 120 && CRASH.test(line)) : undefined
}

/** What a person would see is wrong. `wasRefused` when a request failed through no fault of the app's. */
export function screenSymptoms(attempt: Attempt, wasRefused: boolean): Symptom[] {
  const { views, before, move, waitedMs, sent } = attempt
  const view = views.at(-1)
  if (!view?.isHtml || wasHeld(attempt)) return []
  const { spinner, blank, notFound, brokenImages, lostFragment } = view.screen
  const crash = view.screen.crash ?? apologyOf(attempt)
  const route = routeOf(view.url)
  const isGuess = !move.control && move.guessed
  const symptoms: Symptom[] = []
  const add = (
    kind: Symptom['kind'],
    signature: string,
    evidence: string,
    check: Symptom['checks'][0],
    needsProof = true,
  ) => symptoms.push({ kind, signature: `${kind} ${signature}`, evidence, checks: [check], needsProof })

  // What was there already is not this move's doing.
  const old = move.control && before?.documentId === view.documentId ? before.screen : undefined
  // A value that is yet to come may show as `undefined` for a moment. A message that a timer removes may not.
  const passing = move.control && !hasMoved(attempt) ? views[0]!.screen.junk : []
  for (const junk of [...view.screen.junk, ...passing]) {
    const { word, where } = junk
    const isOnScreen = !/^(?:input|title)\b/.test(where)
    const code = `!${where.startsWith('title') ? 'document.title' : `[...document.querySelectorAll('input')].map((each) => each.value).join()`}.includes(${JSON.stringify(word)})`
    const signature = `${word} ${withoutNumbers(where)} ${/[#[]/.test(where) ? '' : route}`
    if (!old?.junk.some((each) => each.where === where && each.word === word))
      add(
        'bad-text',
        signature,
        `the page shows ${quoted(junk)}`,
        isOnScreen ? step('expect no-text', word) : step('expect eval', code),
        !view.screen.junk.includes(junk),
      )
  }
  for (const url of brokenImages) {
    if (
      old?.brokenImages.includes(url) ||
      attempt.activity.requests.some((request) => request.url === url && request.failed)
    )
      continue
    const code = '[...document.images].every((image) => !image.currentSrc || image.naturalWidth > 0)'
    add(
      'broken-image',
      pathOf(url),
      `${pathOf(url)} is not an image that the browser can show`,
      step('expect eval', code),
      false,
    )
  }
  if (wasRefused || isGuess) return symptoms

  const isNew = (text: string | undefined, old: string | undefined): text is string =>
    !!text && (text !== old || !move.control || hasMoved(attempt))
  if (spinner && waitedMs && (spinner.node !== before?.screen.spinner?.node || before.documentId !== view.documentId)) {
    const check = spinner.text ? step('expect no-text', spinner.text) : step('expect hidden', `css:${spinner.where}`)
    add(
      'endless-spinner',
      `${route} ${spinner.where}`,
      `${quoted(spinner)} is still there after ${Math.round(waitedMs / 1000)} s`,
      check,
      false,
    )
  } else if (waitedMs && isNew(blank, before?.screen.blank)) {
    const check = step('expect eval', `document.querySelector('${blank}').innerText.trim() !== ''`)
    add('blank-page', route, `${pathOf(view.url)} is blank: ${blank} shows nothing`, check, false)
  }
  // A link to a "not found" page that is named so leads where it should.
  const isMeant = sent.length > 0 || /404|not.?found/i.test(move.control?.name ?? view.url)
  if (
    isNew(notFound, before?.screen.notFound) &&
    !isMeant &&
    (!move.control || hasMoved(attempt) || move.control.href)
  ) {
    const href = pathOf(move.control?.href ?? view.url)
    add('broken-link', href, `${href} shows ${JSON.stringify(notFound)}`, step('expect no-text', notFound), false)
  } else if (isNew(crash, before?.screen.crash) && !(move.control && move.wrong)) {
    add(
      'error-page',
      `${route} ${withoutNumbers(crash)}`,
      `the page shows ${JSON.stringify(crash)}`,
      step('expect no-text', crash),
    )
  }
  const href = move.control?.href
  const isInert = hasMoved(attempt)
    ? view.documentId !== before?.documentId
    : view.signals.length === 0 && view.lines.length === before?.lines.length
  if (lostFragment && href === view.url && isInert && !notFound) {
    const evidence = `${pathOf(href)}: the page has no element with the id ${JSON.stringify(new URL(href).hash.slice(1))}`
    add('broken-anchor', pathOf(href), evidence, step('expect eval', "!!document.querySelector(':target')"))
  }
  return symptoms
}
