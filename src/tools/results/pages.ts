import { UserError } from '../../platform/errors.ts'
import { estimateTokens } from '../../trace/tokens.ts'
import { DEFAULT_MAX_TOKENS } from '../reply.ts'

export interface Paging {
  page?: number
  maxTokens?: number
}

/** For the lines around the page. */
const FRAME_TOKENS = 450

/** The blocks of one page, and the words that ask for the next. Every block is on some page. */
export function pageOf(blocks: string[], { page = 1, maxTokens = DEFAULT_MAX_TOKENS }: Paging) {
  const pages: string[][] = [[]]
  let used = 0
  for (const block of blocks) {
    const cost = estimateTokens(block) + 2
    if (used && used + cost > Math.max(maxTokens - FRAME_TOKENS, maxTokens / 2)) {
      pages.push([])
      used = 0
    }
    pages.at(-1)!.push(block)
    used += cost
  }
  return pick(pages, page)
}

/** As `pageOf`, with the same number of items on each page. */
export function pageByCount<T>(items: T[], page: number, size: number) {
  const count = Math.max(1, Math.ceil(items.length / size))
  return pick(
    Array.from({ length: count }, (_, index) => items.slice(index * size, (index + 1) * size)),
    page,
  )
}

function pick<T>(pages: T[][], page: number) {
  const shown = pages[page - 1]
  if (!shown) throw new UserError(`--page takes a number from 1 to ${pages.length} here.`)
  const left = pages.slice(page).flat().length
  return { shown, left, next: left ? `--page ${page + 1} (of ${pages.length})` : undefined }
}
