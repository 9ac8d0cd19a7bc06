import { posix } from 'node:path'
import type { SourceTree } from './source-tree.ts'

export interface Manifest {
  name?: string
  main?: string
  module?: string
  source?: string
  exports?: unknown
  imports?: unknown
  scripts?: Record<string, string>
  dependencies?: Record<string, string>
  devDependencies?: Record<string, string>
  peerDependencies?: Record<string, string>
}

/** A folder and those above it, up to the project's own, which is `.`. */
export const foldersUp = (dir: string): string[] => (dir === '.' ? [dir] : [dir, ...foldersUp(posix.dirname(dir))])

export const manifestOf = (tree: SourceTree, dir: string) => tree.json<Manifest>(posix.join(dir, 'package.json')) ?? {}

/** The folder of the package, or of the Nx project, that holds a file. */
export function packageOf(tree: SourceTree, file: string): string {
  for (let end = file.lastIndexOf('/'); end > 0; end = file.lastIndexOf('/', end - 1)) {
    const dir = file.slice(0, end)
    if (tree.has(`${dir}/package.json`) || tree.has(`${dir}/project.json`)) return dir
  }
  return '.'
}

export const packageFolders = (tree: SourceTree) => tree.named('package.json').map(posix.dirname)

/** The version range of a dependency that the package itself declares. */
export function dependency(tree: SourceTree, dir: string, name: string): string | undefined {
  const { dependencies, devDependencies } = manifestOf(tree, dir)
  return dependencies?.[name] ?? devDependencies?.[name]
}

/** The script in `dir` with that name and any extension. */
export const scriptNamed = (tree: SourceTree, dir: string, name: string) =>
  ['ts', 'js', 'mjs', 'cjs', 'mts', 'tsx', 'jsx']
    .map((extension) => posix.join(dir, `${name}.${extension}`))
    .find((file) => tree.has(file))
