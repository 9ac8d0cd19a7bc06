import { AGENT_KEY, type Agent } from '../../recorder/live/api.ts'
import { isOnScreen, nameOf, roleOf } from '../../recorder/live/match.ts'
import { cutAtWord, isVisible, queryAll, scopesUnder, squeeze } from '../../recorder/live/tree.ts'
import { elementLabel, TEST_ATTRIBUTES } from '../../trace/dom/label.ts'
import { LANDMARKS, type Control } from './api.ts'
import { coverFinder, DIALOGS } from './cover.ts'
import { fieldOf, joinForms } from './forms.ts'
import { handlerOf, hasHandler, listensTo } from './handlers.ts'
import { countLoweredBy, hiddenPanelOf } from './widgets.ts'

const MAX_ELEMENTS = 20_000
const MAX_CONTROLS = 1000
const MAX_PER_SHAPE = 60
const BUTTONS =
  'button,summary,input:is([type=button],[type=submit],[type=reset],[type=image]),[role=button],[role=tab],[role^=menuitem],[role=switch]:not(input)'
const FIELDS = 'input:not([type=hidden],[type=file]),select,textarea,[contenteditable]:not([contenteditable=false])'
const OTHERS = '[role=link],[role=option],[role=checkbox],[role=radio],[role=combobox],[role=treeitem],th[aria-sort]'
const ANY = `a[href],${BUTTONS},${FIELDS}`
const ACTIVE =
  '[aria-selected=true],[aria-pressed=true],[aria-checked=true],[aria-current]:not([aria-current=false]),[data-state=active],.active,.selected,.current,.on,[class*=-active],[class*=-selected],li.active>*'
const RELOADS = /\b(?:re(?:load|fresh|try|set|start)|again|start over|another|new|cancel|clear|all|back|top|here)\b/i

export const idOf = (element: Element) => (Reflect.get(window, Symbol.for(AGENT_KEY)) as Agent).idOf(element)
export function labelOf(element: Element): string {
  const label = elementLabel(element.localName, (name) => element.getAttribute(name))
  const state = ['role', 'aria-busy'].find((name) => element.hasAttribute(name))
  return state && label === element.localName ? `${label}[${state}=${element.getAttribute(state)}]` : label
}
const withoutNumbers = (text: string) => text.replace(/\d+/g, '0')

