import { useMemo } from 'preact/hooks'
import { formatDuration } from '../../trace/text.ts'
import type { Trace } from '../data.ts'

const TICKS = [0, 0.2, 0.4, 0.6, 0.8]
/** The strip is about this many pixels wide, so more marks would only cover each other. */
const SLOTS = 1000

/** Where a stretch of time lies between `start` and `end`. */
export function spanOf({ start, end }: Pick<Trace, 'start' | 'end'>, t: number, ms: number) {
  const percent = (part: number) => `${(100 * part) / Math.max(1, end - start)}%`
  return { left: percent(t - start), width: percent(ms) }
}

function Marks({ trace }: { trace: Trace }) {
  const { steps, requests, log, start, end } = trace
  const marks = new Map<string, { t: number; ms: number; kind: string }>()
  function add(kind: string, t: number, ms = 0) {
    const slot = `${kind} ${Math.round((SLOTS * (t - start)) / (end - start))}`
    if (ms >= (marks.get(slot)?.ms ?? 0)) marks.set(slot, { t, ms, kind })
  }
  for (const { t, durationMs = end - t, state } of steps) add(`step ${state === 'failed' ? 'bad' : ''}`, t, durationMs)
  for (const { t, durationMs = end - t, failed } of requests) add(`request ${failed ? 'bad' : ''}`, t, durationMs)
  for (const { t, level } of log) if (level === 'error') add('problem bad', t)
  return (
    <>
      {TICKS.map((part) => (
        <span class="tick" style={{ left: `${100 * part}%` }}>
          {formatDuration(part * (end - start))}
        </span>
      ))}
      {[...marks.values()].map(({ t, ms, kind }) => (
        <i class={kind} style={spanOf(trace, t, ms)} />
      ))}
    </>
  )
}

/** The trace along its clock. Dragging over it scrubs; the list of steps does the same for the keyboard. */
export function Strip({ trace, index, onIndex }: { trace: Trace; index: number; onIndex(index: number): void }) {
  const { steps, start, end } = trace
  const marks = useMemo(() => <Marks trace={trace} />, [trace])
  const step = steps[index]
  function scrub({ currentTarget, clientX, buttons, pointerId }: PointerEvent) {
    if (buttons !== 1) return
    const track = currentTarget as HTMLElement
    track.setPointerCapture(pointerId)
    const { left, width } = track.getBoundingClientRect()
    const t = start + ((clientX - left) / width) * (end - start)
    onIndex(
      Math.max(
        0,
        steps.findLastIndex((each) => each.t <= t),
      ),
    )
  }
  return (
    <div class="strip" aria-hidden="true">
      <div onPointerDown={scrub} onPointerMove={scrub}>
        {marks}
        {step && <b style={spanOf(trace, step.t, step.durationMs ?? end - step.t)} />}
      </div>
    </div>
  )
}
