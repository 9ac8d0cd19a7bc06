import { outline } from '../../store/dom/outline.ts'
import { shownText } from '../../store/dom/text.ts'
import { visibilityBasis } from '../../store/dom/visibility.ts'
import { toHtml } from '../../trace/dom/html.ts'
import type { Page, PageNode } from '../../trace/dom/node.ts'
import { addressOf, type Moment, type View } from './moment.ts'

export type Content = 'outline' | 'text' | 'html'

/** Style rules would fill a reply before its content began. */
const isNotCss = ({ parent }: PageNode) => parent?.name !== 'style'

export function contentOf(page: Page, node: PageNode, content: Content, limit?: number): string {
  if (content === 'html') return node.name === 'style' ? toHtml(node) : toHtml(node, isNotCss)
  return content === 'text' ? shownText(page, node) : outline(page, node, limit).join('\n')
}

export const visibilityNote = (page: Page) =>
  visibilityBasis(page) === 'markup' &&
  'note   visibility is judged by markup alone: stylesheets were not measured at this step'

export function contentView({ page, step }: Moment, content: Content, limit: number | undefined): View {
  const text = contentOf(page, page.document, content, limit)
  const shortened = content === 'outline' && /^ *… \d+ more of \S+$/m.test(text)
  return {
    summary: text ? undefined : 'The page shows nothing',
    data: `${addressOf(page)}\n${text}`.trimEnd(),
    notes: [content === 'html' ? 'note   the text of scripts and styles is left out' : visibilityNote(page)],
    json: { [content]: text },
    more: [
      '--selector CSS',
      shortened && '--limit N for longer lists',
      step > 1 && '--view diff',
      !text && '--view html',
    ],
  }
}
