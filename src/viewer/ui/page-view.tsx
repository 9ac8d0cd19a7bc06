import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks'
import type { Page } from '../../trace/dom/node.ts'
import { pageAt } from '../../trace/dom/replay.ts'
import type { StepRow } from '../data.ts'
import { Stage } from '../page/stage.ts'
import { viewportOf } from '../viewport.ts'
import { useSize } from './hooks.ts'
import type { OpenTrace } from './open-trace.ts'
import { Empty } from './parts.tsx'

const MARGIN = 24

interface Props {
  trace: OpenTrace
  step?: StepRow
  /** Show the page before the step. */
  before: boolean
  onBefore?(before: boolean): void
  /** Tells it from the page beside it. */
  label?: string
  hint?: string
}

/** Outlines the step's subject and what covers it. One that has left the page is outlined where it was. */
function Highlights({ stage, step, scale, height }: { stage: Stage; step?: StepRow; scale: number; height: number }) {
  const { elements = [], count = 0 } = step?.subject ?? {}
  const marks = elements.flatMap(({ node, label, box, visible, coveredBy }, index) => {
    const now = stage.boxOf(node)
    const remark = !now ? 'removed' : !visible ? 'not visible' : count > 1 && `1 of ${count}`
    const text = index ? '' : [label, remark].filter(Boolean).join(' · ')
    const cover = !index && coveredBy && stage.boxOf(coveredBy.node)
    return [
      ...(cover ? [{ box: cover, kind: 'cover', text: `covered by ${coveredBy.label}` }] : []),
      { box: now ?? box, kind: `${now ? '' : 'gone'} ${step!.state === 'failed' ? 'bad' : ''}`, text },
    ]
  })
  return (
    <>
      {marks.map(({ box, kind, text }) => {
        const [left, top, ...size] = box.map((each) => `${each * scale}px`)
        const side = `${(height - box[1] - box[3]) * scale > 24 ? 'below' : box[1] * scale > 24 ? 'above' : 'inside'} ${box[0] * scale > 240 ? 'leftward' : ''}`
        return (
          !!(box[2] || box[3]) && (
            <div class={`highlight ${kind} ${side}`} style={{ left, top, width: size[0], height: size[1] }}>
              {text && <span>{text}</span>}
            </div>
          )
        )
      })}
    </>
  )
}

/** The pages one step away that start from another full capture, as those of another document do. */
function otherDocuments({ captures, steps }: OpenTrace, at: number): Page[] {
  const startOf = (step: number) => captures.findLast((each) => each.full && each.step <= step)
  const near = [steps.find(({ n }) => n > at), steps.findLast(({ n }) => n < at)]
  return near.flatMap((step) => (step && startOf(step.n) !== startOf(at) && pageAt(captures, step.n)) || [])
}

export function PageView({ trace, step, before, onBefore, label, hint }: Props) {
  const [area, holder] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)]
  const room = useSize(area)
  const stage = useRef<Stage>(null)
  const [, setDrawn] = useState({})
  const at = step ? step.n - Number(before) : Infinity
  // Most steps change nothing, and then nothing is drawn again.
  const capture = trace.captures.findLast((each) => each.step <= at)
  const page = useMemo(() => trace.replay.at(at), [trace, capture])
  useLayoutEffect(() => {
    stage.current ??= new Stage(holder.current!, () => setDrawn({}))
    if (!page) return
    const subject = step?.subject?.elements[0]
    function draw() {
      stage.current!.show(page!, trace.assets)
      if (subject) stage.current!.reveal(subject.node)
      setDrawn({})
    }
    draw()
    // Images and fonts that come late move what was scrolled.
    let isShown = true
    void stage.current.loaded().then((any) => {
      if (!isShown) return
      if (any) draw()
      for (const near of otherDocuments(trace, at)) stage.current!.prepare(near)
    })
    return () => void (isShown = false)
  }, [page, step])

  const { width, height } = page ? viewportOf(page) : { width: 1, height: 1 }
  const scale = Math.max(0.05, Math.min(1, (room.width - MARGIN) / width, (room.height - MARGIN) / height))
  return (
    <section class="page" aria-label={label ?? 'The page'}>
      <div class="toolbar">
        {label && (
          <span class={`tag ${hint ? 'fixed' : 'new'}`} title={hint}>
            {label}
          </span>
        )}
        <span class="address grow" title={page?.title}>
          {page?.url}
        </span>
        {page && !label && (
          <span class="muted time">
            {width}×{height} · {Math.round(scale * 100)}%
          </span>
        )}
        {onBefore && (
          <div class="segments" role="group" aria-label="The page before or after the step" title="Switch with B">
            <button aria-pressed={before} onClick={() => onBefore(true)}>
              Before
            </button>
            <button aria-pressed={!before} onClick={() => onBefore(false)}>
              After
            </button>
          </div>
        )}
      </div>
      <div class="area" ref={area}>
        <div class="viewport" hidden={!page} style={{ width: `${width * scale}px`, height: `${height * scale}px` }}>
          <div ref={holder} style={{ transform: `scale(${scale})` }} />
          {page && stage.current && <Highlights stage={stage.current} step={step} scale={scale} height={height} />}
        </div>
        {!page && <Empty>No page was captured {trace.captures.length ? 'by this step' : 'in this trace'}.</Empty>}
      </div>
    </section>
  )
}
