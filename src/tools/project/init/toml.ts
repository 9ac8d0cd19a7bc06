import { applyEdits, type Edit } from 'jsonc-parser'
import { getStaticTOMLValue, ParseError, parseTOML, type AST } from 'toml-eslint-parser'
import { append, literal, SERVER, type Format } from './format.ts'

function treeOf(text: string): AST.TOMLProgram {
  try {
    return parseTOML(text, { tomlVersion: '1.1' })
  } catch (error) {
    throw error instanceof ParseError ? new Error(`${error.message} on line ${error.lineNumber}`) : error
  }
}

/** Each value with its full key, whether that is written as a table, a dotted key or an inline table. */
function* valuesIn(
  body: (AST.TOMLKeyValue | AST.TOMLTable)[],
  above: unknown[] = [],
): Generator<[path: string, value: AST.TOMLContentNode]> {
  for (const node of body) {
    const path = [...above, ...getStaticTOMLValue(node.key)]
    if (node.type === 'TOMLTable') yield* valuesIn(node.body, path)
    else if (node.value.type === 'TOMLInlineTable') yield* valuesIn(node.value.body, path)
    else yield [JSON.stringify(path), node.value]
  }
}

export const toml: Format = {
  parse: (text) => getStaticTOMLValue(treeOf(text)),
  add(text, key, launch) {
    const pairs = Object.entries(launch).map(([name, value]) => `${name} = ${literal(value)}`)
    const servers = treeOf(text).body[0].body.find((node) => getStaticTOMLValue(node.key).join('.') === key)
    if (servers?.type !== 'TOMLKeyValue' || servers.value.type !== 'TOMLInlineTable') {
      return append(text, [`[${key}.${SERVER}]`, ...pairs].join('\n'))
    }
    // No table may be added to an inline one.
    const content = ` ${SERVER} = { ${pairs.join(', ')} }${servers.value.body.length > 0 ? ',' : ' '}`
    return applyEdits(text, [{ offset: servers.value.range[0] + 1, length: 0, content }])
  },
  update(text, key, launch) {
    const values = new Map(valuesIn(treeOf(text).body[0].body))
    const edits = Object.entries(launch).map(([name, value]): Edit => {
      const [start, end] = values.get(JSON.stringify([key, SERVER, name]))!.range
      return { offset: start, length: end - start, content: literal(value) }
    })
    return applyEdits(text, edits)
  },
}
