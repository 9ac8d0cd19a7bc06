import { useLayoutEffect, useRef } from 'preact/hooks'
import type { SourceLocation } from '../../trace/events.ts'
import { sourceKey, type SourceFile } from '../data.ts'
import { unpackJson } from '../payloads.ts'
import { useLoaded } from './hooks.ts'
import { Empty } from './parts.tsx'

const LINES_AROUND = 40
const TOKEN =
  /(\/\/.*|^\s*\/?\*.*)|('(?:\\.|[^'\\])*'?|"(?:\\.|[^"\\])*"?|`[^`]*`?)|\b(async|await|const|else|export|false|for|from|function|if|import|let|new|null|of|return|this|throw|true|var|\d[\d.]*)\b|\b(\w+)(?=\()|\w+|[^]/g
const KINDS = ['comment', 'string', 'keyword', 'call']

function highlight(line: string) {
  const parts: (string | preact.JSX.Element)[] = []
  for (const [text, ...groups] of line.slice(0, 500).matchAll(TOKEN)) {
    const kind = KINDS[groups.findIndex(Boolean)]
    if (kind) parts.push(<span class={kind}>{text}</span>)
    else parts.push(typeof parts.at(-1) === 'string' ? parts.pop() + text : text)
  }
  return parts
}

export function SourcePanel({ at, failed }: { at?: SourceLocation; failed: boolean }) {
  const { value, done } = useLoaded(at && sourceKey(at.file), unpackJson<SourceFile>)
  const box = useRef<HTMLDivElement>(null)
  useLayoutEffect(() => {
    const line = box.current?.querySelector<HTMLElement>('[aria-current=true]')
    if (line) box.current!.scrollTop = line.offsetTop - box.current!.clientHeight / 2 + line.offsetHeight / 2
  }, [value, at?.line])
  if (!at) return <Empty>This step has no source line.</Empty>
  if (!value) return done ? <Empty>{at.file} was not there when the report was written.</Empty> : null
  const first = Math.max(0, at.line - LINES_AROUND)
  return (
    <div class="source">
      <p class="toolbar mono muted">
        {at.file}:{at.line} {value.changed && <span class="tag">edited since the run</span>}
      </p>
      <div class={failed ? 'code error' : 'code'} ref={box}>
        {value.lines.slice(first, at.line + LINES_AROUND).map((line, index) => (
          <pre key={first + index} data-line={first + index + 1} aria-current={first + index + 1 === at.line}>
            {highlight(line)}
          </pre>
        ))}
      </div>
    </div>
  )
}
