import type { Position, ScriptMap } from '../../platform/script-map.ts'
import { optional, type CdpSession } from '../session.ts'
import { AGENT } from './agent.ts'
import type { Logpoint } from './probe.ts'
import type { LoadedScript, ReadScript } from './scripts.ts'

/** How far down a logpoint moves from a line that has no code. */
const MAX_SLIDE = 10
const SEARCHED_COLUMNS = 2000

/** Where a logpoint lies in one script. */
export interface Placement {
  at: Position
  /** The source's line, which is a later one when the line asked for has no code. */
  line: number
  url: string
  /** Evaluated there. */
  code: string
}

/** The first place from `start` on at which the engine can stop, preferring one that belongs to the line. */
async function findStop(session: CdpSession, script: LoadedScript, map: ScriptMap, start: Position, wanted: Logpoint) {
  const { scriptId } = script
  const locationOf = (line: number, column: number) => ({ scriptId, lineNumber: line - 1, columnNumber: column - 1 })
  const ends = [locationOf(start.line, start.column + SEARCHED_COLUMNS), locationOf(start.line + MAX_SLIDE, 1)]
  for (const end of ends) {
    const range = { start: locationOf(start.line, start.column), end }
    const { locations } = await session.send('Debugger.getPossibleBreakpoints', range)
    let nearest: { at: Position; line: number } | undefined
    for (const { lineNumber, columnNumber = 0 } of locations) {
      const at = { line: lineNumber + 1, column: columnNumber + 1 }
      const source = await map.original(at.line, at.column)
      if (source?.file !== wanted.file || source.line < wanted.line || source.line > wanted.line + MAX_SLIDE) continue
      if (source.line < (nearest?.line ?? Infinity)) nearest = { at, line: source.line }
    }
    if (nearest) return nearest
  }
}

/** `no code` when the script holds the file, but nothing at or just below that line. */
export async function place(
  session: CdpSession,
  script: LoadedScript,
  read: ReadScript,
  probe: Logpoint,
): Promise<Placement | 'no code' | undefined> {
  const map = await read.map()
  for (let line = probe.line; line <= probe.line + MAX_SLIDE; line++) {
    const starts = await map.generated(probe.file, line)
    if (!starts) return undefined
    const stop = starts[0] && (await optional(findStop(session, script, map, starts[0], probe)))
    if (!stop) continue
    const { readerOf, renamesAt } = await import('./scope.ts')
    const renames = renamesAt(read.text, map, stop.at)
    const readers = [probe.expression ?? '"hit"', ...(probe.condition ? [probe.condition] : [])].map((code) =>
      readerOf(code, renames),
    )
    return {
      ...stop,
      url: script.url,
      code: `${AGENT}.log(${JSON.stringify({ id: probe.id, rate: probe.rate })}, ${readers.join()})`,
    }
  }
  return 'no code'
}
