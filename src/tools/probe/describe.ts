import { subjectOf, type Probe } from '../../cdp/probes/probe.ts'
import type { ProbeState } from '../../cdp/probes/registry.ts'
import { linesOf, readProjectFile } from '../../platform/source-files.ts'
import type { Store } from '../../store/store.ts'
import { clip, joinWords, plural } from '../../trace/text.ts'

/** What to do about a state that is not yet what the caller wants. */
export const ADVICE: Partial<Record<ProbeState['state'], string>> = {
  'no matching script': 'it binds when a script from that file loads. A built file needs a source map',
  'no code at that line':
    'the loaded script has nothing to run there. Pick a line with a statement, or reload after an edit',
  'no such function': 'it attaches when that global exists. For a function inside a module, use `probe log`',
  'no target': 'it is armed when a browser or process that it applies to starts',
  stalled: 'the app is paused, in an endless loop or showing a dialog',
}

export function stateText({ hits, dropped, rate }: Probe, { state }: ProbeState): string {
  return joinWords(state, hits > 0 && `· ${plural(hits, 'hit')}`, dropped > 0 && `· ${dropped} dropped over ${rate}/s`)
}

export function definitionText(probe: Probe): string {
  const { kind, condition, app } = probe
  const logged = kind === 'log' && probe.expression
  return joinWords(
    kind,
    clip(subjectOf(probe)),
    logged && clip(logged),
    condition && `if ${clip(condition)}`,
    app && `in ${app}`,
  )
}

/** Where a logpoint bound, with that line's text. */
export function boundLines(store: Store, probe: Probe, { bound }: ProbeState): string[] {
  if (probe.kind !== 'log') return []
  const lines = linesOf(readProjectFile(store.root, probe.file) ?? '')
  const scripts = new Set(bound.map(({ url, scriptLine }) => `  in ${clip(url.split('?')[0]!)}:${scriptLine}`))
  const numbers = new Set(bound.length ? bound.map(({ line }) => line) : [probe.line])
  return [...[...numbers].map((line) => `  ${line} | ${clip(store.redactSource(lines[line - 1] ?? ''))}`), ...scripts]
}
