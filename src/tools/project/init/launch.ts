import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { ancestors, builtFile, projectPath } from '../../../platform/paths.ts'
import type { Editor } from './editors.ts'

/** How an editor starts the server. */
export interface Launch {
  command: string
  args: string[]
}

/** The CLI that the project itself has installed, hoisted or not. The path has no version in it, even with pnpm. */
export const projectCli = (root: string) =>
  ancestors(root)
    .map((dir) => join(dir, 'node_modules', 'cyscope', 'dist', 'cli.js'))
    .find(existsSync)

/**
 * Node is given the script, because `npx` and `cyscope` are batch files on Windows, which an editor cannot start
 * without a shell. In a project's file the path is relative, so that it holds for all who clone the project.
 */
export function launchFor({ folder }: Editor, root: string, forUser: boolean): Launch {
  const local = projectCli(root)
  const project = folder ? ['--project', folder === 'fixed' ? root : folder] : []
  // An app started from the desktop may not have a version manager's Node on its PATH.
  if (forUser) {
    const cli = (folder === 'fixed' && local) || builtFile('cli.js')
    return { command: process.execPath, args: [cli, 'mcp', ...project] }
  }
  const cli = local ? [folder, projectPath(root, local)].filter(Boolean).join('/') : builtFile('cli.js')
  return { command: 'node', args: [cli, 'mcp', ...project] }
}

/** `wanted` with the flags that the user added to an earlier entry, or nothing if that entry is not one that we wrote. */
export function renewed(entry: unknown, wanted: Launch): Launch | undefined {
  const { command, args } = (entry ?? {}) as Partial<Launch>
  if (!Array.isArray(args) || !/(^|[\\/])node(\.exe)?$/i.test(String(command))) return undefined
  const [cli, subcommand, ...flags] = args
  if (!/[\\/]dist[\\/]cli\.js$/.test(String(cli)) || subcommand !== 'mcp') return undefined
  const at = flags.indexOf('--project')
  const project = wanted.args.slice(2)
  // A folder below the workspace, as in a monorepo, was the user's choice.
  const keepsProject = at >= 0 && (project.length === 0 || project[1]!.startsWith('$'))
  const rest = keepsProject ? flags : at < 0 ? [...project, ...flags] : flags.toSpliced(at, 2, ...project)
  return { command: wanted.command, args: [...wanted.args.slice(0, 2), ...rest] }
}
