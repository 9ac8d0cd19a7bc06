import { isVisible, squeeze } from '../../recorder/live/tree.ts'
import { COUNTED } from '../values.ts'

const MAX_ROWS = 50
const LOWERS = /^[-−–]$|^(?:fewer|less|decrease|decrement|minus)\b/i

const textOf = (element: Element) => squeeze((element as HTMLElement).innerText ?? '')

export const readRows = () =>
  [...document.querySelectorAll('tbody tr,[role=row]')]
    .slice(0, MAX_ROWS)
    .filter(isVisible)
    .map((row) => [...row.children].map((cell) => textOf(cell).slice(0, 100)))

export function countLoweredBy(button: Element, name: string): number | undefined {
  if (!LOWERS.test(name)) return undefined
  const shown = button.nextElementSibling
  const number = shown && ((shown as HTMLInputElement).value ?? textOf(shown))
  if (!shown || !/^-?\d+$/.test(number!)) return undefined
  const own = ['aria-label', 'name', 'id', 'class'].map((key) => shown.getAttribute(key))
  const around = textOf(button.parentElement!)
  return COUNTED.test([name, ...own, around.length < 40 && around].join(' ')) ? Number(number) : undefined
}

export function hiddenPanelOf(button: Element): string | undefined {
  const id = button.matches('[aria-expanded=true]:not([role=combobox])') && button.getAttribute('aria-controls')
  const panel = id && (button.getRootNode() as Document).getElementById(id)
  // One that slides open has no size at first, but it is displayed.
  return panel && getComputedStyle(panel).display === 'none' ? id : undefined
}
