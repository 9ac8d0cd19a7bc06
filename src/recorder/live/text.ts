import { without } from '../../trace/multiset.ts'
import type { StepEnd } from './api.ts'
import { holding } from './match.ts'
import { cutAtWord, isTransparent, isVisible, queryAll, scopesUnder, squeeze, type Scope } from './tree.ts'

const LISTED_CHANGES = 20

const VALUE_BUTTONS = 'input[type=submit],input[type=button],input[type=reset]'

export function visibleLines(scope: Scope, scopes = scopesUnder(scope)): string[] {
  const rootsOf = (each: Scope) => ('tagName' in each ? [each] : 'body' in each ? [each.body] : [...each.children])
  // The `innerText` of a hidden element is all its text.
  const roots = scopes.flatMap(rootsOf).filter((root) => root && (root === document.body || isVisible(root)))
  const buttons = queryAll(scopes, VALUE_BUTTONS).filter(isVisible) as HTMLInputElement[]
  const texts = [...roots.map((root) => (root as HTMLElement).innerText ?? ''), ...buttons.map(({ value }) => value)]
  return texts.flatMap((text) => text.split('\n').map(squeeze).filter(Boolean))
}

/** The share of the pairs of letters in `wanted` that `text` has too, lowered a little for a longer text. */
function likeness(wanted: string, text: string): number {
  let shared = 0
  for (let index = 0; index < wanted.length - 1; index++) if (text.includes(wanted.slice(index, index + 2))) shared++
  return shared / Math.max(wanted.length - 1, 1) - Math.min(Math.abs(text.length - wanted.length) / 400, 0.25)
}

/** The few items most like `wanted`, the best first. */
export function nearest<T>(wanted: string, items: T[], textOf: (item: T) => string): T[] {
  const lower = wanted.toLowerCase().slice(0, 100)
  return items
    .map((item) => ({ item, score: likeness(lower, textOf(item).slice(0, 300).toLowerCase()) }))
    .filter(({ score }) => score >= 0.4)
    .sort((a, b) => b.score - a.score)
    .slice(0, 5)
    .map(({ item }) => item)
}

/** Letter case counts, or "Saved" would be found in "Unsaved". Text that CSS puts in capitals matches either way. */
export function shows(scope: Scope, text: string, explain: boolean) {
  const wanted = squeeze(text)
  const scopes = scopesUnder(scope)
  const lines = visibleLines(scope, scopes)
  const all = lines.join(' ')
  const holders = all.toLowerCase().includes(wanted.toLowerCase()) ? holding(scopes, wanted).filter(isVisible) : []
  const isTransformed = (element: Element) =>
    squeeze(element.textContent ?? '').includes(wanted) && getComputedStyle(element).textTransform !== 'none'
  const exact = holders.filter(
    (element) => squeeze((element as HTMLElement).innerText ?? '').includes(wanted) || isTransformed(element),
  )
  // Text that spans several blocks, or is a button's value, has no one element that holds it.
  const shown = exact.length > 0 ? !exact.every(isTransparent) : all.includes(wanted)
  const distinct = explain ? [...new Set(lines)] : []
  const having = shown ? distinct.filter((line) => line.includes(wanted)) : []
  return {
    shown,
    near: nearest(wanted, having.length > 0 ? having : distinct, String).map((line) => cutAtWord(line, 120)),
  }
}

export function changesBetween(before: string[], after: string[]): StepEnd['changes'] {
  const [added, removed] = [without(after, before), without(before, after)]
  // Lines are cut by the host, after it has redacted them.
  const listed = (lines: string[]) => lines.slice(0, LISTED_CHANGES).map((line) => cutAtWord(line, 2000))
  return { added: listed(added), removed: listed(removed), count: added.length + removed.length }
}
