import { posix } from 'node:path'
import { findSpecs, readSpecPatterns } from '../find-specs.ts'
import { isScript, isTestFile } from '../tree/file-kinds.ts'
import type { SourceTree } from '../tree/source-tree.ts'

/** The specs of each testing type that the config declares. */
export async function listSpecs(root: string): Promise<string[]> {
  const config = readSpecPatterns(root)
  const types = config.types.length > 0 ? config.types : (['e2e'] as const)
  return [...new Set((await Promise.all(types.map((type) => findSpecs(root, config[type])))).flat())]
}

/** The specs, with the support files and page objects beside them, and the tests of other runners. */
export const testFilesIn = (tree: SourceTree, specs: string[]) => [
  ...new Set([
    ...specs,
    ...tree.files.filter((file) => isScript(file) && (isTestFile(file) || posix.dirname(file) === 'playwright')),
  ]),
]

export const isSupportFile = (file: string) => /(?:^|\/)(?:cypress|support)\//.test(file)
