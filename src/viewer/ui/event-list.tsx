import type { ComponentChildren } from 'preact'
import { useMemo, useState } from 'preact/hooks'
import type { StepRow } from '../data.ts'
import { handleKey } from './hooks.ts'
import { List } from './list.tsx'
import { Empty, Icon } from './parts.tsx'

interface Props<T> {
  label: string
  items: T[]
  step?: StepRow
  /** How many a limit kept out of the trace. */
  dropped: number
  /** By name. The first shows all. */
  filters: Record<string, (item: T) => boolean>
  textOf(item: T): string
  toneOf(item: T): string
  show(item: T): ComponentChildren
  detail(item: T): ComponentChildren
}

/** Requests or log lines. Those of the step are marked, later ones are dimmed, and a picked one opens below. */
export function EventList<T extends { step?: number }>(props: Props<T>) {
  const { label, items, step, dropped, filters, textOf, toneOf, show, detail } = props
  const [query, setQuery] = useState('')
  const [filter, setFilter] = useState(Object.keys(filters)[0]!)
  const [picked, setPicked] = useState<T>()
  const shown = useMemo(
    () => items.filter((item) => filters[filter]!(item) && textOf(item).toLowerCase().includes(query.toLowerCase())),
    [items, query, filter],
  )
  const lost = dropped > 0 && `${dropped} more were over the rate or size limit.`
  if (!items.length) return <Empty>{lost || `Nothing was captured on the ${label.toLowerCase()}.`}</Empty>
  const now = step?.n ?? Infinity
  const selected = picked ? shown.indexOf(picked) : -1
  const close = selected < 0 ? undefined : () => setPicked(undefined)
  return (
    <div class="events" onKeyDown={(event) => handleKey(event, { Escape: close })}>
      <div class="toolbar">
        <input
          type="search"
          aria-label={`Filter the ${label.toLowerCase()}`}
          placeholder="Filter"
          onInput={(event) => setQuery(event.currentTarget.value)}
        />
        <div class="segments" role="group" aria-label="Show">
          {Object.keys(filters).map((name) => (
            <button aria-pressed={name === filter} onClick={() => setFilter(name)}>
              {name}
            </button>
          ))}
        </div>
        <span class="muted grow">{shown.length ? lost : 'Nothing matches.'}</span>
      </div>
      <List
        label={label}
        items={shown}
        selected={selected}
        follow={
          close
            ? selected
            : Math.max(
                0,
                shown.findLastIndex((item) => (item.step ?? 0) <= now),
              )
        }
        onSelect={(index) => setPicked(shown[index])}
        classOf={(item) => `${toneOf(item)} ${item.step === now ? 'current' : (item.step ?? 0) > now ? 'later' : ''}`}
        show={show}
      />
      {close && (
        <div class="detail padded" tabIndex={0} role="region" aria-label="Details">
          <button class="button plain close" aria-label="Close the details" onClick={close}>
            <Icon name="failed" />
          </button>
          {detail(picked!)}
        </div>
      )}
    </div>
  )
}
