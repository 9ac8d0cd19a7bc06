import { UserError } from '../../platform/errors.ts'
import { findContext, type Match } from '../../source/context.ts'
import { scanRoutes } from '../../source/scan.ts'
import { plural } from '../../trace/text.ts'
import { numbered, paged, redactedLines, type Action } from './shared.ts'

const MAX_LINE = 200

const showContext: Action = async (args, context) => {
  if (!/[\p{L}\d]/u.test(args.target ?? '')) throw new UserError('Name a feature, such as `source context login`.')
  const { tree, routes } = await scanRoutes(context.root, context.store)
  const matches = findContext(tree, routes, args.target!)
  if (matches.length === 0)
    return { parts: ['No source file mentions that. Try another word, or `source routes`.'], json: { files: [] } }
  const files: (Match & { text: string })[] = []
  function row(match: Match): string {
    const lines = redactedLines(match.file, context).map((line) =>
      line.length > MAX_LINE ? `${line.slice(0, MAX_LINE)}…` : line,
    )
    const text = match.ranges.map(([from, to]) => numbered(lines, from, to).join('\n')).join('\n…\n')
    files.push({ ...match, text })
    return `== ${[match.file, ...match.routes.slice(0, 5)].join(' ')}\n${text}`
  }
  const parts = [
    `${plural(matches.length, 'file')}, best first`,
    ...paged(matches, row, args),
    'more   source read FILE:FROM-TO',
  ]
  return { parts, json: { files, total: matches.length } }
}
export default showContext
