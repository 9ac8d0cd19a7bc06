import { UserError } from '../../platform/errors.ts'
import { Evaluator } from '../../source/eval/evaluator.ts'
import { readSpecPatterns } from '../../source/find-specs.ts'
import { readSpecTree, testPaths, type SpecNode } from '../../source/spec-tree.ts'
import { customCommands } from '../../source/specs/habits.ts'
import { readSpecFacts, type Fact } from '../../source/specs/spec-facts.ts'
import { listSpecs, testFilesIn } from '../../source/specs/test-files.ts'
import { urlsOf } from '../../source/specs/urls.ts'
import { SourceTree } from '../../source/tree/source-tree.ts'
import { plural } from '../../trace/text.ts'
import type { Context } from '../tool.ts'
import { locate, paged, readSource, redacted, type Action, type Args } from './shared.ts'

const treeRows = (nodes: SpecNode[], indent = ''): string[] =>
  nodes.flatMap((node) => [
    `${indent}${node.line}-${node.endLine} ${node.name}${node.only ? '.only' : node.skip ? '.skip' : ''}${node.kind === 'hook' ? '' : ` ${node.label}`}`,
    ...treeRows(node.children, `${indent}  `),
  ])

const GROUPS = {
  visit: 'visits',
  request: 'requests',
  intercept: 'intercepts',
  fixture: 'fixtures',
  command: 'commands',
  definition: 'defines',
}

function showSpec(file: string, args: Args, context: Context) {
  const text = readSource(file, context)
  const [tree, written] = [readSpecTree(text, file), readSpecFacts(text, file)]
  const isComputedUrl = ({ kind, node }: Fact) => node && (kind === 'visit' || kind === 'request')
  const needsProject = written.some((fact) => fact.kind === 'command' || isComputedUrl(fact))
  const project = needsProject ? new SourceTree(context.root) : undefined
  const evaluator = project && new Evaluator(project)
  const facts = written.flatMap((fact) =>
    isComputedUrl(fact) ? urlsOf(evaluator!, file, fact).map((url) => ({ ...fact, text: url })) : fact,
  )
  const defined = new Map(
    project && customCommands(project, testFilesIn(project, [])).map(({ name, ...at }) => [name, at]),
  )
  const groups = Object.entries(GROUPS).map(([kind, title]) => {
    const firsts = new Map<string, Fact>()
    for (const fact of facts) if (fact.kind === kind && !firsts.has(fact.text)) firsts.set(fact.text, fact)
    const found = [...firsts.values()].map(({ text, line }) => ({
      text,
      line,
      definedAt: kind === 'command' ? defined.get(text) : undefined,
    }))
    return [title, found] as const
  })
  const groupRows = groups
    .filter(([, found]) => found.length > 0)
    .map(
      ([title, found]) =>
        `${title} ${found.map(({ text, line, definedAt: at }) => `${text} (${at ? `${at.file}:${at.line}` : `line ${line}`})`).join(' · ')}`,
    )
  const parts = [
    plural(testPaths(tree).length, 'test'),
    ...paged([file, ...treeRows(tree), ...groupRows], String, args),
    'more   source read FILE:FROM-TO · source lint FILE · run FILE:LINE',
  ]
  return redacted({ parts, json: { spec: file, tree, ...Object.fromEntries(groups) } }, context, [text])
}

/** A spec by its path, or the specs in a folder or with the target in their path. */
export async function specsNamed(target: string | undefined, context: Context): Promise<string[]> {
  const all = await listSpecs(context.root)
  if (!target) return all
  try {
    const { file, isFolder } = locate(target, context)
    if (!isFolder) return [file]
    const inside = all.filter((spec) => !file || spec.startsWith(`${file}/`))
    if (inside.length === 0) throw new UserError(`${target} holds no spec. \`source specs\` lists them.`)
    return inside
  } catch (error) {
    const similar = all.filter((spec) => spec.toLowerCase().includes(target.toLowerCase()))
    if (similar.length === 0) throw error
    return similar
  }
}

function summaryOf(spec: string, context: Context): { spec: string; tests?: number; error?: string } {
  try {
    return { spec, tests: testPaths(readSpecTree(readSource(spec, context), spec)).length }
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    return { spec, error: error.detail ?? error.message }
  }
}

const specs: Action = async (args, context) => {
  const files = await specsNamed(args.target, context)
  if (args.target && files.length === 1) return showSpec(files[0]!, args, context)
  const config = readSpecPatterns(context.root)
  const caveat =
    !config.certain &&
    "note   the Cypress config is missing or computed, so Cypress's default patterns may have been used"
  if (files.length === 0) {
    return {
      parts: ['No spec matches the specPattern:', { data: [config.e2e.specPattern].flat().join(' ') }, caveat],
      json: { specs: [] },
    }
  }
  function row(spec: string): string {
    const { tests, error } = summaryOf(spec, context)
    return `${spec}  ${error ? `does not parse: ${error}` : plural(tests!, 'test')}`
  }
  return {
    parts: [
      plural(files.length, 'spec'),
      ...paged(files, row, args),
      caveat,
      'more   source specs FILE shows its suites and tests',
    ],
    // Only `--json` needs every spec parsed.
    get json() {
      return { specs: files.map((spec) => summaryOf(spec, context)) }
    },
  }
}
export default specs
