import { UserError } from '../../platform/errors.ts'
import { FIXES, lintSpec, smellsBehind, type Smell } from '../../source/specs/lint.ts'
import type { RunRecord } from '../../trace/run.ts'
import { plural } from '../../trace/text.ts'
import { paged, readSource, redacted, type Action } from './shared.ts'
import { specsNamed } from './specs.ts'

/** The failures of a run that each smell of a spec can explain. */
function failuresBy(run: RunRecord | undefined, file: string, smells: Smell[]): Map<Smell, string> {
  const explained = new Map<Smell, string>()
  for (const { failure, attempts } of run?.specs.find(({ spec }) => spec === file)?.tests ?? []) {
    const error = attempts.findLast((attempt) => attempt.error)?.error
    if (!failure || error?.source?.file !== file) continue
    for (const smell of smellsBehind(smells, error.source.line, error.message))
      explained.set(smell, `${run!.runId}:${failure}`)
  }
  return explained
}

const lint: Action = async (args, context) => {
  if (args.text !== undefined && args.target) throw new UserError('Give a spec or --text, not both.')
  const files = args.text === undefined ? await specsNamed(args.target, context) : ['text']
  if (files.length === 0) throw new UserError('The project has no spec to lint. Name a file, or pass --text.')
  const run = context.store.lastRun('test')
  const skipped: { file: string; reason: string }[] = []
  const quoted: string[] = []
  const found = files.flatMap((file) => {
    try {
      const text = args.text ?? readSource(file, context)
      const smells = lintSpec(text, file)
      if (smells.length > 0) quoted.push(text)
      const failures = failuresBy(run, file, smells)
      return smells.map((smell) => ({ file, ...smell, explains: failures.get(smell) }))
    } catch (error) {
      if (files.length === 1 || !(error instanceof UserError)) throw error
      skipped.push({ file, reason: error.detail ?? error.message })
      return []
    }
  })
  found.sort((a, b) => Number(!a.explains) - Number(!b.explains))
  const row = ({ file, line, rule, message, explains }: (typeof found)[number]) =>
    `${file}:${line} ${rule}: ${message}${explains ? ` (may explain ${explains})` : ''}`
  const parts = [
    `${found.length > 0 ? plural(found.length, 'smell') : 'No smell'} in ${plural(files.length - skipped.length, 'spec')}`,
    ...[...new Set(found.map(({ rule }) => rule))].map((rule) => `fix    ${rule}: ${FIXES[rule]}`),
    skipped.length > 0 && {
      data: skipped
        .slice(0, 10)
        .map(({ file, reason }) => `skipped ${file}: ${reason}`)
        .join('\n'),
    },
    ...paged(found, row, { ...args, maxTokens: (args.maxTokens ?? 4000) - 300 }),
  ]
  return redacted(
    { parts, json: { smells: found, skipped }, exit: found.length + skipped.length > 0 ? 1 : 0 },
    context,
    quoted,
  )
}
export default lint
