import nthCheck from 'nth-check'
import { isElement, type Page, type PageNode } from '../../trace/dom/node.ts'
import { CAN_BE_DISABLED, isDisabled, isToggle, valueOf } from './fields.ts'
import { elementChildren, perNode } from './structure.ts'
import { isVisible } from './visibility.ts'

export type Pseudos = Record<string, string | ((node: PageNode, argument?: string | null) => boolean)>

interface Place {
  previous: PageNode | undefined
  child: [fromStart: number, fromEnd: number]
  'of-type': [fromStart: number, fromEnd: number]
}

const placesIn = perNode((_, parent) => {
  const all = elementChildren(parent)
  const places = new Map<PageNode, Place>()
  all.forEach((node, index) =>
    places.set(node, { previous: all[index - 1], child: [index, all.length - 1 - index], 'of-type': [0, 0] }),
  )
  for (const same of Map.groupBy(all, ({ name }) => name).values()) {
    same.forEach((node, index) => (places.get(node)!['of-type'] = [index, same.length - 1 - index]))
  }
  return places
})

/** An element's position among its siblings. Counted once per parent, so that a long list stays linear. */
export const placeOf = (page: Page, node: PageNode) => placesIn(page, node.parent!).get(node)!

/** The pseudo-classes that depend on the page's live state or on position, and those that jQuery adds. */
export function pseudosOf(page: Page): Pseudos {
  const focused = page.nodes.get(page.document.focused ?? 0)
  const focusPath = new Set<PageNode>()
  for (let node = focused; node; node = node.parent) focusPath.add(node)
  const checks = new Map<string, (index: number) => boolean>()
  const nth = (among: 'child' | 'of-type', end: 0 | 1) => (node: PageNode, formula?: string | null) => {
    return checks.getOrInsertComputed(formula!, nthCheck)(placeOf(page, node)[among][end])
  }
  // The selector engine's own aliases win over a function of the same name, but not over another alias.
  return {
    visible: (node) => isVisible(page, node),
    hidden: (node) => !isVisible(page, node),
    checked: ':-checked',
    '-checked': (node) => !!(node.selected || (node.checked && isToggle(node))),
    selected: ':-selected',
    '-selected': (node) => !!node.selected,
    disabled: ':-disabled',
    '-disabled': (node) => isDisabled(page, node),
    enabled: ':-enabled',
    '-enabled': (node) => CAN_BE_DISABLED.test(node.name) && !isDisabled(page, node),
    invalid: ':is(:-invalid, :is(form, fieldset):has(:-invalid))',
    '-invalid': (node) => !!node.invalid,
    valid:
      ':is(form, fieldset, :is(input, select, textarea, button):enabled:not([readonly], [type=hidden], [type=button], [type=reset])):not(:invalid)',
    indeterminate: (node) => !!node.indeterminate,
    focus: (node) => node === focused || (!!node.inner && focusPath.has(node.inner)),
    'focus-within': (node) => focusPath.has(node),
    modal: (node) => !!node.topLayer && node.name === 'dialog',
    'popover-open': (node) => !!node.topLayer && node.attributes.has('popover'),
    'placeholder-shown': (node) => node.attributes.has('placeholder') && valueOf(node) === '',
    empty: ({ children }) => !children.some((child) => isElement(child) || (child.kind === 'text' && child.text)),
    submit: ':is(input[type=submit], button[type=submit], button:not([type]))',
    'nth-child': nth('child', 0),
    'nth-last-child': nth('child', 1),
    'nth-of-type': nth('of-type', 0),
    'nth-last-of-type': nth('of-type', 1),
    'first-of-type': ':nth-of-type(1)',
    'last-of-type': ':nth-last-of-type(1)',
    'only-of-type': ':first-of-type:last-of-type',
  }
}
