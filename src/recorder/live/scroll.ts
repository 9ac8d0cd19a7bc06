import { queryAll, scopesUnder } from './tree.ts'

const overflows = ({ scrollHeight, clientHeight }: Element) => scrollHeight > clientHeight
const areaOf = ({ clientHeight, clientWidth }: Element) => clientHeight * clientWidth

/** Many apps keep the page still and scroll a pane of it. */
function mainPane(): Element {
  const page = document.scrollingElement ?? document.documentElement
  if (overflows(page)) return page
  const panes = queryAll(scopesUnder(document), '*').filter(
    (each) => overflows(each) && /auto|scroll/.test(getComputedStyle(each).overflowY),
  )
  return panes.sort((a, b) => areaOf(b) - areaOf(a))[0] ?? page
}

export function scroll(to: 'top' | 'bottom' | number, pane = mainPane()): void {
  const top = to === 'top' ? 0 : to === 'bottom' ? pane.scrollHeight : pane.scrollTop + to
  pane.scrollTo({ top, behavior: 'instant' })
}
