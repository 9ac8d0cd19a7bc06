import {
  applyEdits,
  findNodeAtLocation,
  getNodeValue,
  parseTree,
  printParseErrorCode,
  type Node,
  type ParseError,
} from 'jsonc-parser'
import { append, lineEndOf, literal, SERVER, type Format } from './format.ts'
import type { Launch } from './launch.ts'

function treeOf(text: string): Node | undefined {
  const errors: ParseError[] = []
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true })
  const [first] = errors
  if (!first) return tree
  throw new Error(`${printParseErrorCode(first.error)} on line ${text.slice(0, first.offset).split('\n').length}`)
}

const lineStart = (text: string, offset: number) => text.lastIndexOf('\n', offset) + 1
const indentAt = (text: string, offset: number) => /^[ \t]*/.exec(text.slice(lineStart(text, offset), offset))![0]

const nest = (key: string, lines: string[], indent: string) => [
  `${literal(key)}: {`,
  ...lines.map((line) => indent + line),
  '}',
]

/**
 * Makes `lines` the object's first property. jsonc-parser's `modify` would reformat the neighbouring line, and
 * adding at the end would part the last property from its comment.
 */
function prepend(text: string, object: Node, lines: string[], indent: string): string {
  const [first] = object.children!
  const open = object.offset + 1
  const insert = (offset: number, content: string) => applyEdits(text, [{ offset, length: 0, content }])
  if (first && lineStart(text, first.offset) < open) {
    return insert(first.offset, `${lines.map((line) => line.trim()).join(' ')}, `)
  }
  const eol = lineEndOf(text)
  const outer = indentAt(text, object.offset)
  const inner = first ? indentAt(text, first.offset) : outer + indent
  const comment = /^[ \t]*\/\/[^\r\n]*/.exec(text.slice(open))?.[0] ?? ''
  const onOneLine = lineStart(text, object.offset + object.length - 1) < open
  const end = first ? ',' : onOneLine ? eol + outer : ''
  return insert(open + comment.length, lines.map((line) => eol + inner + line).join('') + end)
}

function add(text: string, key: string, { command, args }: Launch): string {
  const root = treeOf(text)
  if (!root) return add(append(text, '{}'), key, { command, args })
  const indent = (root.children?.[0] && indentAt(text, root.children[0].offset)) || '  '
  const entry = nest(SERVER, [`"command": ${literal(command)},`, `"args": ${literal(args)}`], indent)
  const servers = findNodeAtLocation(root, [key])
  return servers ? prepend(text, servers, entry, indent) : prepend(text, root, nest(key, entry, indent), indent)
}

function update(text: string, key: string, launch: Launch): string {
  const root = treeOf(text)!
  const edits = Object.entries(launch).map(([name, value]) => {
    const { offset, length } = findNodeAtLocation(root, [key, SERVER, name])!
    return { offset, length, content: literal(value) }
  })
  return applyEdits(text, edits)
}

export const json: Format = {
  parse(text) {
    const tree = treeOf(text)
    return tree ? getNodeValue(tree) : {}
  },
  add,
  update,
}
