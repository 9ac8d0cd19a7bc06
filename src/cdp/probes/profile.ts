import type { Protocol } from 'devtools-protocol'
import { closeSync, openSync, writeSync } from 'node:fs'
import type { StackFrame } from '../../trace/events.ts'
import { optional, type CdpSession } from '../session.ts'
import type { ReadScript } from './scripts.ts'
import type { ProbeTarget } from './target.ts'

/** In bytes, after a collection, so that two readings can be compared. */
export async function readHeap(session: CdpSession) {
  await session.send('HeapProfiler.collectGarbage')
  const { usedSize, totalSize } = await session.send('Runtime.getHeapUsage')
  const counters = await optional(session.send('Memory.getDOMCounters'))
  return { usedSize, totalSize, nodes: counters?.nodes, listeners: counters?.jsEventListeners }
}

/** Returns the file's size. */
export async function saveHeapSnapshot(session: CdpSession, file: string): Promise<number> {
  const descriptor = openSync(file, 'w', 0o600)
  let size = 0
  let fault: unknown
  const off = session.on('HeapProfiler.addHeapSnapshotChunk', ({ chunk }) => {
    try {
      size += writeSync(descriptor, chunk)
    } catch (error) {
      fault ??= error
    }
  })
  try {
    await session.send('HeapProfiler.takeHeapSnapshot')
    if (fault) throw fault
    return size
  } finally {
    off()
    closeSync(descriptor)
    void optional(session.send('HeapProfiler.disable'))
  }
}

export async function profileCpu(session: CdpSession, during: () => Promise<void>): Promise<Protocol.Profiler.Profile> {
  await session.send('Profiler.enable')
  try {
    await session.send('Profiler.start')
    await during()
    return (await session.send('Profiler.stop')).profile
  } finally {
    void optional(session.send('Profiler.disable'))
  }
}

export interface HotFunction extends StackFrame {
  /** Time in the function itself, without what it called. */
  selfMs: number
  /** It has no file, and is not one of the browser's own. */
  evaluated?: true
}

/** Longest first. */
function selfTimes(profile: Protocol.Profiler.Profile) {
  const { nodes, samples = [], timeDeltas = [] } = profile
  const frames = new Map(nodes.map(({ id, callFrame }) => [id, callFrame]))
  const byFunction = new Map<string, { frame: Protocol.Runtime.CallFrame; selfMs: number }>()
  for (const [index, id] of samples.entries()) {
    const frame = frames.get(id)!
    if (['(idle)', '(program)', '(root)'].includes(frame.functionName)) continue
    const key = [frame.scriptId, frame.lineNumber, frame.columnNumber, frame.functionName].join()
    byFunction.getOrInsert(key, { frame, selfMs: 0 }).selfMs += (timeDeltas[index + 1] ?? 0) / 1000
  }
  return [...byFunction.values()].sort((a, b) => b.selfMs - a.selfMs)
}

async function placed(frame: Protocol.Runtime.CallFrame, selfMs: number, script?: ReadScript): Promise<HotFunction> {
  const { functionName, url, scriptId } = frame
  const [line, column] = [frame.lineNumber + 1, frame.columnNumber + 1]
  const map = await script?.map()
  // A function's place is that of its parameters, right after its name.
  const name = functionName ? map?.originalName?.(line, column - functionName.length) || functionName : '(anonymous)'
  const evaluated = (!url && scriptId !== '0') || undefined
  return { name, url, line, column, source: await map?.original(line, column), selfMs, evaluated }
}

/** The functions that took longest, with their places in the project. */
export async function hottestFunctions(target: ProbeTarget, profile: Protocol.Profiler.Profile, limit: number) {
  const all = selfTimes(profile)
  const shown = all.slice(0, limit)
  const hottest = await target.withScripts((scripts) => {
    const needed = scripts.all().filter(({ scriptId }) => shown.some(({ frame }) => frame.scriptId === scriptId))
    const read = new Map(needed.map((script) => [script.scriptId, optional(scripts.read(script))]))
    return Array.fromAsync(shown, async ({ frame, selfMs }) => placed(frame, selfMs, await read.get(frame.scriptId)))
  })
  return { hottest, functions: all.length, busyMs: all.reduce((sum, { selfMs }) => sum + selfMs, 0) }
}
