import { PageReplay } from '../../trace/dom/replay.ts'
import type { StepRow, Trace } from '../data.ts'
import { Assets } from '../page/assets.ts'
import { unpackJson } from '../payloads.ts'

export interface OpenTrace extends Trace {
  replay: PageReplay
  assets: Assets
}

export async function openTrace(key: string): Promise<OpenTrace | undefined> {
  const trace = await unpackJson<Trace>(key)
  return trace && { ...trace, replay: new PageReplay(trace.captures), assets: await Assets.of(trace.resources) }
}

/** How far ahead a step is looked for, when the test has gained or lost some. */
const LOOKAHEAD = 20

/** For each step, the same one in another run of the test, or else the one in its place. */
export function alignSteps(steps: StepRow[], others: StepRow[]): (StepRow | undefined)[] {
  let next = 0
  return steps.map(({ label }) => {
    const ahead = others.slice(next, next + LOOKAHEAD).findIndex((other) => other.label === label)
    if (ahead < 0) return others[next] ?? others.at(-1)
    next += ahead + 1
    return others[next - 1]
  })
}
