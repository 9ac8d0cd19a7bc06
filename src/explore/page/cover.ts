import { contains } from '../../recorder/dom/layout.ts'
import { isVisible } from '../../recorder/live/tree.ts'
import type { Control } from './api.ts'

export const DIALOGS =
  'dialog[open],[role=dialog],[role=alertdialog],[aria-modal=true],[class*=modal i],[class*=dialog i]'
const USABLE = 'a[href],button,input,select,textarea,iframe,[role=button],[role=menuitem],[role=option],[onclick]'

function closestPlaced(element: Element | null, positions: RegExp): Element | undefined {
  while (element && !positions.test(getComputedStyle(element).position)) element = element.parentElement
  return element ?? undefined
}

/** A backdrop over the whole window, if there is one. */
function findWall(): Element | undefined {
  const layer = closestPlaced(document.elementFromPoint(1, innerHeight / 2), /fixed/)
  const box = layer?.getBoundingClientRect()
  const fills = box && box.width > innerWidth * 0.9 && box.height > innerHeight * 0.9
  return document.querySelector('dialog:modal') ?? (fills ? layer : undefined)
}

/** Tells, without scrolling, what lies over an element. `clipped` is one that a closed panel cuts off. */
export function coverFinder(): (element: Element) => Control['covered'] | 'clipped' {
  const wall = findWall()
  const hasDialog = [...document.querySelectorAll(DIALOGS)].some(
    (each) => isVisible(each) && each.querySelector(USABLE),
  )
  function kindOf(cover: Element, element: Element): Control['covered'] {
    const layer = closestPlaced(cover, /fixed|sticky/) ?? closestPlaced(cover, /absolute/) ?? cover
    const own = contains(layer, element) ? cover : layer
    // A backdrop's panel is often the next element, not a child.
    const panel = wall && contains(wall, cover) ? closestPlaced(wall.nextElementSibling, /fixed/) : undefined
    const isUsable = (each?: Element) => !!each && [...each.querySelectorAll(USABLE)].some(isVisible)
    const isMeant = hasDialog && !element.closest(DIALOGS)
    const isFaded = element.checkVisibility?.({ checkOpacity: true }) === false || element.closest('[aria-hidden=true]')
    return isMeant || isFaded || cover.closest(USABLE) || isUsable(own) || isUsable(panel) ? 'layer' : 'bare'
  }
  return (element) => {
    if (element.ownerDocument !== document) return undefined
    const box = element.getClientRects()[0] ?? element.getBoundingClientRect()
    const [x, y] = [box.left + box.width / 2, box.top + box.height / 2]
    const hit = (element.getRootNode() as Document).elementFromPoint(x, y)
    if (!hit) {
      const isFixed = !!closestPlaced(element, /fixed/)
      if (x + scrollX < 0 || y + scrollY < 0 || (isFixed && (x < 0 || x > innerWidth))) return 'clipped'
      return wall && !contains(wall, element) && !isFixed ? kindOf(wall, element) : undefined
    }
    const labels = [...((element as HTMLInputElement).labels ?? [])]
    if ([element, ...labels].some((each) => contains(each, hit))) return undefined
    for (let outer = element.parentElement; outer && outer !== document.body; outer = outer.parentElement) {
      const { overflowY } = getComputedStyle(outer)
      if (overflowY === 'visible') continue
      const { top, bottom, left, right } = outer.getBoundingClientRect()
      if (y >= top && y <= bottom && x >= left && x <= right) continue
      return /auto|scroll/.test(overflowY) && bottom > top && right > left ? undefined : 'clipped'
    }
    if (document.querySelector('dialog:modal')) return 'layer'
    if (contains(hit, element) && !closestPlaced(hit, /absolute|relative|fixed/)) return undefined
    // A bar that stays in place covers only what is scrolled under it.
    if (!wall && closestPlaced(hit, /fixed|sticky/) && document.documentElement.scrollHeight > innerHeight) {
      if (!closestPlaced(element, /fixed|sticky/)) return undefined
    }
    return kindOf(hit, element)
  }
}
