import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { UserError } from '../platform/errors.ts'
import { checkEncoding, readTextFile } from '../platform/jsonc.ts'
import { insideProject, projectPath } from '../platform/paths.ts'
import { paramNames } from './grammar/params.ts'

const MAX_MEGABYTES = 2

const flowsDir = (root: string) => join(root, '.cyscope', 'flows')
const bareName = (name: string) => name.replace(/\.flow$/i, '').normalize()

export const flowNameProblem = (name: string) =>
  !/^[\p{L}\d_][\p{L}\d_.-]{0,99}$/u.test(name) && 'A flow is named with letters, digits, - and _.'

const flowFiles = (root: string) =>
  existsSync(flowsDir(root))
    ? readdirSync(flowsDir(root))
        .filter((file) => /\.flow$/i.test(file))
        .sort()
    : []

/** In any letter case, as on the file systems of Windows and macOS. */
function findFile(root: string, name: string): string | undefined {
  const files = flowFiles(root).filter((file) => bareName(file).toLowerCase() === bareName(name).toLowerCase())
  return files.find((file) => bareName(file) === bareName(name)) ?? files[0]
}

export function readFlow(root: string, name: string): { file: string; text: string } {
  const file = findFile(root, name)
  if (!file) {
    const names = flowFiles(root).map(bareName).slice(0, 30).join(', ')
    throw new UserError(
      `There is no flow ${name} in .cyscope/flows. ${names ? `There are: ${names}.` : 'The step `save NAME` makes one.'}`,
    )
  }
  const path = insideProject(root, join(flowsDir(root), file))
  const text = readTextFile(path, MAX_MEGABYTES)
  checkEncoding(file, text)
  return { file, text }
}

/** A line for each flow: its name, its parameters and its first comment. */
export function listFlows(root: string): string[] {
  return flowFiles(root).map((file) => {
    try {
      const { text } = readFlow(root, file)
      const params = paramNames(text.replace(/^[ \t]*#.*/gm, '')).map((name) => `${name}=`)
      return [bareName(file), ...params, /^#.*/.exec(text.trimStart())?.[0].trim()].filter(Boolean).join(' ')
    } catch (error) {
      if (!(error instanceof UserError)) throw error
      return error.message
    }
  })
}

/** Gives the file's path in the project. */
export function writeFlow(root: string, name: string, lines: string[], overwrite: boolean): string {
  const existing = findFile(root, name)
  if (lines.length === 0) throw new UserError('No step has passed since the session began or was last saved.')
  if (existing && !overwrite) throw new UserError(`The flow ${name} exists. Add --force to replace it.`)
  const path = insideProject(root, join(flowsDir(root), existing ?? `${bareName(name)}.flow`))
  mkdirSync(flowsDir(root), { recursive: true })
  writeFileSync(path, `${lines.join('\n')}\n`)
  return projectPath(root, path)
}
