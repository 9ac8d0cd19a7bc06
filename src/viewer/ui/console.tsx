import type { LogRow, StepRow, Trace } from '../data.ts'
import { EventList } from './event-list.tsx'

const FILTERS = {
  All: () => true,
  Warnings: ({ level }: LogRow) => level === 'warn',
  Errors: ({ level }: LogRow) => level === 'error',
}

export function ConsolePanel({ trace: { log, start, dropped }, step }: { trace: Trace; step?: StepRow }) {
  return (
    <EventList
      label="Console"
      items={log}
      step={step}
      dropped={(dropped.console ?? 0) + (dropped.errors ?? 0)}
      filters={FILTERS}
      textOf={({ text }) => text}
      toneOf={({ level }) => level}
      detail={({ text, stack = [] }) => <pre>{[text, ...stack.map((frame) => `    at ${frame}`)].join('\n')}</pre>}
      show={({ t, text, stack }) => (
        <>
          <span class="muted time">{((t - start) / 1000).toFixed(2)}s</span>
          <span class="grow mono">{text.slice(0, 300)}</span>
          <span class="muted mono origin">{stack?.[0]?.split(/[ /]/).at(-1)}</span>
        </>
      )}
    />
  )
}
