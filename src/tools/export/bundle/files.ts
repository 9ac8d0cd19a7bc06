import { release } from 'node:os'
import { version } from '../../../../package.json'
import { entryLine, type Entry } from '../../../store/timeline/entries.ts'
import { inertJson, inertText } from '../../../trace/inert.ts'
import { joinWords } from '../../../trace/text.ts'
import { logRow } from '../report/trace.ts'
import type { Evidence } from './evidence.ts'
import { harOf } from './har.ts'
import { jsonParts } from './json-parts.ts'
import { summaryOf } from './summary.ts'

function timelineJson({ timeline: { start, dropped }, entries, window }: Evidence): Buffer[] {
  const startedAt = Number.isFinite(start) ? new Date(start).toISOString() : undefined
  return jsonParts({ startedAt, window: window || undefined, dropped, entries: [] }, entries, (entry) => {
    const { t, track, level, stepNumber, step, request, event } = entry
    const text = entryLine(entry, { max: 500 })
    // A request's headers and bodies are in the HAR, under its number.
    return {
      ms: Math.round(t - start),
      track,
      level,
      step: stepNumber,
      text,
      request: request && `q${request.n}`,
      detail: step ?? event,
    }
  })
}

function errorsOf({ error, entries, timeline: { start, origin } }: Evidence): string {
  function describe(entry: Entry): string {
    const when = joinWords(
      `[${((entry.t - start) / 1000).toFixed(2)}s]`,
      entry.stepNumber && `[step ${entry.stepNumber}]`,
    )
    if (!entry.event) return `${when} ${entryLine(entry, { max: 2000 })}`
    const { text, stack = [] } = logRow(entry, origin)
    return [`${when} ${text}`, ...stack.map((frame) => `    at ${frame}`)].join('\n')
  }
  const own =
    error &&
    (error.stack?.includes(error.message)
      ? error.stack
      : joinWords(`${error.name}: ${error.message}`, error.stack && `\n${error.stack}`))
  const ofPage = entries.filter(({ level, track }) => level === 'error' && track !== 'steps').map(describe)
  return `${[own, ...ofPage].filter(Boolean).join('\n\n') || 'No errors.'}\n`
}

function environmentOf({ run, spec, test, attempt, viewport }: Evidence) {
  const { runId, kind, mode, cypressVersion, browser, baseUrl, shard, importedFrom } = run
  return {
    run: {
      id: runId,
      kind,
      mode,
      startedAt: new Date(run.startedAt).toISOString(),
      shard: shard && `${shard.index}/${shard.total}`,
      importedFrom,
    },
    spec: spec?.spec,
    test: test?.title,
    state: attempt?.state,
    cypress: cypressVersion,
    browser,
    viewport,
    baseUrl,
    // An imported run was made on another machine.
    exportedOn: {
      cyscope: version,
      node: process.versions.node,
      os: `${process.platform} ${release()} ${process.arch}`,
    },
  }
}

/** Each file in parts, by its name. */
export const filesOf = (evidence: Evidence): Record<string, Buffer[]> => ({
  'summary.md': [Buffer.from(inertText(summaryOf(evidence)))],
  'timeline.json': timelineJson(evidence),
  'errors.txt': [Buffer.from(inertText(errorsOf(evidence)))],
  'network.har': harOf(evidence.entries.flatMap(({ request }) => request ?? [])),
  'environment.json': [Buffer.from(`${inertJson(environmentOf(evidence), 2)}\n`)],
})
