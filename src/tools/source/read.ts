import { UserError } from '../../platform/errors.ts'
import { plural } from '../../trace/text.ts'
import { fitting, locate, numbered, redactedLines, type Action } from './shared.ts'

/** Files that hold nothing but settings and keys, where a secret needs no telling name. */
const KEY_FILES =
  /(?:^|\/)(?:\.env(?!.*\.(?:example|sample|template)$)(?:\.[^/]*)?|\.npmrc|\.netrc|id_[a-z\d]+|[^/]*\.(?:pem|key))$|(?:^|\/)\.git\//i

const read: Action = ({ target, lines: given, maxTokens }, context) => {
  if (!target) throw new UserError('Name a file, such as `source read src/app.js:10-40`.')
  const [, name = target, suffix] = /^(.+?):(\d+(?:-\d*)?)(?::\d+)?$/.exec(target) ?? []
  const { file, isFolder } = locate(name, context)
  if (isFolder) throw new UserError(`${name} is a folder. Name a file in it.`)
  if (KEY_FILES.test(file)) throw new UserError(`${file} holds credentials, so it is not shown. Open it in an editor.`)
  const lines = redactedLines(file, context)
  if (lines.some((line) => line.includes('\0')))
    throw new UserError(`${file} is not text. For an image, use \`screenshot\`.`)

  const range = /^(\d+)(?:(\s*[-:,]\s*)(\d*))?$/.exec((given ?? suffix ?? '1-').trim())
  const [first, dash, last] = [Number(range?.[1]), range?.[2], Number(range?.[3] || Infinity)]
  if (!(first >= 1 && first <= last)) throw new UserError('Give lines as 10-40, 10- or 10, counted from 1.')
  if (first > lines.length) throw new UserError(`${file} has only ${plural(lines.length, 'line')}.`)
  const [from, to] = dash
    ? [first, Math.min(last, lines.length)]
    : [Math.max(1, first - 10), Math.min(first + 10, lines.length)]
  const shown = fitting(numbered(lines, from, to), maxTokens)
  const end = from + shown.length - 1
  return {
    parts: [
      `lines ${from}-${end} of ${lines.length}`,
      { data: shown.join('\n') },
      end < to && `cut    ${plural(to - end, 'more line')}: repeat with --lines ${end + 1}-${to}`,
    ],
    json: { file, from, to, totalLines: lines.length, text: lines.slice(from - 1, to).join('\n') },
  }
}
export default read
