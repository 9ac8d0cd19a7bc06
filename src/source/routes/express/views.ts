import { posix } from 'node:path'
import type { Evaluator } from '../../eval/evaluator.ts'
import { Fn, possible, Unknown, type Value } from '../../eval/values.ts'

/** The templates that a handler renders. Undefined when it answers with no page. */
export function viewsOf(evaluator: Evaluator, handler: Value, app: string): string[] | undefined {
  const source = possible(evaluator, handler)
    .flatMap((each) =>
      each instanceof Fn ? [each, ...(each.wraps ?? [])] : each instanceof Unknown ? (each.args ?? []) : [],
    )
    .map((each) => (each instanceof Fn ? evaluator.textAt(each.site) : ''))
    .join('\n')
  if (!/\.(?:render|sendFile)\(/.test(source)) return
  const templates = evaluator.tree
    .under(app)
    .filter((file) => /\.(?:html|ejs|hbs|handlebars|njk|pug|jade|mustache)$/.test(file))
  return Array.from(source.matchAll(/\.render\(\s*['"`]([\w/.-]+)/g), (match) => posix.join('/', match[1]!)).flatMap(
    (name) =>
      templates
        .filter((file) => file.endsWith(name) || file.replace(/\.\w+$/, '').endsWith(name))
        .slice(0, 1)
        .map((file) => posix.join(app, file)),
  )
}
