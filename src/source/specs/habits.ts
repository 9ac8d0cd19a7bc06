import { posix } from 'node:path'
import { TEST_ATTRIBUTES } from '../../trace/dom/label.ts'
import type { SourceLocation } from '../../trace/events.ts'
import { readSpecPatterns } from '../find-specs.ts'
import { isScript, isTestFile } from '../tree/file-kinds.ts'
import { SourceTree } from '../tree/source-tree.ts'
import { readSpecFacts } from './spec-facts.ts'
import { isSupportFile, listSpecs, testFilesIn } from './test-files.ts'

/** How a project writes its specs. */
export interface Habits {
  language: 'js' | 'ts'
  /** A new e2e spec belongs at `${folder}/NAME${suffix}`. */
  folder: string
  suffix: string
  /** The attribute that its specs select by most, else the one that its app has most. */
  testIdAttribute?: string
  quote: "'" | '"'
  semicolons: boolean
  commands: (SourceLocation & { name: string })[]
}

/** Enough files to tell a habit. */
const SAMPLE = 300

const commonest = (values: string[]) =>
  [...Map.groupBy(values, String).values()].sort((a, b) => b.length - a.length)[0]?.[0]

export const customCommands = (tree: SourceTree, files: string[]): Habits['commands'] =>
  files
    .filter((file) => isSupportFile(file) && tree.text(file).includes('Commands.add'))
    .flatMap((file) =>
      (tree.derive(file, readSpecFacts) ?? []).flatMap(({ kind, text, line }) =>
        kind === 'definition' ? { name: text, file, line } : [],
      ),
    )

export async function readHabits(root: string): Promise<Habits> {
  const tree = new SourceTree(root)
  const specs = await listSpecs(root)
  const files = testFilesIn(tree, specs)
  const matches = (within: string[], pattern: RegExp) =>
    within.slice(0, SAMPLE).flatMap((file) => Array.from(tree.text(file).matchAll(pattern), (match) => match[1]!))
  const testIds = new RegExp(`(${TEST_ATTRIBUTES.join('|')})[*^]?=`, 'g')
  const views = tree.files.filter((file) => /\.(?:[jt]sx|vue|svelte|html)$/.test(file) && !isTestFile(file))
  const languageOf = (file: string) => (/\.[cm]?tsx?$/.test(file) ? 'ts' : 'js')
  const config = tree.files.filter((file) => file.startsWith('cypress.config.') && isScript(file))
  const language = commonest((specs.length > 0 ? specs : config).map(languageOf)) === 'ts' ? 'ts' : 'js'
  const [pattern = ''] = [readSpecPatterns(root).e2e.specPattern].flat()
  const folder = posix.join('.', /^[^*{([]*\//.exec(pattern)?.[0] ?? 'cypress/e2e', '.')
  const [, infix = '', extension = language] = /\*([.-]\w+)?\.(?:([jt]s)$)?[^/*]*$/.exec(pattern) ?? []
  return {
    language: extension === 'ts' ? 'ts' : 'js',
    folder,
    suffix: `${infix || (commonest(specs.map((spec) => /(\.\w+)\.\w+$/.exec(spec)?.[1] ?? '')) ?? '.cy')}.${extension}`,
    testIdAttribute:
      commonest(matches([...specs, ...files.filter(isSupportFile)], testIds)) ?? commonest(matches(views, testIds)),
    quote: commonest(matches(specs, /\bit\((['"])/g)) === '"' ? '"' : "'",
    semicolons: commonest(matches(specs, /\}\)(;?)\r?$/gm)) === ';',
    commands: customCommands(tree, files),
  }
}
