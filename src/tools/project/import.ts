import { statSync } from 'node:fs'
import { isAbsolute, relative, resolve, sep } from 'node:path'
import { globSync, isDynamicPattern } from 'tinyglobby'
import { UserError } from '../../platform/errors.ts'
import { insideProject } from '../../platform/paths.ts'
import { importArchives } from '../../store/archive/import.ts'
import { COUNT_NAMES, totals } from '../../trace/run.ts'
import { plural } from '../../trace/text.ts'
import type { Reply } from '../reply.ts'
import { withGithub } from '../run/github.ts'
import type { Context } from '../tool.ts'

/** A folder stands for the archives in it. A glob is expanded here, since Windows shells do not. */
function expand(path: string, cwd: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false })
  const pattern = relative(cwd, path).replaceAll(sep, '/')
  const isGlob = !stats && !isAbsolute(pattern) && isDynamicPattern(pattern)
  if (!isGlob && !stats?.isDirectory()) return [path]
  const found = isGlob
    ? globSync(pattern, { cwd, absolute: true })
    : globSync('**/*.zip', { cwd: path, absolute: true })
  if (!found.length) throw new UserError(`There is no archive at ${path}. Nothing was imported.`)
  return found.sort()
}

export async function importRuns(files: string[], context: Context): Promise<Reply> {
  const { store, root, cwd, via } = context
  if (!files.length) throw new UserError('Name the archives to import: `import FILE…`. `export archive` writes one.')
  const checked = (path: string) => (via === 'mcp' ? insideProject(root, path) : resolve(cwd, path))
  const paths = files.flatMap((path) => expand(checked(path), cwd)).map(checked)
  const run = importArchives(store, paths)
  const { runId, mode, state, incomplete, notes = [] } = run
  const specs = run.specs.map((spec) => ({ spec: spec.spec, ...totals([spec]) }))
  const json = { runId, mode, state, incomplete, notes, specs }
  if (run.kind === 'live') return { parts: [`IMPORTED a live session as ${runId}`, 'more   timeline · dom'], json }

  const sum = totals(run.specs)
  const isWhole = !incomplete && state === 'finished'
  const verdict = sum.failed ? 'FAILED' : !isWhole ? 'INCOMPLETE' : sum.passed ? 'PASSED' : 'NO TESTS'
  const counts = COUNT_NAMES.filter((name) => sum[name]).map((name) => `${sum[name]} ${name}`)
  const remarks = [
    ...(isWhole ? [] : [`incomplete  ${incomplete ?? `the run did not finish (${state})`}`]),
    ...notes.map((note) => `note  ${note}`),
  ]
  const reply: Reply = {
    parts: [
      [
        verdict,
        ...(counts.length ? [counts.join(', ')] : []),
        `imported ${plural(paths.length, 'archive')} as run ${runId}`,
      ].join(' · '),
      { data: remarks.join('\n') },
      `more   results${sum.failed ? ' · timeline f1 · dom f1' : ''}`,
    ],
    json,
    exit: verdict === 'PASSED' ? 0 : verdict === 'NO TESTS' ? 2 : 1,
  }
  return withGithub(reply, run, context)
}
