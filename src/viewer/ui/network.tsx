import { useMemo } from 'preact/hooks'
import type { Body, Headers } from '../../trace/events.ts'
import { formatDuration, shortUrl } from '../../trace/text.ts'
import type { RequestRow, StepRow, Trace } from '../data.ts'
import { attempt } from '../page/native.ts'
import { EventList } from './event-list.tsx'
import { Facts, formatBytes } from './parts.tsx'
import { spanOf } from './strip.tsx'

const FILTERS = {
  All: () => true,
  Calls: ({ isCall }: RequestRow) => isCall,
  Failed: ({ failed }: RequestRow) => failed,
}

/** JSON is indented, unless that would change it, as it does a number past 2^53. */
function pretty(text: string): string {
  const value = attempt(() => JSON.parse(text))
  return attempt(() => JSON.stringify(value) === text.trim() && JSON.stringify(value, null, 2)) || text
}

function BodyView({ title, body }: { title: string; body?: Body }) {
  if (!body?.size) return null
  return (
    <details open>
      <summary>
        {title} <span class="muted">{formatBytes(body.size) + (body.truncated ? ', cut short' : '')}</span>
      </summary>
      <pre class="block">{body.text === undefined ? 'Binary data' : pretty(body.text)}</pre>
    </details>
  )
}

const HeadersView = ({ title, headers }: { title: string; headers?: Headers }) =>
  headers && (
    <details>
      <summary>{title}</summary>
      <Facts rows={Object.entries(headers)} />
    </details>
  )

function RequestDetail({ request }: { request: RequestRow }) {
  const { n, method, url, outcome, kind, step, size, failed } = request
  return (
    <>
      <p class="mono">
        <strong class={failed ? 'failed' : ''}>{outcome}</strong> {method} {url}{' '}
        <span class="muted">
          {[`q${n}`, kind, step && `step ${step}`, size && formatBytes(size)].filter(Boolean).join(' · ')}
        </span>
      </p>
      <BodyView title="Response" body={request.responseBody} />
      <BodyView title="Request" body={request.body} />
      <HeadersView title="Response headers" headers={request.responseHeaders} />
      <HeadersView title="Request headers" headers={request.headers} />
    </>
  )
}

export function NetworkPanel({ trace, step }: { trace: Trace; step?: StepRow }) {
  const { requests, origin, dropped } = trace
  // A failure ends with seconds of waiting, which would squeeze the waterfall.
  const range = useMemo(() => {
    const ends = requests.map(({ t, durationMs }) => t + (durationMs ?? trace.end - t))
    return { start: requests[0]?.t ?? 0, end: ends.reduce((last, end) => Math.max(last, end), 0) }
  }, [trace])
  return (
    <EventList
      label="Network"
      items={requests}
      step={step}
      dropped={dropped.net ?? 0}
      filters={FILTERS}
      textOf={({ method, url, outcome, alias = '' }) => `${method} ${url} ${outcome} ${alias}`}
      toneOf={({ failed }) => (failed ? 'error' : '')}
      detail={(request) => <RequestDetail key={request.n} request={request} />}
      show={({ t, method, url, outcome, alias, stubbed, durationMs }) => (
        <>
          <span class="outcome mono" title={outcome}>
            {/^\d{3}$/.test(outcome) ? outcome : outcome === 'pending' ? '…' : '✗'}
          </span>
          <span class="method mono">{method}</span>
          <span class="grow mono" title={url.slice(0, 1000)}>
            {shortUrl(url, origin).slice(0, 300)}
          </span>
          {alias && <span class="tag">@{alias}</span>}
          {stubbed && <span class="tag">stub</span>}
          {!/^\d{3}$/.test(outcome) && <span class="tag">{outcome}</span>}
          <span class="muted time">{durationMs !== undefined && formatDuration(durationMs)}</span>
          <span class="waterfall" aria-hidden="true">
            {step && <b style={spanOf(range, step.t, step.durationMs ?? 0)} />}
            <i
              class={durationMs === undefined ? 'pending' : ''}
              style={spanOf(range, t, durationMs ?? range.end - t)}
            />
          </span>
        </>
      )}
    />
  )
}