function kindOf(element: Element): Control['kind'] | undefined {
  if (element.matches('a[href]'))
    return /^(?:#!?|javascript:.*|)$/is.test(element.getAttribute('href')!) ? 'button' : 'link'
  if (element.matches(BUTTONS)) return 'button'
  if (element.matches(FIELDS)) return (element as HTMLInputElement).readOnly ? undefined : 'field'
  if (element.matches(OTHERS)) return 'other'
  if (element.matches('html,body,label,option') || element.closest(`${ANY},label`)) return undefined
  if (element.matches('.btn,.button') && !element.querySelector(ANY)) return 'button'
  const points = (each: Element | null) => !!each && getComputedStyle(each).cursor === 'pointer'
  const isPointed = points(element) && !points(element.parentElement)
  // A handler on a container is for what is inside it.
  return isPointed || (hasHandler(element) && !element.querySelector(ANY) && element.childElementCount < 6)
    ? 'other'
    : undefined
}

/** Its place in the page, without positions and classes, which change with its state. */
function shapeOf(element: Element): string {
  const parts = []
  for (let each: Element | null = element; each && parts.length < 4; each = each.parentElement)
    parts.push(
      each.localName +
        (/^[a-z][\w-]*$/i.test(each.getAttribute('id') ?? '') && parts.length > 0 ? `#${each.getAttribute('id')}` : ''),
    )
  return withoutNumbers(parts.join('<'))
}

function hintsOf(element: Element): string {
  const attributes = ['id', 'name', 'title', 'data-action', 'data-method', 'formaction', ...TEST_ATTRIBUTES]
  const icons = [element, ...element.querySelectorAll('i,svg,use,img,span')].slice(0, 5)
  return [
    ...attributes.map((name) => element.getAttribute(name)),
    // `classList.remove` deletes nothing.
    element.getAttribute('onclick')?.replace(/\.\w+/g, ''),
    ...icons.flatMap((icon) => ['class', 'data-icon', 'data-testid'].map((name) => icon.getAttribute(name))),
    (element as HTMLButtonElement).type === 'submit' && (element as HTMLButtonElement).form?.getAttribute('action'),
  ]
    .filter(Boolean)
    .join(' ')
    .slice(0, 500)
}

function hrefOf(link: Element): string | undefined {
  try {
    return new URL(link.getAttribute('href')!, link.baseURI).href
  } catch {
    return undefined
  }
}

function lacksTarget(element: Element, name: string): boolean {
  if (!name || !element.matches('a[href=""]') || RELOADS.test(name) || element.matches(ACTIVE)) return false
  const isHome = /^home\b/i.test(name) || !!element.closest('h1,[class*=logo i],[class*=brand i],[id*=logo i]')
  const titles = `${document.title} ${document.querySelector('h1')?.textContent}`
  return !isHome && !titles.toLowerCase().includes(name.toLowerCase())
}

function describe(element: Element, kind: Control['kind'], shape: string): Omit<Control, 'key' | 'place'> {
  const name = cutAtWord(nameOf(element), 80)
  const link = kind === 'link' ? (element as HTMLAnchorElement) : undefined
  const href = link && hrefOf(link)
  const hook = ['id', 'name', ...TEST_ATTRIBUTES]
    .map((key) => element.getAttribute(key))
    .find((value) => /^[a-z][\w-]*$/i.test(value ?? ''))
  const dialog = element.parentElement?.closest(DIALOGS)
  return {
    node: idOf(element),
    family: `${shape} ${href ?? withoutNumbers(`${hook ?? ''} ${name}`)}`,
    shape,
    kind,
    name,
    label: name ? `${roleOf(element) || element.localName} ${JSON.stringify(name)}` : labelOf(element),
    hints: hintsOf(element),
    context: dialog
      ? squeeze(dialog.parentElement!.closest(DIALOGS)?.textContent ?? dialog.textContent!).slice(0, 200)
      : undefined,
    href,
    lacksTarget: lacksTarget(element, name),
    opensApart: link && (link.hasAttribute('download') || link.target === '_blank'),
    shared: !!element.closest(LANDMARKS) && !element.closest(`main,article,section,${DIALOGS}`),
    disabled: !!element.closest(':disabled,[aria-disabled=true],.disabled,[inert]'),
    active: element.matches(ACTIVE),
    opensMenu: element.matches('[aria-haspopup],[aria-expanded],[class*=dropdown],[class*=menu],[id*=menu]'),
    isDouble: kind === 'other' && listensTo(element, 'dblclick') && !listensTo(element, 'click'),
    lowers: countLoweredBy(element, name),
    hiddenPanel: hiddenPanelOf(element),
    handler: handlerOf(element),
    field: kind === 'field' ? fieldOf(element, name) : undefined,
  }
}

/** All that a person could use on the page now. */
export function findControls(): Control[] {
  const controls = new Map<Element, Control>()
  const counts = new Map<string, number>()
  const count = (key: string) => counts.set(key, (counts.get(key) ?? 0) + 1).get(key)!
  const coverOf = coverFinder()
  const scopes = scopesUnder(document)
  const all = queryAll(scopes, '*')
  for (const element of all.length > MAX_ELEMENTS ? queryAll(scopes, ANY) : all) {
    if (controls.size === MAX_CONTROLS) break
    const kind = kindOf(element)
    if (!kind || (kind === 'link' && !hrefOf(element))) continue
    const shape = shapeOf(element)
    if ((counts.get(shape) ?? 0) >= MAX_PER_SHAPE * (kind === 'link' ? 5 : 1)) continue
    if (!(element.matches('[type=checkbox],[type=radio]') ? isOnScreen(element, 'check') : isVisible(element))) continue
    const covered = coverOf(element)
    if (covered === 'clipped') continue
    count(shape)
    const control = describe(element, kind, shape)
    controls.set(element, {
      ...control,
      covered,
      place: controls.size,
      key: `${control.family} ${count(control.family)}`,
    })
  }
  joinForms(controls)
  return [...controls.values()]
}

export function findMenuLinks(): string[] {
  const links = document.querySelectorAll<HTMLAnchorElement>(':is(nav,header,[class*=menu],[class*=dropdown]) a[href]')
  return [...links]
    .slice(0, MAX_CONTROLS)
    .flatMap((link) =>
      link.origin === location.origin && !isVisible(link) && !/[{$]|%7B/.test(link.href) ? link.href : [],
    )
}
