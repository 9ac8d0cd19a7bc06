import { without } from '../../trace/multiset.ts'
import type { StepEnd } from './api.ts'
import { clip, isVisible, scopesUnder, squeeze, type Scope } from './tree.ts'

const LISTED_CHANGES = 20

/** The elements whose `innerText` makes up what `scope` shows. That of a hidden element would be all its text. */
function textRoots(scope: Scope): HTMLElement[] {
  const roots = (each: Scope) => ('tagName' in each ? [each] : 'body' in each ? [each.body] : [...each.children])
  return scopesUnder(scope)
    .flatMap(roots)
    .filter((root): root is HTMLElement => !!root && 'innerText' in root && (root === document.body || isVisible(root)))
}

export function visibleLines(scope: Scope): string[] {
  return textRoots(scope).flatMap((root) => root.innerText.split('\n').map(squeeze).filter(Boolean))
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
  const lines = visibleLines(scope)
  const all = lines.join(' ')
  const isTransformed = (element: Element) =>
    squeeze(element.textContent ?? '').includes(wanted) &&
    element.ownerDocument.defaultView!.getComputedStyle(element).textTransform !== 'none' &&
    isVisible(element)
  const shown =
    all.includes(wanted) ||
    (all.toLowerCase().includes(wanted.toLowerCase()) &&
      textRoots(scope).some((root) => isTransformed(root) || [...root.querySelectorAll('*')].some(isTransformed)))
  return { shown, near: explain ? nearest(wanted, [...new Set(lines)], String).map((line) => clip(line, 120)) : [] }
}

export function changesBetween(before: string[], after: string[]): StepEnd['changes'] {
  const [added, removed] = [without(after, before), without(before, after)]
  // Lines are cut by the host, after it has redacted them.
  const listed = (lines: string[]) => lines.slice(0, LISTED_CHANGES).map((line) => clip(line, 2000))
  return { added: listed(added), removed: listed(removed), count: added.length + removed.length }
}
