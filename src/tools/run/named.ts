import { readFileSync, statSync } from 'node:fs'
import { resolve } from 'node:path'
import { glob, isDynamicPattern } from 'tinyglobby'
import { UserError } from '../../platform/errors.ts'
import { insideProject, isInside, projectPath } from '../../platform/paths.ts'
import type { TestFilter } from '../../recorder/cypress/messages.ts'
import { pathAtLine, readSpecTree } from '../../source/spec-tree.ts'
import { isScript } from '../../source/tree/file-kinds.ts'

/** What one word of a call names. */
export interface Named {
  given: string
  /** The file itself, when the word is its path. */
  file?: string
  line?: number
  matches(spec: string): boolean
}

const statOf = (path: string) => {
  try {
    return statSync(path)
  } catch {
    return undefined
  }
}

async function readName(given: string, root: string, cwd: string): Promise<Named> {
  const bases = isInside(root, cwd) ? [cwd, root] : [root, cwd]
  const locate = (path: string) => bases.map((base) => resolve(base, path)).find(statOf)
  const [, path = given, number] = (!locate(given) && /^(.+?):(\d+)(?::\d+)?$/.exec(given)) || []
  const line = number === undefined ? undefined : Number(number)
  const found = locate(path) ?? locate(path.replaceAll('\\', '/'))
  if (found) {
    const place = projectPath(root, insideProject(root, found))
    if (!statOf(found)!.isDirectory()) return { given, file: place, line, matches: (spec) => spec === place }
    return { given, matches: (spec) => !place || spec.startsWith(`${place}/`) }
  }
  insideProject(root, resolve(bases[0]!, path))
  const pattern = process.platform === 'win32' ? path.replaceAll('\\', '/') : path
  if (isDynamicPattern(pattern)) {
    for (const base of bases.filter((each) => isInside(root, each))) {
      const files = await glob(pattern, { cwd: base, absolute: true, dot: true, ignore: ['**/node_modules/**'] })
      const specs = new Set(files.map((file) => projectPath(root, file)))
      if (specs.size) return { given, matches: (spec) => specs.has(spec) }
    }
  }
  // The end of a path will do, with or without its extensions.
  const ending = `/${pattern.toLowerCase()}`
  const forms = (spec: string) => [spec, spec.replace(/\.[^/]*$/, ''), spec.replace(/\.\w+$/, '')]
  return { given, line, matches: (spec) => forms(`/${spec.toLowerCase()}`).some((form) => form.endsWith(ending)) }
}

export function readNames(given: string[], root: string, cwd: string): Promise<Named[]> {
  // Cypress's own --spec takes a list with commas.
  const isList = (word: string) => !/[{(]/.test(word) && ![cwd, root].some((base) => statOf(resolve(base, word)))
  const words = given.flatMap((word) => (isList(word) ? word.split(',').filter(Boolean) : [word]))
  return Promise.all(words.map((word) => readName(word, root, cwd)))
}

/** The test or suite at a line. Undefined when the spec does not parse, which running it will report. */
export function placeAt(root: string, spec: string, line: number): NonNullable<TestFilter['places']>[0] | undefined {
  if (!isScript(spec))
    throw new UserError(`Lines are read only in JavaScript and TypeScript. Name ${spec} with --test.`)
  let tree
  try {
    tree = readSpecTree(readFileSync(resolve(root, spec), 'utf8'), spec)
  } catch {
    return undefined
  }
  const path = pathAtLine(tree, line)
  const last = path.at(-1)
  if (last) return { titles: path.map(({ titlePattern }) => titlePattern), lines: [last.line, last.endLine] }
  throw new UserError(`No test or suite holds line ${line} of ${spec}. \`source specs ${spec}\` lists them.`)
}
