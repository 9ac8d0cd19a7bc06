import type * as t from '@babel/types'
import { isCall, keyOf, literalOf, namesOf, parseCode, walk } from '../ast.ts'
import { exportedNames } from '../declarations.ts'
import { scriptOf } from '../page/markup.ts'
import { isScript } from '../tree/file-kinds.ts'
import type { SourceTree } from '../tree/source-tree.ts'

const readExports = (text: string, file: string) => parseCode(text, file).program.body.flatMap(exportedNames)

const turnsAway = (text: string) =>
  /\b(?:redirect|navigateTo)\(\s*(?:\d+,\s*)?(?:new URL\()?['"`][^'"`\n]{0,60}(?:log-?in|sign-?in|auth)|\berror\(\s*40[13]|\b(?:withAuth|withPageAuthRequired|require(?:User|Auth|Admin|Login|Session)\w*|auth\.protect|unauthorized)\(/i.test(
    text,
  )

/** A module that has exports, but no page or handler among them. */
const isHelper = (text: string, file: string) =>
  isScript(file) && /\bexport\s/.test(text) && !/\bdefault\b|module\.exports|export\s*\*/.test(text)

/** What `definePageMeta`, or a Nuxt 2 page's options, say about the route. */
function readPageMeta(text: string, file: string): Record<string, string[]> {
  const meta: Record<string, string[]> = {}
  if (!/\b(?:middleware|definePage\w*)\b/.test(text)) return meta
  walk(parseCode(scriptOf(text, file), file).program, (node, above) => {
    if (node.type !== 'ObjectProperty') return
    const [key, holder] = [keyOf(node) ?? '', above.at(-2)]
    const isMeta = isCall(holder) && namesOf(holder.callee)[0]!.startsWith('definePage')
    if (key !== 'middleware' && !(isMeta && (key === 'path' || key === 'alias'))) return
    const items: (t.Node | null)[] = node.value.type === 'ArrayExpression' ? node.value.elements : [node.value]
    meta[key] = items.flatMap((item) => literalOf(item) ?? [])
  })
  return meta
}

/** All that a route takes from inside its own file. Most edits to a page leave it, and so the routes, as they are. */
const FACTS = { exports: readExports, turnsAway, isHelper, pageMeta: readPageMeta }

export type FactName = keyof typeof FACTS

export const factOf = <Name extends FactName>(tree: SourceTree, name: Name, file: string) =>
  tree.fact<unknown>(name, file, FACTS[name]) as ReturnType<(typeof FACTS)[Name]> | undefined

export const methodsOf = (tree: SourceTree, file: string) =>
  factOf(tree, 'exports', file)?.filter((name) => /^(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)$/.test(name))

/** Those of the files that send a stranger to log in, or refuse them. */
export const guardFiles = (tree: SourceTree, files: string[]) => files.filter((file) => factOf(tree, 'turnsAway', file))
