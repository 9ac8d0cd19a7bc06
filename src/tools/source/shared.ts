import { existsSync, statSync } from 'node:fs'
import { resolve } from 'node:path'
import { UserError } from '../../platform/errors.ts'
import { readTextFile } from '../../platform/jsonc.ts'
import { insideProject, projectPath } from '../../platform/paths.ts'
import { plural } from '../../trace/text.ts'
import { estimateTokens } from '../../trace/tokens.ts'
import { DEFAULT_MAX_TOKENS, type Data, type Reply } from '../reply.ts'
import type { ArgsOf, Context } from '../tool.ts'
import type { params } from './tool.ts'

export type Args = ArgsOf<typeof params> & { maxTokens?: number }
export type Action = (args: Args, context: Context) => Reply | Promise<Reply>

/** A file or folder that the caller named, relative to the project or, on the command line, to where they stand. */
export function locate(target: string, { root, cwd, via }: Context): { file: string; isFolder: boolean } {
  const given = target.replaceAll('\\', '/')
  const path = insideProject(
    root,
    via === 'cli' && existsSync(resolve(cwd, given)) && !existsSync(resolve(root, given)) ? resolve(cwd, given) : given,
  )
  const stats = statSync(path, { throwIfNoEntry: false })
  if (!stats?.isFile() && !stats?.isDirectory()) {
    throw new UserError(`There is no file ${target} in the project. \`source specs\` lists its specs.`)
  }
  return { file: projectPath(root, path), isFolder: stats.isDirectory() }
}

export const readSource = (file: string, { root }: Context) => readTextFile(resolve(root, file), 2)

/** A file's lines with its secrets hidden. The whole file is redacted, since a secret may be named far from its value. */
export const redactedLines = (file: string, context: Context) =>
  context.store
    .redactSource(readSource(file, context))
    .replace(/\r?\n$/, '')
    .split(/\r\n?|\n/)

export const numbered = (lines: string[], from: number, to: number) =>
  lines.slice(from - 1, to).map((line, i) => `${from + i} ${line}`.trimEnd())

/** Room for the lines around the rows. */
const FRAME_TOKENS = 300

/** The first rows that fit a reply. At least one does. */
export function fitting(rows: Iterable<string>, maxTokens = DEFAULT_MAX_TOKENS): string[] {
  const shown: string[] = []
  let room = maxTokens - FRAME_TOKENS
  for (const row of rows) {
    if ((room -= estimateTokens(row) + 1) < 0 && shown.length > 0) break
    shown.push(row)
  }
  return shown
}

/** The rows from `--offset` on that fit, and how to get the rest. */
export function paged<T>(
  items: T[],
  row: (item: T, index: number) => string,
  { offset = 0, maxTokens }: Args,
): [Data, string | false] {
  if (offset > 0 && offset >= items.length)
    throw new UserError(`The list has ${plural(items.length, 'row')}. Use a lower --offset.`)
  function* rows() {
    for (let i = Math.floor(offset); i < items.length; i++) yield row(items[i]!, i)
  }
  const shown = fitting(rows(), maxTokens)
  const next = Math.floor(offset) + shown.length
  return [
    { data: shown.join('\n') },
    next < items.length && `cut    ${items.length - next} more: repeat with --offset ${next}`,
  ]
}

/** Hides secrets in a reply that quotes pieces of source. `texts` are the files whose secrets the pieces may repeat. */
export function redacted(reply: Reply, { store, env }: Context, texts: string[] = []): Reply {
  const redactor = store.secrets.redactor(env)
  const recall = store.secrets.recaller(redactor)
  for (const text of [...texts, JSON.stringify(reply.parts)]) {
    recall(text)
    redactor.learnText(text)
  }
  return { ...reply, parts: redactor.data(reply.parts), json: redactor.data(reply.json) }
}
