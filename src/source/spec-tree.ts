import type * as t from '@babel/types'
import { fullTitle } from '../trace/run.ts'
import {
  escapeRegExp,
  isCall,
  isFunction,
  isMember,
  lineOf,
  namesOf,
  parseCode,
  piecesOf,
  unwrap,
  walk,
  type Call,
} from './ast.ts'

export interface SpecNode {
  kind: 'suite' | 'test' | 'hook'
  /** The function that declares it, such as `describe`, `it` or `beforeEach`. */
  name: string
  /** Absent when it is computed at run time. */
  title: string | undefined
  /** The source of an anchored regular expression that matches the title at run time. */
  titlePattern: string
  /** The title, with `…` for each computed piece. */
  label: string
  line: number
  endLine: number
  only?: boolean
  skip?: boolean
  children: SpecNode[]
}

const KINDS = new Map<string, SpecNode['kind']>([
  ...['describe', 'context', 'xdescribe', 'xcontext', 'suite'].map((name) => [name, 'suite'] as const),
  ...['it', 'specify', 'xit', 'xspecify', 'test'].map((name) => [name, 'test'] as const),
  ...['before', 'beforeEach', 'after', 'afterEach'].map((name) => [name, 'hook'] as const),
])
const MODIFIERS = new Set(['only', 'skip', 'each'])

/** The suite, test or hook that this node declares, without its children. */
export function declaredBy(node: t.Node): SpecNode | undefined {
  if (!isCall(node) || !node.arguments[0]) return
  const callee = unwrap(node.callee)
  // In `it.each(rows)(title, body)`, the title is a format.
  const isTable = isCall(callee) && namesOf(callee.callee).at(-1) === 'each'
  const [name = '', ...modifiers] = namesOf(isTable ? callee.callee : callee)
  const kind = KINDS.get(name)
  if (!kind || modifiers.some((word) => !MODIFIERS.has(word)) || (!isTable && modifiers.includes('each'))) return
  const pieces = isTable ? [undefined] : kind === 'hook' ? [name] : piecesOf(node.arguments[0])
  const isEmptyTest = kind === 'test' && node.arguments.length === 1
  return {
    kind,
    name,
    title: pieces.includes(undefined) ? undefined : pieces.join(''),
    titlePattern: `^${pieces.map((piece) => (piece === undefined ? '[^]*' : escapeRegExp(piece))).join('')}$`,
    label: pieces.map((piece) => piece ?? '…').join(''),
    line: lineOf(node),
    endLine: node.loc!.end.line,
    ...(modifiers.includes('only') && { only: true }),
    ...((modifiers.includes('skip') || name.startsWith('x') || isEmptyTest) && { skip: true }),
    children: [],
  }
}

function specTreeOf(root: t.Node): SpecNode[] {
  const tree: SpecNode[] = []
  const suites = new Map<t.Node, SpecNode>()
  walk(root, (node, above) => {
    const declared = declaredBy(node)
    if (!declared) return true
    const parent = above.findLast((each) => suites.has(each))
    ;(parent ? suites.get(parent)!.children : tree).push(declared)
    suites.set(node, declared)
    return declared.kind === 'suite'
  })
  return tree
}

/** Throws a `UserError` when the spec does not parse. */
export const readSpecTree = (text: string, file: string): SpecNode[] => specTreeOf(parseCode(text, file).program)

/** From the outermost suite to the innermost test or suite that holds the line. A hook counts as its suite. */
export function pathAtLine(tree: SpecNode[], line: number): SpecNode[] {
  const node = tree.find((each) => each.kind !== 'hook' && each.line <= line && line <= each.endLine)
  return node ? [node, ...pathAtLine(node.children, line)] : []
}

/** The path of each test. */
export const testPaths = (tree: SpecNode[]): SpecNode[][] =>
  tree.flatMap((node) => (node.kind === 'test' ? [[node]] : testPaths(node.children).map((path) => [node, ...path])))

const BUILT_INS = new Set(['Cypress', 'cy', 'Object', 'Array', 'JSON', 'Math', 'Date', 'String', 'Number', 'console'])
const LOOPS = new Set(['forEach', 'map', 'flatMap', 'each', 'times', 'from'])

/** Whether a call that runs while the spec loads can declare no tests but those written inside it. */
function isPlain(call: Call, parent?: t.Node): boolean {
  const names = namesOf(call.callee)
  if (LOOPS.has(names.at(-1)!)) return isFunction(call.arguments.at(-1))
  if (names[0] === 'require') return parent?.type !== 'ExpressionStatement'
  return BUILT_INS.has(names[0]!)
}

/** Whether the spec can have tests, or suites around them, that its tree does not show. */
function hidesTests(program: t.Program): boolean {
  let hides = false
  walk(program, (node, above) => {
    const parent = above.at(-1)
    const declared = declaredBy(node)
    if (declared) {
      hides ||= declared.kind === 'suite' && !isFunction((node as Call).arguments.at(-1))
      return declared.kind === 'suite'
    }
    if (isFunction(node) && !isCall(parent)) {
      hides ||= specTreeOf(node).length > 0
      return false
    }
    if (isCall(node)) hides ||= !isPlain(node, parent)
    else if (node.type === 'ImportDeclaration') hides ||= node.specifiers.length === 0
    else if (/^(?:ExportAllDeclaration|ImportExpression|TaggedTemplateExpression)$/.test(node.type)) hides = true
    else if (node.type === 'Identifier' && KINDS.has(node.name)) {
      hides ||= !isCall(parent) && !isMember(parent) && parent?.type !== 'ObjectProperty'
    }
    return !hides
  })
  return hides
}

/** False only when no test of this spec can have a full title that contains `wanted`, in any letter case. */
export function mayHaveTitle(text: string, file: string, wanted: string): boolean {
  let program: t.Program
  try {
    program = parseCode(text, file).program
  } catch {
    return true
  }
  const paths = testPaths(specTreeOf(program))
  if (paths.length === 0 || hidesTests(program)) return true
  return paths.some((path) => {
    if (path.some((node) => node.title === undefined)) return true
    const title = path.map((node) => node.title!)
    return [fullTitle({ title }), title.join(' ')].some((full) => full.toLowerCase().includes(wanted.toLowerCase()))
  })
}
