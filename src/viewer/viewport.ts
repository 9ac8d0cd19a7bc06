import type { Page } from '../trace/dom/node.ts'

const MAX_SIDE = 8000
const side = (size: unknown, usual: number) => Math.min(Math.max(1, Math.round(Number(size)) || usual), MAX_SIDE)

/** The size that a page is drawn at: Cypress's default where none was recorded. */
export const viewportOf = ({ document }: Page) => ({
  width: side(document.width, 1000),
  height: side(document.height, 660),
})
