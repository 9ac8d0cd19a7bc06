import { computeAccessibleName, getRole } from 'dom-accessibility-api'
import { attempt } from '../dom/attempt.ts'
import { contains } from '../dom/layout.ts'
import type { Locator, Need } from './api.ts'
import { select } from './jquery.ts'
import { isTransparent, isVisible, queryAll, squeeze, type Scope } from './tree.ts'

const CONTROLS =
  'a[href],button,input:not([type=hidden]),select,textarea,summary,[contenteditable],[onclick],[tabindex]:not([tabindex="-1"]),' +
  'button checkbox combobox link menuitem menuitemcheckbox menuitemradio option radio searchbox slider spinbutton switch tab textbox treeitem'
    .split(' ')
    .map((role) => `[role=${role}]`)
    .join(',')

/** The elements that a step of each kind can work on. */
export const ABLE: Partial<Record<Need, string>> = {
  edit: 'textarea,[contenteditable]:not([contenteditable=false]),input:not([type=hidden],[type=checkbox],[type=radio],[type=file],[type=button],[type=submit],[type=reset],[type=image])',
  select: 'select',
  check: 'input[type=checkbox],input[type=radio],[aria-checked],[aria-pressed]',
  file: 'input[type=file]',
  value: 'input,select,textarea,output,[contenteditable]',
}

export const labelsOf = (element: Element) => [...((element as HTMLInputElement).labels ?? [])]

export function roleOf(element: Element): string {
  // ARIA gives these no role, but they are what a person means by a textbox.
  return getRole(element) ?? (element.matches(ABLE.edit!) ? 'textbox' : '')
}

export function nameOf(element: Element): string {
  const plain =
    element.childElementCount === 0 &&
    !element.shadowRoot &&
    !element.matches('[aria-label],[aria-labelledby],textarea')
  const text = plain && squeeze(element.textContent ?? '')
  if (text) return text
  const name = computeAccessibleName(element, { computedStyleSupportsPseudoElements: false })
  return squeeze(
    name ||
      element.getAttribute('placeholder') ||
      (element.matches('select,textarea') ? '' : element.textContent) ||
      '',
  )
}

/** A field also answers to its placeholder, and to its `name`. */
const namesOf = (element: Element) =>
  [nameOf(element), element.getAttribute('placeholder'), 'form' in element && element.getAttribute('name')].filter(
    (name): name is string => !!name,
  )

/** Styled checkboxes and file inputs hide the input itself. */
export const isOnScreen = (element: Element, need: Need) =>
  (isVisible(element) && !(need === 'visible' && isTransparent(element))) ||
  (need === 'check' && labelsOf(element).some(isVisible)) ||
  (need === 'file' && element.matches(ABLE.file!))

const innermost = (elements: Element[]) => elements.filter((each, index) => !contains(each, elements[index + 1]))

const NOT_TEXT = 'head,script,style,noscript'
const textOf = (element: Element) =>
  squeeze((element.querySelector(NOT_TEXT) ? (element as HTMLElement).innerText : element.textContent) ?? '')

/** The elements that hold `text` in any letter case, or have it as a label. Parents come before their children. */
export function holding(scopes: Scope[], text: string): Element[] {
  const lower = text.toLowerCase()
  const found: Element[] = []
  const left = scopes.flatMap((scope) => ('tagName' in scope ? [scope] : [...scope.children])).reverse()
  for (let element = left.pop(); element; element = left.pop()) {
    if (
      element.matches(NOT_TEXT) ||
      !squeeze(element.textContent ?? '')
        .toLowerCase()
        .includes(lower)
    )
      continue
    found.push(element)
    for (let child = element.lastElementChild; child; child = child.previousElementSibling) left.push(child)
  }
  return innermost(found)
}

export function candidates(scopes: Scope[], { role }: Locator, need: Need): Element[] {
  if (!role) return queryAll(scopes, ABLE[need] ?? CONTROLS)
  return queryAll(scopes, ':not(div,span,script,style),[role],[contenteditable]').filter(
    (each) => roleOf(each) === role,
  )
}

function byCss(scopes: Scope[], css: string | undefined): Element[] {
  // Bad CSS is no error here: it was only one way to read the target.
  return (css && attempt(() => select(scopes, css))) || []
}

/** The matches of each way to read a locator, from the most exact to the least. */
export function* matchTiers(scopes: Scope[], locator: Locator, need: Need): Generator<Element[]> {
  const { role, css } = locator
  const cssFirst = !role && /^[#.[]/.test(css ?? '')
  if (cssFirst || locator.name === undefined) yield byCss(scopes, css)
  if (locator.name === undefined) return
  const name = squeeze(locator.name)
  const pool = candidates(scopes, locator, need)
  if (!name) return yield role ? pool : []

  const controls = pool.map((element) => ({ element, names: namesOf(element) }))
  let others: typeof controls | undefined
  const findOthers = () =>
    role
      ? []
      : [
          ...holding(scopes, name).map((element) => ({ element, names: [textOf(element)] })),
          ...queryAll(scopes, '[aria-label],[alt],[title]').map((element) => ({
            element,
            names: ['aria-label', 'alt', 'title'].map((attribute) => squeeze(element.getAttribute(attribute) ?? '')),
          })),
        ]
  function* named(test: (text: string) => boolean) {
    const pick = (list: typeof controls) => [
      ...new Set(list.filter(({ names }) => names.some(test)).map(({ element }) => element)),
    ]
    yield pick(controls)
    // A step for fields takes other text, such as an upload button's, only when no field matches at all.
    if (!ABLE[need]) yield pick((others ??= findOthers()))
  }
  const lower = name.toLowerCase()
  yield* named((text) => text === name)
  if (cssFirst) return
  yield byCss(scopes, css)
  yield* named((text) => text.toLowerCase() === lower)
  // Inside a word it would take "Unsaved" for "saved".
  const startsWord = new RegExp(`(?<![a-z\\d])${lower.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}`)
  yield* named((text) => startsWord.test(text.toLowerCase()))
  if (ABLE[need]) yield* matchTiers(scopes, locator, 'any')
}
